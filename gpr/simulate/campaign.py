"""A seeded set of simulated lines, solved on all cores and resumed where it stopped."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.atomic import atomic_path
from gpr.physics import period_ns
from gpr.simulate import store
from gpr.simulate.antennas import ANTENNAS
from gpr.simulate.scene import STEP_CELLS, Scene, random_scene
from gpr.simulate.solver import DELAY_PERIODS, solve

_SAMPLES_PER_PERIOD = 11
_USUAL_TRACES = 512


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
        return random_scene(rng, antenna, self.length_m or usual_m, sound=rng.random() < self.sound_share)

    def solution(self, index: int) -> store.Solution:
        scene = self.scene(index)
        period = period_ns(scene.sweep.antenna_mhz)
        stride = int(period / _SAMPLES_PER_PERIOD / scene.grid.step_ns)
        field_v_m = np.ascontiguousarray(solve(scene.grid, scene.sweep)[::stride])
        return store.Solution(field_v_m, stride * scene.grid.step_ns, -DELAY_PERIODS * period, scene.truth)

    def run(self, folder: Path, n_lines: int, jobs: int) -> Iterator[Path]:
        """Yield each line's file as it is finished. Lines already in the folder are kept."""
        self._claim(folder)

        def make(index: int) -> Path:
            path = folder / f"line-{index:06d}.npz"
            if not path.exists():
                store.save(self.solution(index), path)
            return path

        pool = ThreadPoolExecutor(jobs)  # the solver releases the interpreter's lock
        try:
            for future in as_completed([pool.submit(make, index) for index in range(n_lines)]):
                yield future.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _claim(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        path, settings = folder / "campaign.json", json.dumps(asdict(self))
        if not path.exists():
            with atomic_path(path) as temporary:
                temporary.write_text(settings, "utf-8")
        elif (found := path.read_text("utf-8")) != settings:
            raise InputError(
                f"{folder} holds lines made with other settings, {found}; use those or a new folder"
            )
