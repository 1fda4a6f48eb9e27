"""The colours of classes' boxes."""

_COLOURS = ("#ffd60a", "#4cc9f0", "#ff7096", "#80ed99", "#ff9f1c", "#c8a2ff", "#ffffff", "#00f5d4")


def class_colour(label: int) -> str:
    return _COLOURS[label % len(_COLOURS)]
