"""A small image of each defect."""

from PIL import ImageDraw

from gpr.report.bscans import cut_bscan, grey_image, jpeg, window_round
from gpr.survey.grading.defects import Defect

WIDTH, HEIGHT = 300, 120


def defect_thumbnail(defect: Defect, colour: str) -> bytes:
    """A JPEG in which chainage rises to the right, across files if the defect goes across them."""
    window, files = window_round(defect), list(dict.fromkeys(part.source for part in defect.parts))
    image = grey_image(cut_bscan(files, window, (WIDTH, HEIGHT))).convert("RGB")
    x0, x1 = (window.x([defect.start, defect.end]) * WIDTH).clip(0, WIDTH - 1)
    y0, y1 = (window.y(defect.times) * HEIGHT).clip(0, HEIGHT - 1)
    ImageDraw.Draw(image).rectangle((x0, y0, x1, y1), outline=colour, width=2)
    return jpeg(image)
