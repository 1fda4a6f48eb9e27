"""Judging many images on all cores or on a cluster, and keeping those that the report shows."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from detection.errors import ImageError
from gpr.cluster import cluster_executor
from gpr.errors import reason
from gpr.parts.judging import NOT_JUDGED, PASS, REJECT, Inspector, PartVerdict
from gpr.parts.thumbnails import Thumbnails, thumbnails

#: The page shows the first so many images of each verdict. The tables have them all.
MOST_SHOWN = {REJECT: 1000, NOT_JUDGED: 100, PASS: 100}
_IMAGES_PER_TASK, _CLUSTER_TASKS = 16, 128


@dataclass(frozen=True)
class InspectedPart:
    judgement: PartVerdict
    shown: Thumbnails | None = None


def judge_all(
    inspector: Inspector,
    paths: Sequence[Path],
    jobs: int,
    cluster: str | None = None,
    tell: Callable[[str], None] = print,
) -> Generator[InspectedPart, None, None]:
    """In order, and the same for any number of `jobs` and at the address of a Dask `cluster`.

    Example: ``[part.judgement.verdict for part in judge_all(Inspector.load(), paths, jobs=4)]``
    """
    if cluster:
        with cluster_executor(cluster, tell) as executor:
            yield from _in_order(executor, inspector, [path.absolute() for path in paths], _CLUSTER_TASKS)
        return
    pool = ThreadPoolExecutor(jobs)  # Pillow and ONNX Runtime release the interpreter's lock
    try:
        yield from _in_order(pool, inspector, paths, 2 * jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def _in_order(
    pool: Executor, inspector: Inspector, paths: Sequence[Path], most_tasks: int
) -> Iterator[InspectedPart]:
    counts, running = Counter[str](), deque[Future[list[InspectedPart]]]()
    size = min(_IMAGES_PER_TASK, len(paths) // (4 * most_tasks) + 1)  # a few large images need every core too
    for start in range(0, len(paths), size):
        with_room = [verdict for verdict, most in MOST_SHOWN.items() if counts[verdict] < most]
        running.append(pool.submit(_judge_files, inspector, paths[start : start + size], with_room))
        while len(running) >= (most_tasks if start + size < len(paths) else 1):
            for part in running.popleft().result():
                counts[verdict := part.judgement.verdict] += 1
                yield part if counts[verdict] <= MOST_SHOWN[verdict] else InspectedPart(part.judgement)


def _judge_files(inspector: Inspector, paths: Sequence[Path], shown: Collection[str]) -> list[InspectedPart]:
    parts = []
    for path in paths:
        try:
            judgement = inspector.judge(pixels := inspector.read(path))
        except (ImageError, MemoryError) as error:
            parts.append(
                InspectedPart(
                    PartVerdict(problem=reason(str(error) if isinstance(error, ImageError) else error, path))
                )
            )
        else:
            drawn = (
                thumbnails(pixels, judgement.found, inspector.wrap) if judgement.verdict in shown else None
            )
            parts.append(InspectedPart(judgement, drawn))
    return parts
