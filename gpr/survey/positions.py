"""The usual places of lines round a tunnel, by the names that crews give them."""

import re
from functools import lru_cache

from gpr.io.user_text import normalise_text

#: From the left of the unrolled plan to its right. The first word is ours, and the second the Chinese.
_NAMES = (
    ("left sidewall", "左边墙", "left wall", "left side wall", "左侧墙", "左墙", "左侧边墙"),
    ("left haunch", "左拱腰", "left shoulder", "左侧拱腰", "左腰"),
    ("crown", "拱顶", "vault", "roof"),
    ("right haunch", "右拱腰", "right shoulder", "右侧拱腰", "右腰"),
    ("right sidewall", "右边墙", "right wall", "right side wall", "右侧墙", "右墙", "右侧边墙"),
    ("invert", "仰拱", "floor", "隧底"),
)
_USUAL = {name: names[0] for names in _NAMES for name in names}
_ORDER = {names[0]: index for index, names in enumerate(_NAMES)}


@lru_cache(maxsize=1024)
def position_key(name: str) -> str:
    """The same for every spelling of one position."""
    spelled = " ".join(re.sub("[-_]", " ", normalise_text(name).casefold()).split())
    return _USUAL.get(spelled, spelled)


def position_in(text: str) -> str | None:
    """The usual position that a file's name or a column's heading mentions, if it mentions just one."""
    spelled = position_key(text)
    found = {
        usual
        for name, usual in _USUAL.items()
        if re.search(rf"(?<![a-z]){name.replace(' ', ' ?')}(?![a-z])", spelled)
    }
    return found.pop() if len(found) == 1 else None


def position_order(name: str) -> int:
    return _ORDER.get(position_key(name), len(_ORDER))


def position_title(name: str, language: str) -> str:
    """Our own names are translated. Any other stays as the user wrote it."""
    is_ours = name.casefold() in _ORDER
    return _NAMES[position_order(name)][1] if is_ours and language == "zh" else name
