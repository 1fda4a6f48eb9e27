"""What a radar file's name says of its chainage, and names in another code page."""

import os
import re

from gpr.io.user_text import normalise_text

_PREFIX = r"(?:[A-Z]\d?|[A-Z]{2})?K"
_METRES = r"\d{3}(?:\.\d+)?(?!\d)"
#: One chainage or two. The second may leave out what it shares with the first: DK12+300-350.
_IN_NAME = re.compile(
    rf"(?:(?<![A-Z])(?P<prefix>{_PREFIX})|(?P<glued>[ZYD]?K)|(?<![\d+]))(?P<km>\d{{1,4}})\+(?P<m>{_METRES})"
    rf"(?:\s*(?P<dash>[-~_至到\u2013\u2014\u301c]+|to)\s*"
    rf"(?P<full>(?P<end_prefix>{_PREFIX})?(?P<end_km>\d{{1,4}})\+|\+)?(?P<end_m>{_METRES})(?P<unit>\s?[A-Z兆])?)?",
    re.IGNORECASE,
)
#: A bare number after a chainage may be the antenna's.
_ANTENNAS_MHZ = (100, 200, 250, 270, 300, 350, 400, 450, 500, 600, 700, 750, 800, 900)
#: With no wheel to confirm it, a longer run than this is more likely a misreading.
_LONGEST_UNCONFIRMED_M = 200
_WHEEL_SLIP = 0.1


def chainage_in(stem: str, wheel_m: float | None) -> tuple[str | None, str | None]:
    """The start and the end, as far as the name leaves no doubt. `wheel_m` is the file's length, if known."""
    if not (named := _IN_NAME.search(normalise_text(stem))):
        return None, None
    prefix = named["prefix"] or named["glued"] or ""
    start = f"{prefix}{named['km']}+{named['m']}"
    if not named["end_m"]:
        return start, None
    end = f"{named['end_prefix'] or prefix}{named['end_km'] or named['km']}+{named['end_m']}"
    if named["end_km"]:
        return start, end
    number, length_m = float(named["end_m"]), abs(float(named["end_m"]) - float(named["m"]))
    is_confirmed = wheel_m is not None and abs(wheel_m - length_m) <= _WHEEL_SLIP * length_m
    may_be_other = not named["full"] and ("_" in named["dash"] or number < 10 or number in _ANTENNAS_MHZ)
    is_likely = not may_be_other and 0 < length_m <= _LONGEST_UNCONFIRMED_M
    return start, end if not named["unit"] and (is_confirmed or is_likely) else None


def readable(name: str) -> str:
    """A path as text. Linux hands on undecoded the names that a Chinese Windows put in a zip file."""
    parts = (
        os.fsencode(part).decode("gb18030", "replace") if re.search("[\udc80-\udcff]", part) else part
        for part in name.split("/")
    )
    return "/".join(parts)
