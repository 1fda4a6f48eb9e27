"""Palettes and lettering."""

from typing import TYPE_CHECKING, Any

from gpr.errors import OptionError
from gpr.io.user_text import suggestion
from gpr_utils.fonts import font_families

if TYPE_CHECKING:
    from matplotlib.colors import Colormap

_USUAL_PALETTES = ("gray", "gray_r", "seismic", "copper", "viridis")


def colour_map(palette: str) -> "Colormap":
    from matplotlib import colormaps

    if palette not in colormaps:
        hint = suggestion(palette.lower(), _USUAL_PALETTES)
        raise OptionError(f"{palette!r} is not one of Matplotlib's colour maps; {hint}", "palette")
    return colormaps[palette]


def plain_text() -> dict[str, Any]:
    """Text properties for a user's words: in any script, and with `$` as a letter."""
    return {"parse_math": False, "fontfamily": font_families()}
