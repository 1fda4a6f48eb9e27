"""Real recordings with no defect, as clutter to lay simulated lines over."""

from collections.abc import Mapping

import cv2
import numpy as np

from gpr.processing.steps.spectrum import dominant_mhz
from gpr.training.public import Plot, plots
from gpr_utils.sampling import log_uniform

#: Widens each source until its hyperbolas are about as steep as the simulator's.
_WIDENING = {"p-gpr": 0.25, "korea-lining": 1.6, "concrete-rebar": 2.0}


class Clutter:
    def __init__(self, root: str, shares: Mapping[str, float]) -> None:
        self._sources = [
            [_texture(plot, _WIDENING.get(source, 1)) for plot in plots(root, source)] for source in shares
        ]
        self._shares = np.divide(list(shares.values()), sum(shares.values()))

    def draw(self, shape: tuple[int, int], samples_per_period: float, rng: np.random.Generator) -> np.ndarray:
        """Samples x traces whose strong echoes reach about 1. It is zero below the recording's end."""
        textures = self._sources[rng.choice(len(self._sources), p=self._shares)]
        echoes, rows_per_period, widening = textures[rng.integers(len(textures))]
        down = samples_per_period / rows_per_period * log_uniform(rng, 0.85, 1.35)
        along = down * widening * log_uniform(rng, 0.6, 1.6)
        size = max(round(along * echoes.shape[1]), 2), max(round(down * len(echoes)), 2)
        echoes = cv2.resize(echoes, size, interpolation=cv2.INTER_AREA if along < 0.7 else cv2.INTER_CUBIC)
        echoes = echoes[rng.integers(max(len(echoes) - shape[0], 0) + 1) :][: shape[0]]
        there_and_back = np.r_[: size[0], size[0] - 1 : -1 : -1]
        columns = there_and_back.take(rng.integers(2 * size[0]) + np.arange(shape[1]), mode="wrap")
        return np.pad(rng.choice((-1, 1)) * echoes[:, columns], ((0, shape[0] - len(echoes)), (0, 0)))


def _texture(plot: Plot, widening: float) -> tuple[np.ndarray, float, float]:
    echoes = plot.grey - np.median(plot.grey, axis=1, keepdims=True)
    echoes = cv2.medianBlur(echoes.astype(np.float32), 3)  # takes out the plots' tick marks
    rows_per_period = float(np.clip(1000 / dominant_mhz(echoes, 1.0), 5, 40))
    # Behind a real lining there are defects that nobody has labelled.
    last_rows = len(echoes) if plot.back_rows is None else np.nan_to_num(plot.back_rows)
    rows = np.arange(len(echoes), dtype=np.float32)[:, None]
    echoes = echoes * np.clip(np.minimum(rows, last_rows - rows) / rows_per_period, 0, 1).astype(np.float32)
    return echoes / max(np.quantile(np.abs(echoes), 0.995), 8), rows_per_period, widening
