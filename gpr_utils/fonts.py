"""Fonts for a user's words, which may be Chinese."""

from functools import cache

#: Matplotlib's own font has no Chinese. It takes each missing letter from the next family.
_FAMILIES = (
    "DejaVu Sans",
    "Microsoft YaHei",
    "SimHei",
    "PingFang SC",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
)


@cache
def font_families() -> list[str]:
    """Those that are installed. The last has Chinese if any has."""
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    return [name for name in _FAMILIES if name in installed]
