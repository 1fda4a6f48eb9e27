"""Judging many pictures on all cores, and keeping those that the report shows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from detection.errors import ImageError
from gpr.errors import reason
from gpr.parts.judging import NOT_JUDGED, PASS, REJECT, Inspector, PartVerdict
from gpr.parts.thumbnails import Shown, show

#: The page shows the first so many pictures of each verdict. The tables have them all.
MOST_SHOWN = {REJECT: 1000, NOT_JUDGED: 100, PASS: 100}
_PICTURES_PER_ROUND = 256


@dataclass(frozen=True)
class InspectedPart:
    judgement: PartVerdict
    shown: Shown | None = None


def judge_all(inspector: Inspector, paths: Sequence[Path], jobs: int) -> Iterator[InspectedPart]:
    """In order, and the same for any number of jobs."""
    counts = Counter[str]()

    def judge(path: Path) -> InspectedPart:
        try:
            pixels = inspector.read(path)
            judgement = inspector.judge(pixels)
        except ImageError as error:
            return InspectedPart(PartVerdict(problem=reason(str(error), path)))
        except MemoryError as error:
            return InspectedPart(PartVerdict(problem=reason(error, path)))
        has_room = counts[judgement.verdict] < MOST_SHOWN[judgement.verdict]
        return InspectedPart(judgement, show(pixels, judgement.found, inspector.wrap) if has_room else None)

    pool = ThreadPoolExecutor(jobs)  # Pillow and ONNX Runtime release the interpreter's lock
    try:
        for start in range(0, len(paths), _PICTURES_PER_ROUND):
            for part in pool.map(judge, paths[start : start + _PICTURES_PER_ROUND]):
                verdict = part.judgement.verdict
                counts[verdict] += 1
                yield part if counts[verdict] <= MOST_SHOWN[verdict] else InspectedPart(part.judgement)
    finally:
        pool.shutdown(cancel_futures=True)
