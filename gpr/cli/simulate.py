"""`gpr simulate`."""

from pathlib import Path

import click

from gpr.cli.parameters import OUT_FOLDER, Between
from gpr.errors import InputError
from gpr_utils.cpus import cpu_count

#: Enough to keep a GPU busy. Each takes some of its memory.
_GPU_JOBS = 6


@click.command()
@click.option("-o", "--out", type=OUT_FOLDER, required=True, help="Output folder.")
@click.option("-n", "--lines", type=click.IntRange(1, 999_999), default=10, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--antenna", type=int, multiple=True, metavar="MHZ", help="Use only this preset. May be repeated."
)
@click.option("--length-m", type=Between(1, 500), help="[default: about 75 wavelengths]")
@click.option(
    "--sound-share",
    type=Between(0, 1),
    default=0.1,
    show_default=True,
    help="Share of lines with no defect.",
)
@click.option(
    "--dzt", is_flag=True, help="Also write each line as an instrument would, with its truth as JSON."
)
@click.option("--jobs", type=click.IntRange(1), help="[default: all cores, or up to 6 with --gpu]")
@click.option("--gpu", is_flag=True, help="Solve on an NVIDIA GPU. This needs the package numba-cuda.")
def simulate(
    out: Path,
    lines: int,
    seed: int,
    antenna: tuple[int, ...],
    length_m: float | None,
    sound_share: float,
    dzt: bool,
    jobs: int | None,
    gpu: bool,
) -> None:
    """Simulate random tunnel linings with known defects. Run it again to resume or to add lines."""
    from rich.progress import track

    from gpr.simulate.antennas import ANTENNAS
    from gpr.simulate.campaign import Campaign

    if unknown := set(antenna) - set(ANTENNAS):
        presets = ", ".join(map(str, ANTENNAS))
        raise click.BadParameter(
            f"no preset for {min(unknown)} MHz; choose from {presets}", param_hint="--antenna"
        )
    campaign = Campaign(seed, tuple(sorted(set(antenna) or ANTENNAS)), length_m, sound_share)
    try:
        jobs = jobs or (min(cpu_count(), _GPU_JOBS) if gpu else cpu_count())
        for path in track(campaign.run(out, lines, jobs, gpu), "Simulating", total=lines):
            if dzt:
                from gpr.simulate.export import export_line

                export_line(path, seed)
    except (InputError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Lines in {out}: {lines}")
