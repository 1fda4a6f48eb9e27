"""From the pixels of an image to the amplitudes that they show."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from gpr.io.images.frame import find_frame, margin_colour
from gpr.io.images.palettes import GREY, Palette, find_palette, is_grey, undo_palette
from gpr.io.images.texture import shows_echoes


@dataclass(frozen=True)
class ImageAmplitudes:
    #: The whole image, so that a box on it is a box on the file. Margins stay, as white paper.
    data: np.ndarray
    palette: Palette = GREY
    #: It is in colour, but no palette made it.
    is_by_brightness: bool = False

    @property
    def is_bscan(self) -> bool:
        if self.is_by_brightness:
            return False
        levels = _as_8_bit(self.data, *_range(self.data))
        return shows_echoes(levels[find_frame(levels[..., None])], self.palette.is_rendered)


def image_amplitudes(pixels: np.ndarray) -> ImageAmplitudes:
    """`pixels` are H x W or H x W x 3, of any depth."""
    if pixels.ndim == 2:
        return ImageAmplitudes(_centred(pixels))
    if pixels.dtype == np.uint8:
        return _from_colours(pixels)
    colours = _as_8_bit(pixels, 0, 2 ** _bits(pixels) - 1)
    return ImageAmplitudes(_centred(pixels[..., 1])) if is_grey(colours) else _from_colours(colours)


def _from_colours(colours: np.ndarray) -> ImageAmplitudes:
    levels = np.array(Image.fromarray(colours).convert("L"))
    if is_grey(colours):
        return ImageAmplitudes(levels)
    frame = find_frame(colours)
    palette = find_palette(colours[frame])
    plot = levels[frame] if palette.name == GREY.name else undo_palette(colours[frame], palette)
    if not (palette.is_rendered or shows_echoes(plot, is_rendered=False)):
        return ImageAmplitudes(levels, is_by_brightness=True)
    if palette.name != GREY.name:
        margin = margin_colour(colours)
        if margin is not None and margin.mean() < 128:
            levels = 255 - levels
        levels[frame] = plot
    return ImageAmplitudes(levels, palette)


def _bits(pixels: np.ndarray) -> int:
    """Programs save 10, 12 or 14 bits in 16-bit files. A B-scan swings above the middle of its own range."""
    return max(int(pixels.max()).bit_length(), 8)


def _centred(grey: np.ndarray) -> np.ndarray:
    """Mid-grey as zero. Readers' callers take unsigned samples to lie round the middle of their type."""
    if grey.dtype.kind != "u" or grey.itemsize == 1:
        return grey
    return (grey.astype(np.int32) - 2 ** (_bits(grey) - 1)).astype(np.int16)


def _range(data: np.ndarray) -> tuple[float, float]:
    if data.dtype == np.uint8:
        return 0, 255
    finite = np.nan_to_num(data, posinf=0, neginf=0)
    return float(finite.min()), float(finite.max())


def _as_8_bit(pixels: np.ndarray, black: float, white: float) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    levels = (np.asarray(pixels, np.float32) - black) * (255 / ((white - black) or 1)) + 0.5
    return np.clip(np.nan_to_num(levels), 0, 255).astype(np.uint8)
