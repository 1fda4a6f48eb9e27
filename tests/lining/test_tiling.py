from types import SimpleNamespace

import numpy as np
import pytest
from scipy.ndimage import find_objects, label

from detection.runtime.suppression import Detections
from detection.runtime.tiling import join, scan, tile_starts


class BrightPatches:
    """Stands in for a model: one box round each patch in a tile, whose value is its class plus one."""

    card = SimpleNamespace(tile_size=(32, 64))

    def predict(self, batch, score_threshold):
        return [self.patches(tile[..., 0]) for tile in batch]

    @staticmethod
    def patches(tile):
        places = find_objects(label(tile)[0])
        boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in places], float).reshape(-1, 4)
        return Detections(boxes, np.full(len(boxes), 0.9), np.array([tile[p].max() - 1 for p in places], int))


def found_in(width, *patches):
    picture = np.zeros((32, width, 3), np.uint8)
    for x0, y0, x1, y1, kind in patches:
        picture[y0:y1, x0:x1] = kind + 1
    found = join(scan(BrightPatches(), lambda start, stop: picture[:, start:stop], width, 16, 0.1))
    return sorted((*box, kind) for box, kind in zip(found.boxes.tolist(), found.labels.tolist(), strict=True))


@pytest.mark.parametrize("width", [1, 64, 65, 112, 1000])
def test_tiles_cover_the_picture_and_overlap(width):
    starts = tile_starts(width, 64, 16)
    assert (starts[0], starts[-1]) == (0, max(width - 64, 0))
    assert all(0 < step <= 48 for step in np.diff(starts))


@pytest.mark.parametrize("length", [2, 10, 40, 150])
def test_an_object_is_found_once_and_whole_wherever_the_seams_fall(length):
    for x0 in range(300 - length + 1):
        assert found_in(300, (x0, 5, x0 + length, 12, 1)) == [(x0, 5, x0 + length, 12, 1)]


def test_long_objects_stay_apart_across_seams_and_batches():
    patches = [(3, 2, 1900, 8, 0), (40, 15, 1000, 20, 2), (1004, 15, 1990, 20, 2)]
    assert found_in(2000, *patches) == patches


def test_a_picture_narrower_than_a_tile_gives_no_mirror_images():
    assert found_in(20, (4, 5, 12, 9, 0)) == [(4, 5, 12, 9, 0)]
    assert found_in(20) == []
