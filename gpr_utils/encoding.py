"""The text of a file that a person saved."""

import re
from contextlib import suppress

#: What Notepad and Excel save on Chinese and western Windows.
_ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
#: Letters, digits and all that can be part of a GB18030 character.
_WORD = re.compile(rb"[0-9@-~\x80-\xff]+")


def decode_text(data: bytes) -> str:
    """Text in UTF-8, UTF-16, GB18030 or Windows-1252. Raises `ValueError` for anything else.

    >>> decode_text("拱顶".encode("gbk"))
    '拱顶'
    """
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):  # UTF-8 proves itself, and the detector takes 0.15 s to load
            return data.decode("utf-8-sig")
    from chardet import detect

    # Each foreign word once: amid English keys, a few Chinese ones would be outvoted.
    words = b"".join(dict.fromkeys(word + b" " for word in _WORD.findall(data) if not word.isascii()))
    found = detect(
        data if b"\0" in data else words, include_encodings=_ENCODINGS, no_match_encoding="gb18030"
    )
    with suppress(UnicodeDecodeError):
        if found["encoding"]:
            return data.decode(found["encoding"])
    raise ValueError("it is not text; save it as UTF-8")
