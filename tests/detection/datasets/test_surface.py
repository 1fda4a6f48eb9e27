import numpy as np
import pytest

from detection.datasets.transforms.copy_paste import cut_out, paste
from detection.datasets.transforms.geometric import BoxedImage
from detection.datasets.transforms.surface import FLAWS, blend, paint_flaw, paint_stains
from detection.runtime.framing import Framing


def surface(rng, shape=(128, 160), level=128):
    marks = np.clip(level + 5 * rng.standard_normal(shape[1]), 0, 255).astype(np.uint8)
    return BoxedImage(np.broadcast_to(marks[:, None], (*shape, 3)).copy(), np.zeros((0, 4)), np.zeros(0, int))


@pytest.mark.parametrize("kind", FLAWS)
@pytest.mark.parametrize("shape", [(128, 160), (32, 32), (64, 640)])
def test_a_flaw_shows_inside_its_box_and_only_there(kind, shape):
    rng, painted = np.random.default_rng(0), 0
    for _ in range(40):
        scene = surface(rng, shape)
        before = scene.pixels.astype(int)
        paint_flaw(scene, kind, 3, rng)
        change = np.abs(scene.pixels - before)
        assert not np.ptp(scene.pixels, axis=2).any()
        if len(scene.boxes):
            painted += 1
            x0, y0, x1, y1 = np.round(scene.boxes[0]).astype(int)
            inside = change[y0:y1, x0:x1].sum()
            assert scene.labels.tolist() == [3] and inside > 0.7 * change.sum() > 0
        else:
            assert not change.any()
    assert painted >= 36


def test_nothing_is_painted_in_the_dark_or_over_an_object():
    rng = np.random.default_rng(0)
    dark, taken = surface(rng, level=15), surface(rng)
    taken.add(np.array([0, 0, 160, 128]), 0)
    for kind in FLAWS:
        paint_flaw(dark, kind, 1, rng)
        paint_flaw(taken, kind, 1, rng)
    assert (len(dark.boxes), len(taken.boxes)) == (0, 1)


def test_stains_and_blending_keep_the_exposure():
    rng = np.random.default_rng(0)
    for _ in range(50):
        before = surface(rng).pixels
        pixels = blend(before, surface(rng, level=40).pixels, rng)
        paint_stains(pixels, rng)
        assert (pixels != before).any() and np.median(pixels) == pytest.approx(128, abs=20)


@pytest.mark.parametrize(("flip", "edge"), [(1, 0), (-1, 128)])
def test_a_chip_from_an_edge_is_pasted_on_an_edge(flip, edge):
    rng = np.random.default_rng(0)
    cutting = cut_out(surface(rng).pixels, np.array([60.0, 0, 80, 12]), 0)
    paste(scene := surface(rng), cutting, np.array([1, flip]), np.array([0, 0, 160, 128]), rng)
    assert edge in scene.boxes[0, 1::2]


def test_levelling_takes_out_the_exposure_and_the_tint():
    grey = np.random.default_rng(0).integers(60, 120, (40, 50, 1))
    framing = Framing("stretch", levelled=True)
    dim, bright = (
        framing.resize((grey * gains).round().astype(np.uint8), (32, 32))[0].astype(int)
        for gains in ([0.7, 0.7, 0.7], [2, 1.8, 1.3])
    )
    assert np.abs(dim - bright).max() <= 2 and np.median(dim) == pytest.approx(128, abs=2)
