"""Any format of fixed-size records, read by a layout file that its owner writes."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.limits import check_channels
from gpr.io.records import Records, read_at
from gpr.io.stamp import check_version
from gpr.io.user_text import read_toml, suggestion
from gpr.radargram import Header

VERSION = 1
_TYPES = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64")
_ORDERS = {"little": "<", "big": ">"}
_COUNTS = ("header_bytes", "trace_header_bytes", "trace_trailer_bytes", "samples", "channels")
_MEASURES = ("time_window_ns", "dt_ns", "dx_m", "antenna_mhz", "antenna_offset_m", "permittivity")
_KEYS = ("format_version", "suffix", "sample_type", "byte_order", *_COUNTS, *_MEASURES)


@dataclass(frozen=True)
class Layout:
    """A layout file's settings. A number is given outright, or as its place in the file's header."""

    name: str
    settings: dict[str, Any]

    @classmethod
    def load(cls, path: Path) -> "Layout":
        try:
            settings = read_toml(path)
        except InputError as error:
            raise InputError(f"the layout {path.name}: {error}") from None
        layout = cls(path.name, {key.lower(): value for key, value in settings.items()})
        layout._check()
        return layout

    def _check(self) -> None:
        for key in self.settings.keys() - set(_KEYS):
            raise InputError(f"the layout {self.name} has an unknown key {key!r}; {suggestion(key, _KEYS)}")
        check_version(self._plain("format_version", self.settings.get("format_version", VERSION)), VERSION)
        for key in ("samples", "sample_type"):
            if key not in self.settings:
                raise InputError(f"the layout {self.name} must give {key}")
        if "dt_ns" in self.settings and "time_window_ns" in self.settings:
            raise InputError(f"the layout {self.name} must give dt_ns or time_window_ns, not both")
        self._dtype("sample_type", self.settings["sample_type"])

    def covers(self, path: Path) -> bool:
        suffix = str(self.settings.get("suffix", "")).lower().lstrip("*.")
        return not suffix or path.name.lower().endswith(f".{suffix}")

    def channels(self, path: Path) -> int:
        return check_channels(max(self._count(path, "channels"), 1))

    def read(self, path: Path, channel: int) -> FileLine:
        records = Records(
            path=path,
            offset=self._count(path, "header_bytes"),
            header_bytes=self._count(path, "trace_header_bytes"),
            trailer_bytes=self._count(path, "trace_trailer_bytes"),
            samples=self._count(path, "samples"),
            sample_type=self._dtype("sample_type", self.settings["sample_type"]).str,
            channels=self.channels(path),
            channel=channel,
        )
        stated: dict[str, Any] = {key: self._number(path, key) for key in _MEASURES if key in self.settings}
        if "time_window_ns" in stated:
            stated["dt_ns"] = stated.pop("time_window_ns") / records.samples
        return FileLine(path, Header(**stated), records.shape(), records.fetch, {"layout": self.name})

    def _wrong(self, key: str, value: object, rule: str) -> InputError:
        return InputError(f"{key} in the layout {self.name} is {str(value)[:40]!r}, but must be {rule}")

    def _dtype(self, key: str, name: object) -> np.dtype:
        order = str(self.settings.get("byte_order", "little")).lower().removesuffix("-endian")
        if order not in _ORDERS:
            raise self._wrong("byte_order", order, "little or big")
        if str(name).lower() not in _TYPES:
            raise self._wrong(key, name, "one of " + ", ".join(_TYPES))
        return np.dtype(_ORDERS[order] + np.dtype(str(name).lower()).str[1:])

    def _plain(self, key: str, value: Any) -> float:
        if type(value) not in (int, float) or not 0 <= value < 1e15:
            raise self._wrong(key, value, "a number, 0 or more, with no quotes")
        return float(value)

    def _number(self, path: Path, key: str) -> float:
        value = self.settings.get(key, 0)
        if not isinstance(value, dict):
            return self._plain(key, value)
        if not {"at", "type"} <= value.keys() <= {"at", "type", "scale"}:
            raise self._wrong(key, value, 'a number, or like { at = 4, type = "uint16", scale = 1 }')
        dtype = self._dtype(f"{key}.type", value["type"])
        stored = read_at(path, int(self._plain(f"{key}.at", value["at"])), dtype.itemsize)
        if len(stored) < dtype.itemsize:
            raise InputError(f"the file ends before byte {value['at']}, where the layout finds {key}")
        return np.frombuffer(stored, dtype)[0].item() * self._plain(f"{key}.scale", value.get("scale", 1))

    def _count(self, path: Path, key: str) -> int:
        value = self._number(path, key)
        if not math.isfinite(value) or value < 0 or value % 1:
            raise self._wrong(key, value, "a whole number, 0 or more")
        return int(value)
