"""A folder of images and labels, and the faults met in reading it."""

import glob
import math
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from detection.errors import ImageError, LabelError
from detection.labels.model import LabelledPicture, Mark, some
from detection.runtime.pictures import SUFFIXES, image_header
from gpr_utils.encoding import decode_text

MASK_FOLDERS = {"mask", "masks", "ground_truth", "groundtruth", "gt", "label", "labels", "annotations"}
#: Folders that say what kind of file they hold, and nothing of its content.
PLAIN_FOLDERS = MASK_FOLDERS | {"image", "images", "img", "imgs", "jpegimages", "pictures", "xml", "xmls"}
_SPLIT_NAME = re.compile(
    r"(?:instances_|annotations_|obj_)?(?:(?P<train>train(?:ing)?)|(?P<val>val(?:id(?:ation)?)?)"
    r"|(?P<test>test(?:ing)?))(?:20\d\d|_data|[_ -]?(?:set|images))?"
)
_MOST_LABEL_BYTES = 2 << 30


def tidy(text: str) -> str:
    """A name without the differences that cannot be seen."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(text: str) -> str:
    """A name without the differences that people and file systems disregard."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def shared_length(*sequences: Sequence[str]) -> int:
    """How many items they all begin with."""
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False)))


def split_named(word: str) -> str | None:
    match = _SPLIT_NAME.fullmatch(folded(word))
    return match.lastgroup if match else None


class LabelFolder:
    """Readers raise `ValueError` inside `checking`, which notes the fault and goes on to the next file."""

    def __init__(self, root: Path) -> None:
        self.root = root
        # Unlike pathlib, this follows linked folders and passes over hidden files.
        names = glob.glob("**", root_dir=root, recursive=True)  # noqa: PTH207
        self.files = sorted(root / name for name in names if (root / name).is_file())
        self.faults: list[str] = []
        self.notes: list[str] = []
        #: Images with an EXIF rotation, whose labels state no size that shows which way up they were drawn.
        self.turned_unchecked: set[Path] = set()
        self.set_images(self.with_suffix(*SUFFIXES))

    def set_images(self, images: Sequence[Path]) -> None:
        self.images = images
        self._by_stem = defaultdict(list)
        for path in images:
            self._by_stem[folded(path.stem)].append(path)

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def folders(self, path: Path) -> tuple[str, ...]:
        """The folders above a file that may mean something, such as a class or a split."""
        return tuple(part for part in self.name(path).split("/")[:-1] if folded(part) not in PLAIN_FOLDERS)

    def split_of(self, path: Path) -> str | None:
        return next(filter(None, map(split_named, reversed(self.folders(path)))), None)

    @contextmanager
    def checking(self, path: Path, place: str = "") -> Iterator[None]:
        where = ", ".join(filter(None, [self.name(path), place]))
        try:
            yield
        except ImageError as error:
            self.faults.append(str(error).removeprefix(f"{self.root}{os.sep}"))
        except OSError as error:
            self.faults.append(f"{where}: {error.strerror}")
        except (ValueError, RecursionError) as error:
            self.faults.append(f"{where}: {error}")

    def stop_at_faults(self) -> None:
        if self.faults:
            raise LabelError(*dict.fromkeys(self.faults))

    def has_image(self, stem: str) -> bool:
        return folded(stem) in self._by_stem

    def image_beside(self, label: Path, stem: str | None = None) -> Path:
        """The image that a label file belongs to: the one of its name, in the most similar folder."""
        stem = stem or label.stem
        return self._nearest(self._by_stem.get(folded(stem), []), label, stem)

    def image_named(self, name: str, listed_in: Path) -> Path:
        """The image that a list means. The name may be that on another machine, or lack its suffix."""
        parts = folded(name).replace("\\", "/").split("/")
        stem, suffix = os.path.splitext(parts[-1])  # noqa: PTH122 (a name, not a path)
        if suffix in SUFFIXES:
            found = [path for path in self._by_stem.get(stem, []) if path.suffix.lower() == suffix]
        else:
            found = self._by_stem.get(parts[-1], [])

        def agreement(path: Path) -> tuple[int, bool]:
            folders = folded(self.name(path)).split("/")[:-1]
            shared = shared_length(folders[::-1], parts[-2::-1])
            return shared, shared == len(folders)

        best = max(map(agreement, found), default=None)
        return self._nearest([path for path in found if agreement(path) == best], listed_in, name)

    def _nearest(self, found: list[Path], other: Path, name: str) -> Path:
        if not found:
            raise ValueError(f"there is no image '{name}'")
        if len(found) == 1:
            return found[0]
        split = self.split_of(other) or split_named(other.stem)
        ranks = [
            (
                path.parent == other.parent,
                self.folders(path) == self.folders(other),
                self.split_of(path) == split,
            )
            for path in found
        ]
        if len(best := [path for path, rank in zip(found, ranks, strict=True) if rank == max(ranks)]) > 1:
            raise ValueError(f"'{name}' could be any of {some([self.name(path) for path in best])}")
        return best[0]

    def image(self, path: Path, stated_size: Sequence[float] = (0, 0)) -> LabelledPicture:
        """The image with no marks yet. A tool that did not know the size states 0."""
        width, height, orientation = image_header(path)
        if orientation > 4 and tuple(stated_size) == (height, width) != (width, height):
            raise ValueError(
                f"its labels were drawn on {self.name(path)} before its EXIF rotation, at {height} x {width} "
                "pixels. Remove the image's orientation tag, as `exiftool -Orientation= FILE` does, so "
                "that it stays as it was labelled; or label it again, upright"
            )
        if orientation > 1 and (orientation <= 4 or width == height or not all(stated_size)):
            self.turned_unchecked.add(path)
        if all(stated_size) and tuple(stated_size) != (width, height):
            raise ValueError(
                f"its labels were drawn on {stated_size[0]:g} x {stated_size[1]:g} pixels, "
                f"but {self.name(path)} has {width} x {height}"
            )
        return LabelledPicture(path, self.name(path), width, height, split=self.split_of(path))

    def unlabelled(self, labelled: Sequence[LabelledPicture]) -> list[LabelledPicture]:
        """The other images, as negatives: labelling tools write no file where there is no object."""
        known, rest = {image.path for image in labelled}, []
        for path in self.images:
            if path not in known:
                with self.checking(path):
                    rest.append(self.image(path))
        if rest:
            names = some([image.name for image in rest])
            self.notes.append(f"{len(rest)} images have no label file and count as showing nothing: {names}")
        return rest


