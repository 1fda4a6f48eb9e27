"""A seeded set of simulated lines, solved on all cores or a GPU, and resumed where it stopped."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.physics import period_ns
from gpr.simulate import fdtd, store
from gpr.simulate.antennas import ANTENNAS
from gpr.simulate.scene import STEP_CELLS, Scene, random_scene
from gpr.simulate.solver import DELAY_PERIODS, Grid, Sweep, solve
from gpr_utils.atomic import atomic_path

_SAMPLES_PER_PERIOD = 11
_USUAL_TRACES = 512
_PLAIN_SHARE = 0.06


@dataclass(frozen=True)
class Campaign:
    """With its index, these settings fix a line, whatever the order or the number of cores."""

    seed: int = 0
    antennas_mhz: tuple[int, ...] = tuple(ANTENNAS)
    #: `None` gives about 75 wavelengths, and to one line in ten twice that.
    length_m: float | None = None
    sound_share: float = 0.1

    def scene(self, index: int) -> Scene:
        rng = np.random.default_rng((self.seed, index))
        shares = np.array([ANTENNAS[mhz].share for mhz in self.antennas_mhz])
        antenna = ANTENNAS[rng.choice(self.antennas_mhz, p=shares / shares.sum())]
        usual_m = _USUAL_TRACES * STEP_CELLS * antenna.cell_m * (2 if rng.random() < 0.1 else 1)
        is_sound = rng.random() < self.sound_share
        is_plain = np.random.default_rng((self.seed, index, 1)).random() < _PLAIN_SHARE
        return random_scene(rng, antenna, self.length_m or usual_m, sound=is_sound, plain=is_plain)

    def solution(self, index: int, gpu: bool = False) -> store.Solution:
        scene = self.scene(index)
        period = period_ns(scene.sweep.antenna_mhz)
        stride = int(period / _SAMPLES_PER_PERIOD / scene.grid.step_ns)

        def field_v_m(grid: Grid, sweep: Sweep = scene.sweep) -> np.ndarray:
            return np.ascontiguousarray(solve(grid, sweep, _time_loop(gpu))[::stride])

        sound_v_m, step = field_v_m(scene.sound_grid), store.REFERENCE_STEP
        under_v_m = sound_v_m[:, ::step]
        sparse = replace(scene.sweep, n_traces=under_v_m.shape[1], step_cells=step * STEP_CELLS)
        return store.Solution(
            field_v_m(scene.grid) if scene.truth.defects else sound_v_m,
            stride * scene.grid.step_ns,
            -DELAY_PERIODS * period,
            scene.truth,
            sound_v_m,
            field_v_m(scene.reference_grid, sparse) - under_v_m,
        )

    def run(self, folder: Path, n_lines: int, jobs: int, gpu: bool = False) -> Iterator[Path]:
        """Yield each line's file as it is finished. Lines already in the folder are kept."""
        _time_loop(gpu)  # a missing GPU is named before the folder is made
        self._claim(folder)
        # The solver releases the interpreter's lock, but drawing scenes does not, and a GPU waits for those.
        pool = ProcessPoolExecutor(jobs, get_context("spawn")) if gpu else ThreadPoolExecutor(jobs)
        try:
            for future in as_completed([pool.submit(self._make, folder, n, gpu) for n in range(n_lines)]):
                yield future.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _make(self, folder: Path, index: int, gpu: bool) -> Path:
        path = folder / f"line-{index:06d}.npz"
        if not path.exists():
            store.save(self.solution(index, gpu), path)
        return path

    def _claim(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        path, settings = (
            folder / "campaign.json",
            json.dumps({"format_version": store.FORMAT_VERSION, **asdict(self)}),
        )
        if not path.exists():
            with atomic_path(path) as temporary:
                temporary.write_text(settings, "utf-8")
        elif (found := path.read_text("utf-8")) != settings:
            raise InputError(
                f"{folder} holds lines of other settings or another version, {found}; use a new folder"
            )


def _time_loop(gpu: bool) -> Callable[[fdtd.Shots], np.ndarray]:
    if not gpu:
        return fdtd.shoot_all
    from numba import cuda

    if not cuda.is_available():
        raise InputError("no CUDA GPU was found; it needs NVIDIA's driver and the package numba-cuda")
    from gpr.simulate import fdtd_gpu

    return fdtd_gpu.shoot_all
