"""Chainage as it is written, and the unbroken distance along the tunnel that lies under it."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gpr.errors import InputError
from gpr.io.user_text import normalise_text
from gpr.phrases import Translator

_WRITTEN = re.compile(
    r"(?P<prefix>\w{0,7}?[^\W\d_])?\s*(?P<km>\d{1,4})\s*\+\s*(?P<m>\d{1,3}(?:[.,]\d*)?)\s*m?"
    r"(?:(?:\s+|\s*\(|(?=断))(?P<side>back|ahead|断链前|断链后)\)?)?",
    re.IGNORECASE,
)
_SIDES = {"断链前": "back", "断链后": "ahead"}
_METRES = re.compile(r"\d+(?:\.\d+)?(?:e\+?\d+)?", re.IGNORECASE)
#: Stands for "without end", which JSON cannot hold.
FAR_M = 1e12
_SLACK_M = 1e-6
_ENGLISH = Translator()


class Chainage(NamedTuple):
    metres: float
    prefix: str = ""
    #: `back` or `ahead`: which side of a break is meant, where the value occurs on both.
    side: str = ""


def parse_chainage(value: object) -> Chainage:
    """From `DK123+456.7`, or from a number of metres."""
    text = normalise_text(value).lstrip("'")
    written = _WRITTEN.fullmatch(text)
    # Without a prefix, 12+50 could be a station in hundreds of feet.
    if written and (written["prefix"] or re.match(r"\d{3}", written["m"])):
        metres = 1000 * int(written["km"]) + float(written["m"].replace(",", "."))
        side = (written["side"] or "").lower()
        return Chainage(metres, written["prefix"] or "", _SIDES.get(side, side))
    number = re.sub(r"(?<=\d)[ '](?=\d{3}(?!\d))", "", text.removesuffix("m").strip())
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", number):
        raise InputError(f"{text!r} is not a chainage as it stands: the comma may part thousands or decimals")
    if mark := grouping_mark(number):
        number = number.replace(mark, "")
    if _METRES.fullmatch(number := number.replace(",", ".")) and float(number) < 1e7:
        return Chainage(float(number))
    raise InputError(f"{text[:40]!r} is not a chainage like DK123+456.7, or plain metres like 123456.7")


def grouping_mark(text: str) -> str:
    """The point or the comma that parts thousands, where a number in the text has both and so shows it."""
    both = re.search(r"\d([.,])\d{3}(?!\1)[.,]\d", text)
    return both[1] if both else ""


def format_chainage(metres: float, prefix: str, digits: int = 1) -> str:
    kilometres, rest = divmod(round(abs(metres) * 10**digits), 1000 * 10**digits)
    sign = "-" if metres < 0 and (kilometres or rest) else ""
    return f"{prefix}{sign}{kilometres}+{rest / 10**digits:0{3 + digits + bool(digits)}.{digits}f}"


@dataclass(frozen=True)
class Stretch:
    """Between two breaks, chainage is the route's distance plus `shift_m`."""

    prefix: str
    from_m: float
    to_m: float
    shift_m: float


@dataclass(frozen=True)
class Alignment:
    """Ties chainage, which can jump, to the route's distance, which is chainage before the first break.

    Every position in a survey and in its results is the route's, so that lengths are differences.
    """

    stretches: tuple[Stretch, ...] = (Stretch("K", -FAR_M, FAR_M, 0.0),)

    @classmethod
    def unbroken(cls, prefix: str) -> "Alignment":
        return cls((Stretch(prefix or "K", -FAR_M, FAR_M, 0.0),))

    def broken(self, back: Chainage, ahead: Chainage) -> "Alignment":
        """With one more break, further on than the others."""
        *before, last = self.stretches
        at_m = back.metres - last.shift_m
        if at_m <= last.from_m or not _fits(back.prefix, last.prefix):
            raise InputError("it does not follow on from the break before it; list breaks in rising order")
        after = Stretch(ahead.prefix or last.prefix, at_m, FAR_M, ahead.metres - at_m)
        return Alignment((*before, Stretch(last.prefix, last.from_m, at_m, last.shift_m), after))

    def route_m(self, value: object) -> float:
        """The route's distance at a written chainage."""
        chainage, shown = parse_chainage(value), normalise_text(value)
        if not any(_fits(chainage.prefix, s.prefix) for s in self.stretches):
            prefixes = " and ".join(dict.fromkeys(s.prefix for s in self.stretches))
            raise InputError(
                f"{shown} is on another alignment than {prefixes}; give each bore a survey of its own, "
                "or list the break"
            )
        places = self._places(chainage)
        if not places:
            raise InputError(f"{shown} does not exist: a chainage break skips it")
        if not math.isclose(places[0], places[-1], abs_tol=1e-3) and not chainage.side:
            raise InputError(
                f"{shown} occurs on both sides of a break; write '{shown} back' or '{shown} ahead'"
            )
        return round(places[-1 if chainage.side == "ahead" else 0], 6)

    def chainage_m(self, route_m: ArrayLike, is_end: bool = False) -> np.ndarray:
        return np.add(route_m, np.array([s.shift_m for s in self.stretches])[self._index(route_m, is_end)])

    def written(
        self, route_m: float, digits: int = 1, is_end: bool = False, words: Translator = _ENGLISH
    ) -> str:
        """The chainage of a place, with its side of the break wherever that chainage occurs twice.

        The end of a stretch that stops on a break takes the chainage of its own side.
        """
        if len(self.stretches) == 1:  # a report writes tens of thousands
            return format_chainage(route_m, self.stretches[0].prefix, digits)
        stretch = self.stretches[int(self._index(route_m, is_end))]
        metres = route_m + stretch.shift_m
        text = format_chainage(metres, stretch.prefix, digits)
        places_m = self._places(Chainage(round(metres, digits), stretch.prefix))
        others_m = [at_m for at_m in places_m if abs(at_m - route_m) > 10**-digits]
        if not others_m:
            return text
        return words("chainage_back" if others_m[0] > route_m else "chainage_ahead", chainage=text)

    def _places(self, chainage: Chainage) -> list[float]:
        return [
            at_m
            for s in self.stretches
            if _fits(chainage.prefix, s.prefix)
            and s.from_m - _SLACK_M <= (at_m := chainage.metres - s.shift_m) <= s.to_m + _SLACK_M
        ]

    def _index(self, route_m: ArrayLike, is_end: bool) -> np.ndarray:
        breaks_m = np.array([s.from_m for s in self.stretches[1:]])
        return breaks_m.searchsorted(np.asarray(route_m), "left" if is_end else "right")


def _fits(written: str, prefix: str) -> bool:
    """A bare K is how people shorten any prefix."""
    return written.upper() in ("", "K", prefix.upper()) or prefix == "K"
