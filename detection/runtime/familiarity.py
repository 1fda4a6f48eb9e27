"""What a model's images look like, so that one which is unlike them is not trusted to show no defect.

An image is described by the mean strength of each channel of the backbone's finest output, which tells of
its texture. Its Mahalanobis distance from the training images says how unfamiliar it is. Its exposure and
sharpness have limits of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

DARK, BRIGHT, BLURRED, UNLIKE = "dark", "bright", "blurred", "unlike"
_CLIPPED_LEVEL = 250
_LEAST_STRENGTH, _RIDGE, _FOLDS = 0.01, 0.01, 5
#: Each limit lets this share of the model's own images through, and then has a margin.
_KEPT_SHARE, _MARGIN = 0.995, 1.2
#: The normal quantile of that share. Few images do not show their tail, so it is also extrapolated.
_KEPT_DEVIATIONS = 2.6
_LEAST_CLIPPED_LIMIT = 0.05


def sampled_levels(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of a grid of pixels: the brightest channel's levels in rising order, and the darkest's."""
    step = max(min(image.shape[:2]) // 32, 1)
    red, green, blue = (image[::step, ::step, channel] for channel in range(3))
    brightest = np.sort(np.maximum(np.maximum(red, green), blue), axis=None, kind="stable")
    return brightest, np.minimum(np.minimum(red, green), blue)


def exposure(image: np.ndarray) -> tuple[float, float]:
    """The median level, and the share that is clipped in all three channels."""
    levels, darkest = sampled_levels(image)
    clipped = np.count_nonzero(darkest >= _CLIPPED_LEVEL)
    return float(levels[len(levels) // 2]), clipped / len(levels)


def sharpness(tiles: np.ndarray) -> np.ndarray:
    """Each tile's mean diagonal detail at two pixels. Any blur lowers it, and noise adds little."""
    rows = np.add(tiles[:, ::2, :, 1], tiles[:, 1::2, :, 1], dtype=np.int16)
    down = rows[:, ::2] - rows[:, 1::2]
    return np.abs(down[..., ::4] + down[..., 1::4] - down[..., 2::4] - down[..., 3::4]).mean((1, 2)) / 16


@dataclass(frozen=True)
class Familiarity:
    """Stored in a model's card. `whitening` has the rows of a lower triangle, and makes features standard."""

    mean: Sequence[float]
    whitening: Sequence[Sequence[float]]
    most_distance: float
    least_level: float
    most_clipped: float
    least_sharpness: float

    @classmethod
    def fit(
        cls, features: np.ndarray, groups: np.ndarray, exposures: np.ndarray, sharpnesses: np.ndarray
    ) -> "Familiarity":
        """Each argument has a row for each image. The distance's limit is set on held-out groups."""
        points, folds = _points(features), np.unique(groups, return_inverse=True)[1] % _FOLDS
        held_out = np.concatenate(
            [_distances(points[folds == n], *_gaussian(points[folds != n])) for n in np.unique(folds)]
        )
        logs = np.log(held_out + 1e-3)
        limit = max(np.quantile(held_out, _KEPT_SHARE), np.exp(logs.mean() + _KEPT_DEVIATIONS * logs.std()))
        mean, whitening = _gaussian(points)
        return cls(
            np.round(mean, 4).tolist(),
            [np.round(row[: n + 1], 3).tolist() for n, row in enumerate(whitening)],
            most_distance=round(_MARGIN * float(limit), 1),
            least_level=float(exposures[:, 0].min()) / 2,
            most_clipped=round(
                max(_MARGIN * float(np.quantile(exposures[:, 1], _KEPT_SHARE)), _LEAST_CLIPPED_LIMIT), 3
            ),
            least_sharpness=round(float(np.quantile(sharpnesses, 1 - _KEPT_SHARE)) / _MARGIN, 3),
        )

    def exposure_fault(self, image: np.ndarray) -> str | None:
        """`DARK` or `BRIGHT`, for a uint8 image, H x W x 3, before it is levelled."""
        level, clipped = exposure(image)
        return DARK if level < self.least_level else BRIGHT if clipped > self.most_clipped else None

    def texture_fault(self, features: np.ndarray, mean_sharpness: float) -> str | None:
        """`BLURRED` or `UNLIKE`, from the means over an image's tiles."""
        if mean_sharpness < self.least_sharpness:
            return BLURRED
        distance = _distances(_points(features), np.array(self.mean), self._matrix)
        return UNLIKE if distance > self.most_distance else None

    @cached_property
    def _matrix(self) -> np.ndarray:
        return np.array([[*row, *[0] * (len(self.mean) - len(row))] for row in self.whitening])


def _points(features: np.ndarray) -> np.ndarray:
    """Logarithms, so that a texture which fades counts as much as one which appears."""
    return np.log(features.astype(float) + _LEAST_STRENGTH)


def _gaussian(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    covariance = np.cov(points.T, bias=True)
    covariance += np.diag(_RIDGE * covariance.diagonal() + 1e-6)
    return points.mean(0), np.linalg.inv(np.linalg.cholesky(covariance))


def _distances(points: np.ndarray, mean: np.ndarray, whitening: np.ndarray) -> np.ndarray:
    return np.square((points - mean) @ whitening.T).sum(-1)