def read_bytes(path: Path) -> bytes:
    if path.stat().st_size > _MOST_LABEL_BYTES:
        raise ValueError(f"it is over the limit of {_MOST_LABEL_BYTES >> 30} GB for a label file")
    return path.read_bytes()


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path))


def filled_lines(path: Path) -> list[tuple[int, str]]:
    """The number and the text of each line that holds more than a comment or separators."""
    lines = enumerate((line.strip() for line in read_text(path).splitlines()), 1)
    return [(n, line) for n, line in lines if line.strip(',;|\t "\x1a\ufeff') and not line.startswith("#")]


def number(text: str) -> float:
    """With a decimal point or comma."""
    try:
        return float(folded(text).replace(",", "."))
    except ValueError:
        raise ValueError(f"'{text}' is not a number") from None


def checked_mark(
    image: LabelledPicture, name: str, box: Sequence[float], segmentation: object = None
) -> Mark:
    """A mark cut to its image, which rounding or a slipped hand lets it overshoot a little."""
    x0, y0, x1, y1 = box
    what, sides = f"the box ({x0:g}, {y0:g}) to ({x1:g}, {y1:g})", (image.width, image.height) * 2
    if not name.strip():
        raise ValueError(f"{what} has no class name")
    if not all(map(math.isfinite, box)):
        raise ValueError(f"{what} is not finite")
    cut = tuple(float(min(max(value, 0), side)) for value, side in zip(box, sides, strict=True))
    if any(abs(a - b) > 2 + 0.05 * side for a, b, side in zip(box, cut, sides, strict=True)):
        raise ValueError(f"{what} reaches outside the image of {image.width} x {image.height} pixels")
    if cut[2] <= cut[0] or cut[3] <= cut[1]:
        raise ValueError(f"{what} has no area")
    return Mark(name.strip(), cut, segmentation or None)
