"""The text of a file that a person saved."""

#: What Notepad and Excel save on Chinese and western Windows.
_ENCODINGS = ["utf_8", "utf_16", "gb2312", "gb18030", "cp1252"]
#: Text in another encoding hardly ever passes as one of these.
_STRICT = ("utf_8", "gb2312")


def decode_text(data: bytes) -> str:
    from charset_normalizer import from_bytes  # late: most commands read no such file

    if not (readings := from_bytes(data, cp_isolation=_ENCODINGS, threshold=1)):
        raise ValueError("it is not text; save it as UTF-8")
    # They come best first, but by that measure a few Chinese words can lose to gibberish.
    return str(min(readings, key=lambda one: [name not in one.could_be_from_charset for name in _STRICT]))
