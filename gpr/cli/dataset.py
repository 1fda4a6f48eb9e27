"""`gpr dataset`."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from gpr.cli.parameters import OUT_FOLDER, Between
from gpr.errors import InputError

if TYPE_CHECKING:
    from detection.labels import LabelSet


def _renamings(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    renamings = {}
    for pair in pairs:
        old, _, new = pair.rpartition("=")
        if not old.strip() or not new.strip():
            raise click.BadParameter(f"'{pair}' is not OLD=NEW")
        renamings[old] = new
    return renamings


@click.command()
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--out", type=OUT_FOLDER, help="A new folder. Without it, the labels are only checked.")
@click.option(
    "--format", "kind", type=click.Choice(["coco", "yolo", "voc", "masks"]), help="[default: as found]"
)
@click.option("--rename", multiple=True, metavar="OLD=NEW", callback=_renamings, help="May be repeated.")
@click.option("--drop", multiple=True, metavar="CLASS", help="Remove its boxes. May be repeated.")
@click.option("--classes", metavar="A,B,...", default="", help="The classes and their order.")
@click.option(
    "--mask-classes",
    type=click.Choice(["folder", "one"]),
    help="Whether each folder of masks is a class. [default: yes, unless they are numbered]",
)
@click.option("--group-by", metavar="folder|REGEX", help="What the images of one object have in common.")
@click.option(
    "--val", type=Between(0.01, 0.9), default=0.2, show_default=True, help="Share, if none is given."
)
@click.option("--test", type=Between(0, 0.9), default=0.0, show_default=True, help="Share, if none is given.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def dataset(
    source: Path,
    out: Path | None,
    kind: str | None,
    rename: dict[str, str],
    drop: tuple[str, ...],
    classes: str,
    mask_classes: str | None,
    group_by: str | None,
    val: float,
    test: float,
    seed: int,
) -> None:
    """Make a data set of a reviewed output folder, or of images with COCO, YOLO, VOC or mask labels."""
    from detection.labels import LabelError, read_labels, split_labels, write_dataset
    from detection.labels.writing import SHEET_NAME, check_free
    from gpr.survey.inference.store import Store

    is_review = Store(source).record_path.is_file() and not kind
    if is_review and (group_by or mask_classes):
        raise click.UsageError("A review is grouped by chainage; --group-by and --mask-classes do not apply.")
    if out and not is_review and out.resolve().is_relative_to(source.resolve()):
        raise click.BadParameter("it must lie outside SOURCE, or it would be read as labels", param_hint="-o")
    order = list(dict.fromkeys(filter(None, map(str.strip, classes.split(",")))))
    try:
        if out:
            check_free(out)
        with TemporaryDirectory() as scratch:
            if is_review:
                from gpr.review.dataset import checked_labels, split_by_block

                labels = checked_labels(source, Path(scratch), rename, drop, order)
                labels = split_by_block(labels, val, test, seed)
            else:
                labels = read_labels(
                    source,
                    format=kind,
                    rename=rename,
                    drop=drop,
                    classes=order,
                    mask_classes_by_folder=mask_classes == "folder" if mask_classes else None,
                )
                if not any(image.marks for image in labels.pictures):
                    raise LabelError(f"{source}: no image has a labelled object")
                labels = split_labels(labels, val=val, test=test, group_by=group_by, seed=seed)
            if out:
                write_dataset(labels, out)
    except (InputError, LabelError, OSError) as error:
        raise click.ClickException(str(error)) from None
    _print_counts(labels)
    for note in labels.notes:
        click.echo(f"Warning: {note}.", err=True)
    click.echo(
        f"The data set is in {out}. Look at {out / SHEET_NAME}." if out else "The labels have no fault."
    )


def _print_counts(labels: "LabelSet") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from detection.labels.model import SPLITS

    parts = {split: part for split in SPLITS if (part := labels.part(split))}
    table = Table("", *(Column(split, justify="right") for split in parts), box=None)
    boxes = [Counter(mark.name for image in part for mark in image.marks) for part in parts.values()]
    rows = {
        "Images": [len(part) for part in parts.values()],
        "  with no object": [sum(not p.marks for p in part) for part in parts.values()],
        "Groups": [len({p.group or p.name for p in part}) for part in parts.values()],
        **{f"Boxes of {name}": [counts[name] for counts in boxes] for name in labels.classes},
    }
    for heading, counts in rows.items():
        table.add_row(heading, *map(str, counts))
    Console(markup=False, emoji=False, highlight=False).print(table)
