"""Another light, focus and noise, by one lookup table. MMDetection's own goes through floats and HSV."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from mmdet.registry import TRANSFORMS

from detection.datasets.transforms.base import Augmentation, random_factor
from detection.datasets.transforms.geometric import BoxedImage


@TRANSFORMS.register_module()
@dataclass(frozen=True)
class RandomExposure(Augmentation):
    """Example: ``dict(type="RandomExposure", contrast=0.3, brightness=0.15, noise=2)``"""

    unbounded = ("noise", "blur")

    #: Each is multiplied or divided by up to 1 + this.
    brightness: float = 0.0
    contrast: float = 0.0
    gamma: float = 0.0
    colour: float = 0.0
    #: The largest standard deviations, in grey levels and in pixels.
    noise: float = 0.0
    blur: float = 0.0

    def apply(self, image: BoxedImage, results: dict, rng: np.random.Generator) -> BoxedImage:
        pixels = image.pixels
        if self.blur:
            pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.01, self.blur))
        if self.brightness or self.contrast or self.gamma or self.colour:
            mean = pixels[::4, ::4].mean() / 255
            levels = mean + (np.linspace(0, 1, 256) - mean) * random_factor(self.contrast, rng)
            levels = levels.clip(0, 1) ** random_factor(self.gamma, rng) * random_factor(self.brightness, rng)
            table = levels[:, None, None] * [random_factor(self.colour, rng) for _ in range(3)]
            pixels = cv2.LUT(pixels, (255 * table + 0.5).clip(0, 255).astype(np.uint8))
        if self.noise:  # the same in each channel, so that a grey image stays grey
            noise = rng.standard_normal(pixels.shape[:2], np.float32) * rng.uniform(0, self.noise)
            pixels = cv2.add(pixels, cv2.merge([noise] * 3), dtype=cv2.CV_8U)
        return replace(image, pixels=pixels)
