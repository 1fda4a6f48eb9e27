"""The usual places of lines round a tunnel, by the names that crews and designers give them."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from gpr.errors import InputError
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
#: The parts of a lining that a design names, each with the indices of its positions.
_PARTS = {
    ("arch and walls", "拱墙", "arch and wall", "arch & walls", "arch & wall", "crown and walls"): range(5),
    ("arch", "拱部", "拱圈"): (1, 2, 3),
    ("haunches", "拱腰", "haunch", "shoulders", "shoulder", "左右拱腰"): (1, 3),
    ("sidewalls", "边墙", "sidewall", "side walls", "side wall", "walls", "wall", "侧墙", "左右边墙"): (0, 4),
    ("floor slab", "底板", "slab", "base slab"): (),
}
_PART_KEYS = {name: names[0] for names in _PARTS for name in names}
_MEMBERS = {names[0]: {_NAMES[index][0] for index in indices} for names, indices in _PARTS.items()}
_CHINESE = {names[0]: names[1] for names in (*_NAMES, *_PARTS)}
_ALL = ("", "all", "全部", "全环", "全断面")


@lru_cache(maxsize=1024)
def position_key(name: str) -> str:
    """The same for every spelling of one position."""
    spelled = " ".join(re.sub("[-_]", " ", normalise_text(name).casefold()).rstrip(".,。").split())
    return _USUAL.get(spelled, spelled)


def _mentions(names: Mapping[str, str]) -> re.Pattern[str]:
    """Any of the names, the longest first. Latin letters may touch a Chinese name, but not an English one."""
    return re.compile(
        "|".join(
            rf"(?<![a-z]){name.replace(' ', ' ?')}(?![a-z])" if name.isascii() else name
            for name in sorted(names, key=len, reverse=True)
        )
    )


def _found(text: str, names: Mapping[str, str]) -> set[str]:
    keys = {name.replace(" ", ""): key for name, key in names.items()}
    return {keys[name.replace(" ", "")] for name in _mentions(names).findall(text)}


def position_in(text: str) -> str | None:
    """The usual position that a file's name mentions, if it mentions just one."""
    found = _found(position_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)), _USUAL)
    return found.pop() if len(found) == 1 else None


def split_position(heading: str) -> tuple[str, str]:
    """The one position or part that a heading in small letters names, if any, and the rest of the heading."""
    # In a heading, `arch` is more often the steel.
    names = {name: key for name, key in (_USUAL | _PART_KEYS).items() if name != "arch"}
    found = _found(heading, names)
    return (found.pop(), _mentions(names).sub(" ", heading)) if len(found) == 1 else ("", heading)


def design_positions(cell: str, own: Collection[str]) -> list[str]:
    """The keys of the positions and parts that a design's cell lists. `own` are the survey's positions."""
    known = {position_key(name): position_key(name) for name in (*own, *_ORDER)} | _PART_KEYS
    known |= dict.fromkeys(_ALL, "")
    for names in ([cell], re.split(r"[,;/、+&]|\band\b|及|和", cell)):
        keys = [position_key(re.sub(r"(?<=[一-鿿]) ", "", name)) for name in names]
        if all(key in known for key in keys) and (len(keys) == 1 or all(keys)):
            return [known[key] for key in keys]
    raise InputError(
        f"{cell[:30]!r} is neither a usual position nor one of the survey's; rename it, or if the column "
        'holds no positions, write [design_columns] position = "none"'
    )


def breadth(designed: str, position: str) -> int | None:
    """For how many positions a design's key stands, if it holds for this one. The narrowest key counts."""
    key, designed = position_key(position), _PART_KEYS.get(designed, designed)
    if not designed:
        return len(_NAMES)
    if designed == key:
        return 1
    members = _MEMBERS.get(designed, {designed})
    own = _MEMBERS.get(part := _PART_KEYS.get(key, key)) or {part}  # a line may be called just `sidewall`
    return max(len(members), 1) if designed == part or own <= members else None


def position_order(name: str) -> int:
    return _ORDER.get(position_key(name), len(_ORDER))


def position_title(name: str, language: str) -> str:
    """A usual position is named in the report's language. Any other stays as the user wrote it."""
    key = _PART_KEYS.get(position_key(name), position_key(name))
    if key not in _CHINESE or name.isascii() == (language != "zh"):
        return name
    return _CHINESE[key] if language == "zh" else key
