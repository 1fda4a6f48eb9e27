"""The part of an image that an outline covers, and the finishes that it can be given."""

import cv2
import numpy as np

from gpr_utils.sampling import log_uniform

#: Lengths in pixels are those of an image with this side, and scale with it.
_USUAL_SIDE_PX = 256
_SUBPIXEL_BITS = 4


class Brush:
    """Paints inside `outline`, with an edge that is `soft_px` wide. `box` is None if nothing is covered."""

    def __init__(
        self, pixels: np.ndarray, outline: np.ndarray, soft_px: float, rng: np.random.Generator
    ) -> None:
        self.rng, extent = rng, np.array(pixels.shape[1::-1])
        self.unit_px = float(np.sqrt(extent.prod())) / _USUAL_SIDE_PX
        # Drawn at twice the size, or a hairline would come out a whole pixel wide.
        reach = 2 + 2 * soft_px * self.unit_px
        points = outline * extent
        x0, y0 = corner = np.clip(points.min(0) - reach, 0, extent - 1).astype(int)
        x1, y1 = np.clip(points.max(0) + reach, corner + 1, extent).astype(int)
        fine = np.zeros((2 * (y1 - y0), 2 * (x1 - x0)), np.uint8)
        vertices = np.round((2 * (points - corner) - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(fine, [vertices], (255,), shift=_SUBPIXEL_BITS)
        x, y, width, height = cv2.boundingRect(fine)
        self.box = np.array([x, y, x + width, y + height]) / 2 + np.tile(corner, 2) if width else None
        self._target = pixels[y0:y1, x0:x1]
        self.shape = self._target.shape[:2]
        self._cover = cv2.resize(fine, self.shape[::-1], interpolation=cv2.INTER_AREA) / np.float32(255)
        self.opacity = self._blurred(self._cover, soft_px)
        self.under = cv2.cvtColor(self._target, cv2.COLOR_RGB2GRAY) + np.float32(1)

    def lay(self, surface: np.ndarray) -> None:
        """Give the covered part these grey levels. It keeps its colour."""
        gain = (1 + self.opacity * (surface / self.under - 1)).astype(np.float32)
        self._target[:] = cv2.multiply(self._target, cv2.merge([gain] * 3), dtype=cv2.CV_8U)

    def noise(self, across_px: float, down_px: float) -> np.ndarray:
        """Of about unit strength, with blobs of that size."""
        cells = np.array(self.shape) / np.maximum(np.multiply((down_px, across_px), self.unit_px), 1)
        coarse = self.rng.standard_normal(np.ceil(cells).astype(int) + 1, np.float32)
        return cv2.resize(coarse, self.shape[::-1], interpolation=cv2.INTER_CUBIC)

    def shading(self) -> np.ndarray:
        """The surface without its tool marks."""
        side = 2 * round(self.rng.uniform(3, 14) * self.unit_px) + 1
        return cv2.blur(cv2.blur(self.under, (side, side)), (side, 3))

    def matte(self, gain: float) -> np.ndarray:
        """Broken or untooled material, `gain` times as bright as what it replaces. It has little glare."""
        rng, shading = self.rng, self.shading()
        level = np.average(self.under, weights=self._cover + 1e-6)
        surface = gain * np.minimum(shading, level + rng.uniform(0, 0.8) * (shading - level))
        grain = rng.uniform(0.004, 0.025) * self.noise(1, 1)
        for largest in (0.04, 0.07):
            size_px = log_uniform(rng, 2, 0.5 * max(self.shape) / self.unit_px + 3)
            grain += largest * rng.random() ** 2 * self.noise(size_px, size_px * log_uniform(rng, 0.4, 2.5))
        return surface * (1 + grain) + 0.4 * rng.random() ** 3 * (self.under - shading)

    def rim(self, depth: float) -> np.ndarray:
        """A factor that shadows the outline, more on some stretches than on others."""
        edge = 1 - self._blurred(self._cover, self.rng.uniform(0.8, 1.8))
        size_px = max(self.shape) / self.unit_px / self.rng.uniform(1, 4)
        return 1 - depth * np.clip(edge * (1.5 + self.noise(size_px, size_px)), 0, 1)

    def streaks(self) -> np.ndarray:
        """Fresh tool marks of about unit strength: mostly fine, with a few bright ones."""
        rng = self.rng
        marks = self.noise(rng.uniform(1, 2.2), log_uniform(rng, 60, 500))
        marks += rng.random() * self.noise(rng.uniform(2, 7), 400) + 0.4 * rng.random() * self.noise(1, 3)
        marks += rng.uniform(0, 0.3) * (marks**2 - 1)
        return marks * np.exp(rng.uniform(0, 0.5) * self.noise(rng.uniform(40, 120), 300))

    def _blurred(self, values: np.ndarray, sigma_px: float) -> np.ndarray:
        return cv2.GaussianBlur(values, (0, 0), sigma_px * self.unit_px, borderType=cv2.BORDER_REPLICATE)
