"""Which column of a contractor's design table holds what."""

import re
from dataclasses import dataclass
from itertools import pairwise

from gpr.io.sheets import Rows
from gpr.survey.positions import position_in

#: Titles and notes come before the heading, but not this many rows of them.
_LATEST_ROW = 40
_MOST_HEADING_ROWS = 3
_UNIT = re.compile(r"(?<![a-z])(mm|cm|m)(?![a-z²2³3])|(毫米|厘米|公分|米)")
_UNITS = {"毫米": "mm", "厘米": "cm", "公分": "cm", "米": "m"}
_OTHER_MEASURE = (
    r"cover|diam|length|count|type|model|grade|class|保护|直径|长度|根数|榀数|型号|类型|规格|等级|级别"
)
#: Each kind's words, and those that rule it out. The first kind that fits a heading is taken.
_KINDS = {
    "arch": (r"\barch|\brib|girder|steel set|钢架|拱架|格栅|钢支撑|工字钢", _OTHER_MEASURE + "|thick|厚"),
    "rebar": (
        r"rebar|\bbars?\b|reinforc|钢筋|主筋|环向筋",
        _OTHER_MEASURE + "|thick|厚|mesh|网|纵向|分布|箍",
    ),
    "thickness": (
        r"thick|lining|厚|二衬|衬砌",
        _OTHER_MEASURE
        + "|shotcrete|spray|primary|initial|measured|actual|喷|初支|初期|实测|chainage|里程|桩号",
    ),
    "range": (
        r"起讫|起止|起迄|\b(from|start)\b.{1,5}\b(to|end)\b",
        r"[ :](起|止|讫|迄|起点|终点|from|to|start|end)$",
    ),
    "end": (r"\b(end|ending|to|finish|stop)\b|终|结束|[止讫迄]$|截止|(?<!起)[止讫迄]", "date|日期"),
    "start": (r"\b(start|starting|from|begin|beginning)\b|起|开始", "date|日期"),
    "chainage": (r"chainage|station|mileage|里程|桩号|段落", "length|长度"),
    "position": (r"\b(position|line)\b|部位|测线", r"\bno\b"),
}
MEASURES = ("thickness", "rebar", "arch")


@dataclass(frozen=True)
class DesignColumn:
    index: int
    heading: str
    kind: str
    unit: str | None
    #: Set where the column is for one position alone, such as the invert's thickness.
    position: str | None


@dataclass(frozen=True)
class Heading:
    columns: list[DesignColumn]
    #: The index of the first row under it.
    body: int

    def of(self, *kinds: str) -> list[DesignColumn]:
        return [column for column in self.columns if column.kind in kinds]


def unit_in(text: str) -> str | None:
    units = {_UNITS.get(a or b, a) for a, b in _UNIT.findall(text.lower())}
    return units.pop() if len(units) == 1 else None


def find_heading(rows: Rows) -> Heading | None:
    """The rows of words just above the values, if they name a chainage and something designed."""
    for body, row in enumerate(rows[:_LATEST_ROW]):
        if not _has_values(row):
            continue
        # A title fills one cell, or is merged over all. A row of units may repeat one word.
        above = [r for r in rows[:body] if len(set(filter(None, r))) > 1 or _is_units(r)]
        choices = [
            Heading(_columns(above[-height:]), body)
            for height in range(1, min(len(above), _MOST_HEADING_ROWS) + 1)
            if not _has_values(above[-height])
        ]
        whole = [h for h in choices if h.of("start", "range", "chainage") and h.of(*MEASURES)]
        if whole:
            # The lowest of the fullest, so that remarks further up are not read as a part of it.
            return max(whole, key=_fullness)
    return None


def _fullness(heading: Heading) -> tuple[int, int, int]:
    columns = heading.columns
    return (
        len({column.kind for column in columns}),
        len(columns),
        sum(bool(column.unit) for column in columns),
    )


def _is_units(row: list[str]) -> bool:
    return any(row) and all(_UNIT.fullmatch(cell.lower().strip("()[]")) for cell in row if cell)


def _has_values(row: list[str]) -> bool:
    return any(re.fullmatch(r"[\d.,' ]+|.{0,9}\d ?\+ ?\d[^ ]*( ?[-~] ?[^ ]+)?", cell) for cell in row)


def _columns(rows: Rows) -> list[DesignColumn]:
    width = max(map(len, rows))
    rows = [row + [""] * (width - len(row)) for row in rows]
    for upper, lower in pairwise(rows):  # CSV keeps a merged heading in its first cell
        for index in range(1, width):
            if not upper[index] and lower[index] and lower[index - 1] and not _is_units(lower):
                upper[index] = upper[index - 1]
    headings = [" ".join(dict.fromkeys(filter(None, cells))) for cells in zip(*rows, strict=True)]
    return [
        DesignColumn(index, heading, kind, unit_in(heading.replace("_", " ")), position_in(heading))
        for index, heading in enumerate(headings)
        if (kind := _kind(heading))
    ]


def _kind(heading: str) -> str | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading).lower()
    fitting = (k for k, (yes, no) in _KINDS.items() if re.search(yes, words) and not re.search(no, words))
    return next(fitting, None)
