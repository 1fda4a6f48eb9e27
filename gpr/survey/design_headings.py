"""What a heading of a contractor's design table says.

A heading is certain only if every word of it is known. One known word among others makes it a doubt.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from gpr.io.sheets import Rows
from gpr.survey.positions import split_position

MEASURES = ("thickness", "rebar", "arch")
CHAINAGES = ("start", "range", "chainage", "end")

#: Titles and notes come before the heading, but not this many rows of them.
_LATEST_ROW = 40
_MOST_HEADING_ROWS = 3
_UNIT = re.compile(r"(?<![a-z])(mm|cm|m)(?![a-z²2³3])|(毫米|厘米|公分|米)")
_UNITS = {"毫米": "mm", "厘米": "cm", "公分": "cm", "米": "m"}
#: In the order in which they are taken out of a heading.
_WORDS = {
    "per_metre": r"[榀根]? ?(/|\bper\b|每) ?(m\b|metre|meter|延?米)(?! ?/)",
    "filler": r"(?<=[m米]) ?/ ?[榀根]|\b(reinforced )?concrete\b|钢筋混凝土|钢筋砼|混凝土|砼"
    r"|\b(of|the|in|values|parameters?|details)\b|单位|参数",
    "strength": r"\bc ?\d\d(?!\d)",
    "design": r"\b(design(ed)?|nominal|required|specified)\b( value)?|设计值?",
    "secondary": r"\b(secondary|final|inner|permanent)\b|二衬|二次|模筑",
    "lining": r"\b(lining|liner)\b|衬砌",
    "thickness": r"\b(thick(ness)?|thk)\b|厚度?",
    "spacing": r"\b(spacing|pitch|centres|centers|interval)\b|(纵向)?间距|@",
    "count": r"\b(count|number|quantity|qty|no|nos|pcs)\b|数量|榀数|榀",
    "rebar": r"\b((main|hoop|steel) )?(rebars?|bars?|reinforcement)\b|(环向|受力)?(主?钢筋|主筋)|环向筋?",
    "arch": r"\b((steel|lattice) )?(arch(es)?|ribs?|girders?)\b|\bsteel sets?\b"
    r"|(型钢|格栅|工字钢)?(钢拱架|钢架|拱架|钢支撑)|钢?格栅|工字钢",
    "primary": r"\b(primary|initial)( support)?\b|初期支护|初支",
}
_NOT_DESIGN = r"measured|actual|as.built|实测|检测|实际"
_NOT_LINING = r"shotcrete|spray|喷|初支|初期|\b(primary|initial)\b"
#: Columns that are known to hold something else.
_OTHER = (
    r"cover|diam|\bdia\b|size|length|type|model|grade|class|mesh|weight|保护|直径|长度|根数|型号|类型|规格|等级"
    r"|级别|强度|重量|网|锚|纵向钢筋|纵向筋|分布|箍|填充|预留|chainage|里程|桩号|" + _NOT_DESIGN
)
#: Each kind's words, and those that rule it out. The cells of these columns prove them right or wrong.
_PLACES = {
    "range": (
        r"起讫|起止|起迄|\b(from|start)\b.{1,5}\b(to|end)\b",
        r"[ :](起|止|讫|迄|起点|终点|from|to|start|end)$",
    ),
    "end": (r"\b(end|ending|to|finish|stop)\b|终|结束|[止讫迄]$|截止|(?<!起)[止讫迄]", "date|日期|止水"),
    "start": (r"\b(start|starting|from|begin|beginning)\b|起|开始", "date|日期"),
    "chainage": (r"chainage|station|mileage|里程|桩号|段落", "length|长度"),
    "position": (r"\b(position|line|element)\b|部位|测线|^位置$", r"\bno\b|编号|钢|arch|rib|bar"),
}


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    unit: str | None
    #: One of `MEASURES` or `CHAINAGES`, or `position`. It is `None` unless that is certain.
    kind: str | None = None
    #: The measures that it might hold, where its kind is not certain.
    doubts: tuple[str, ...] = ()
    #: The keys of `_WORDS` that its heading has.
    words: frozenset[str] = frozenset()
    #: Set where the column is for some positions alone, such as the invert's thickness.
    position: str = ""

    @property
    def is_unknown(self) -> bool:
        """Whether nothing in its heading says what it holds."""
        is_other = re.search(f"{_OTHER}|{_NOT_LINING}", _spelled(self.heading))
        return not (self.kind or self.words or is_other)

    @property
    def letter(self) -> str:
        """As a spreadsheet names it."""
        first, second = divmod(self.index, 26)
        return chr(64 + first) * bool(first) + chr(65 + second)

    def cell(self, row: list[str]) -> str:
        return row[self.index] if self.index < len(row) else ""


@dataclass(frozen=True)
class Heading:
    columns: list[Column]
    #: The index of the first row under it.
    body: int
    #: The titles and notes above it, in small letters.
    notes: str = ""

    def of(self, *kinds: str) -> list[Column]:
        return [column for column in self.columns if column.kind in kinds]

    @property
    def is_of_other_work(self) -> bool:
        """Whether its title is that of measurements, or of the primary support."""
        is_measured = re.search(_NOT_DESIGN, self.notes) and not re.search(_WORDS["design"], self.notes)
        is_primary = re.search(_NOT_LINING, self.notes) and not re.search(_WORDS["secondary"], self.notes)
        return bool(is_measured or is_primary)


def unit_in(text: str) -> str | None:
    units = {_UNITS.get(a or b, a) for a, b in _UNIT.findall(text.lower())}
    return units.pop() if len(units) == 1 else None


def find_heading(rows: Rows) -> Heading | None:
    """The rows of words just above the values: the first that name a chainage, or else the first."""
    first = None
    for body, row in enumerate(rows[:_LATEST_ROW]):
        if not _has_values(row):
            continue
        top, taken = body, Rows()
        for index in reversed(range(body)):
            if not any(rows[index]) and not _names_chainage(taken):
                continue
            if len(taken) == _MOST_HEADING_ROWS or not _is_heading(rows[index], _names_chainage(taken)):
                if taken or _has_values(rows[index]):
                    break
                continue
            top, taken = index, [rows[index], *taken]
        if taken:
            notes = " ".join(cell for above in rows[:top] for cell in dict.fromkeys(above)).lower()
            heading = Heading(_columns(taken), body, notes)
            if _names_chainage(taken) and len(heading.columns) > 1:
                return heading
            first = first or heading
    return first


def _names_chainage(rows: Rows) -> bool:
    return any(_place(cell) in CHAINAGES for row in rows for cell in row if cell)


def _is_heading(row: list[str], is_above_one: bool) -> bool:
    """A title fills one cell, or is merged over all. A remark has a colon. Units may repeat one word."""
    cells = set(filter(None, row))
    if not cells or _has_values(row) or (is_above_one and any(":" in cell for cell in cells)):
        return False
    if len(cells) > 1 or _is_units(row):
        return True
    # What stands over some of the later columns alone is the name of their group.
    (cell,) = cells
    return not row[0] and not re.search(r"[:表]|table|schedule|tunnel|隧道|unit|单位", cell.lower())


def _is_units(row: list[str]) -> bool:
    return any(row) and all(_UNIT.fullmatch(cell.lower().strip("()[]")) for cell in row if cell)


def _has_values(row: list[str]) -> bool:
    return any(re.fullmatch(r"[\d.,' ]+|.{0,9}\d ?\+ ?\d[^ ]*( ?[-~] ?[^ ]+)?", cell) for cell in row)


def _columns(rows: Rows) -> list[Column]:
    width = max(map(len, rows))
    # Chinese headings are often spaced out to fill their cell.
    rows = [[re.sub(r"(?<=[一-鿿]) (?=[一-鿿])", "", cell) for cell in row] for row in rows]
    rows = [row + [""] * (width - len(row)) for row in rows]
    for upper, lower in pairwise(rows):  # CSV keeps a merged heading in its first cell
        for index in range(1, width if not _is_units(lower) else 0):
            before, own = lower[index - 1 : index + 1]
            if not upper[index] and own and before and bool(_place(own)) == bool(_place(before)):
                upper[index] = upper[index - 1]
    headings = [" ".join(dict.fromkeys(filter(None, cells))) for cells in zip(*rows, strict=True)]
    return [_column(index, heading) for index, heading in enumerate(headings) if heading]


def _spelled(heading: str) -> str:
    return re.sub(
        r"(?<=[a-z])(?=[A-Z])|_|(?<=[A-Za-z])(?=[一-鿿])|(?<=[一-鿿])(?=[A-Za-z])", " ", heading
    ).lower()


def _place(heading: str) -> str | None:
    text = _spelled(heading)
    return next(
        (k for k, (yes, no) in _PLACES.items() if re.search(yes, text) and not re.search(no, text)), None
    )


def _column(index: int, heading: str) -> Column:
    text = _spelled(heading)
    (position, rest), words = split_position(text), set()
    for word, pattern in _WORDS.items():
        rest, count = re.subn(pattern, " ", rest)
        words |= {word} if count and word != "filler" else set()
    if {"arch", "thickness"} <= words and not position and re.search(r"\barch\b", text):
        position, words = "arch", words - {"arch"}  # the upper part of the lining
    unit, is_known = unit_in(rest), not re.search(r"[^\W_]", _UNIT.sub("", rest))
    steel = words & {"rebar", "arch"}
    kind, doubts = None, tuple[str, ...]()
    if not words & {"thickness", "spacing", *steel} and (kind := _place(heading)):
        position = ""
    elif re.search(_OTHER, text):
        pass
    elif len(steel) == 1 and is_known and not words & {"thickness", "strength"}:
        # Bars may be counted in two layers, and those of the primary support are its mesh.
        is_other = "rebar" in steel and ("primary" in words or words & {"count", "per_metre"} == {"count"})
        kind = None if is_other else steel.pop()
    elif steel or "spacing" in words:
        doubts = tuple(sorted(steel)) or ("rebar", "arch") * is_known
    elif not re.search(_NOT_LINING, text) and not words & {"count", "per_metre"}:
        is_lining = bool(words & {"lining", "secondary"} or (position and (unit or "thickness" in words)))
        if is_known and (is_lining or words & {"thickness", "strength"} == {"thickness"}):
            kind = "thickness"
        elif is_lining or words & {"thickness", "design"} or (position and is_known):
            doubts = ("thickness",)
    return Column(index, heading, unit, kind, doubts, frozenset(words), position)
