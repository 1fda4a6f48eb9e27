"""Palettes and lettering."""

from functools import cache
from typing import TYPE_CHECKING, Any

from gpr.errors import OptionError
from gpr.io.user_text import suggestion

if TYPE_CHECKING:
    from matplotlib.colors import Colormap

_USUAL_PALETTES = ("gray", "gray_r", "seismic", "copper", "viridis")
#: Matplotlib's own font has no Chinese. It takes each missing letter from the next family.
_FAMILIES = (
    "DejaVu Sans",
    "Microsoft YaHei",
    "SimHei",
    "PingFang SC",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
)


def colour_map(palette: str) -> "Colormap":
    from matplotlib import colormaps

    if palette not in colormaps:
        hint = suggestion(palette.lower(), _USUAL_PALETTES)
        raise OptionError(f"{palette!r} is not one of Matplotlib's colour maps; {hint}", "palette")
    return colormaps[palette]


@cache
def plain_text() -> dict[str, Any]:
    """Text properties for a user's words: in any script, and with `$` as a letter."""
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    return {"parse_math": False, "fontfamily": [name for name in _FAMILIES if name in installed]}
