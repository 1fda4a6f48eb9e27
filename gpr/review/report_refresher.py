"""Rewrites the draft report whenever the reviewer pauses."""

import threading
import time
from typing import Self

from gpr.errors import InputError, reason
from gpr.review.folder import OutputFolder

#: A pause is this long, or this many times what writing takes, since that slows the page meanwhile.
_PAUSE_S, _PAUSE_WRITINGS = 1.5, 10
_TRACES_A_SECOND = 500_000
_LOOK_S = 0.5


class ReportRefresher:
    def __init__(self, folder: OutputFolder) -> None:
        self._folder, self._lock, self._stopping = folder, threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        traces = sum(file.shape[1] for file in folder.now().results.files.values())
        self._writing_s = traces / _TRACES_A_SECOND
        #: Why the last attempt failed, such as a workbook that Excel holds open.
        self.problem = ""

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        self.write()

    def write(self) -> bool:
        """Whether the report is now up to date."""
        folder = self._folder
        with self._lock:
            try:
                if not folder.is_written(folder.now()):
                    began = time.monotonic()
                    with folder.store.locked(in_background=True):
                        folder.write_report()
                    self._writing_s = time.monotonic() - began
                self.problem = ""
            except (InputError, OSError) as error:
                target = getattr(error, "filename2", None)
                self.problem = f"{target}: {error.args[1]}" if target else reason(error, folder.out)
        return not self.problem

    def _watch(self) -> None:
        name, since = "", 0.0
        while not self._stopping.wait(_LOOK_S):
            try:
                now = self._folder.now().name
            except (InputError, OSError):  # the page's own requests tell of it
                continue
            if now != name:
                name, since = now, time.monotonic()
            elif time.monotonic() - since > max(_PAUSE_S, _PAUSE_WRITINGS * self._writing_s):
                self.write()
                since = time.monotonic()
