"""The frequency that an antenna's name stands for."""

import re

#: 5013 occurs in headers, and is taken as the 5103 with two digits exchanged.
_GSSI_MODELS_MHZ = {
    "3207": 100, "5106": 200, "50200": 200, "50270": 270, "50300": 300, "5103": 400, "5013": 400,
    "50400": 400, "3102": 500, "50800": 800, "3101": 900, "51600": 1600, "SS MINI": 1600, "62000": 2000,
    "4105": 2000, "42000": 2000, "62300": 2300, "52600": 2600,
}  # fmt: skip
_WITH_UNIT = re.compile(r"(?<![\d.,])(\d{1,5}(?:[.,]\d{1,5})?)[ _]?([MG])HZ")
_DUAL = re.compile(r"(\d{2,4})/(\d{2,4})")
_LEADING = re.compile(r"(?:GX|HDR|HS)?[ _]?([1-9]\d{0,2}[05])(?![\d.])")


def antenna_mhz(name: str, channel: int | None = None) -> float | None:
    """Read `400MHz`, `2.6GHZ`, `500_shielded` or a GSSI model; `None` for any other name.

    A dual antenna's `300/800D` says nothing unless the file still has its two channels.
    """
    name = name.strip().upper()
    if dual := _DUAL.match(name):
        return float(dual[channel + 1]) if channel is not None and channel < 2 else None
    if stated := _WITH_UNIT.search(name):
        return float(stated[1].replace(",", ".")) * (1000 if stated[2] == "G" else 1) or None
    for model, mhz in _GSSI_MODELS_MHZ.items():
        if re.search(rf"(?<![\d#]){model}(?!\d)", name):
            return float(mhz)
    # Nominal frequencies are round and below 3 GHz. Other leading numbers are models that we do not know.
    leading = _LEADING.match(name)
    return float(leading[1]) if leading and 15 <= int(leading[1]) <= 3000 else None
