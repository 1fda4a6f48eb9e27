import re

import numpy as np
import pytest
import torch
from PIL import Image
from scipy import ndimage

from detection.datasets import Mixture, Pictures
from detection.datasets.transforms import Drawing, FrameImage
from detection.engine import BoxMAP
from detection.errors import DetectionError
from detection.models.tiled import predict_tiled
from detection.runtime import Detections, ModelCard
from detection.runtime.framing import Framing
from detection.runtime.pictures import image_header, read_picture
from detection.runtime.whole import detect

BOX = (70, 20, 130, 44)


def pictures(folder, split, size, framing=(), steps=(), **options):
    loading = [
        dict(type="LoadImageFromFile"),
        dict(type="LoadAnnotations"),
        dict(framing, type="FrameImage", tile_size=size),
    ]
    return Pictures(folder, split, [*loading, *steps, dict(type="PackDetInputs")], **options)


def bright_boxes(pixels):
    patches = ndimage.find_objects(ndimage.label(pixels[..., 0] > 170)[0])
    return np.array([[x.start, y.start, x.stop, y.stop] for y, x in patches], float).reshape(-1, 4)


def pixels_of(item):
    return item["inputs"].permute(1, 2, 0).numpy()


class BrightFinder:
    """A perfect model, so that only the framing is tested."""

    def __init__(self, **framing):
        self.card = ModelCard(("common", "rare"), (64, 64), 0.5, "", framing=Framing(**framing))

    def predict(self, batch, threshold=None):
        return [Detections(b, np.ones(len(b)), np.zeros(len(b), int)) for b in map(bright_boxes, batch)]


@pytest.mark.parametrize(("levels", "expected"), [([0, 257 * 200], 200), ([0, 4095], 255), ([0, 90], 90)])
def test_deep_pictures_keep_their_exposure(tmp_path, levels, expected):
    Image.fromarray(np.array([levels], np.uint16)).save(tmp_path / "a.png")
    assert read_picture(tmp_path / "a.png").tolist() == [[[0] * 3, [expected] * 3]]


def test_twelve_bits_of_colour_keep_their_exposure(tmp_path):
    from imagecodecs import png_encode

    (tmp_path / "a.png").write_bytes(png_encode(np.array([[[4095, 2048, 0]]], np.uint16)))
    assert read_picture(tmp_path / "a.png").tolist() == [[[255, 128, 0]]]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_a_turned_photograph_is_upright(tmp_path, suffix):
    tags = Image.Exif()
    tags[274] = 6
    Image.new("RGB", (30, 20)).save(path := tmp_path / f"a.{suffix}", exif=tags)
    assert (read_picture(path).shape, image_header(path)) == ((30, 20, 3), (20, 30, 6))


@pytest.mark.parametrize(
    "framing", [{"mode": "fit"}, {"mode": "stretch"}, {"mode": "tiles"}, {"mode": "tiles", "scale": 2.0}]
)
def test_validation_and_the_deployed_model_see_the_same_tiles_and_find_one_box(bars, framing):
    data, finder, seen = pictures(bars, "val", (64, 64), framing), BrightFinder(**framing), []
    picture, (item,) = read_picture(data.get_data_info(0)["img_path"]), [data[n] for n in range(len(data))]
    sample = item["data_samples"]
    predict_tiled(lambda tiles: seen.extend(tiles) or finder.predict(tiles), [pixels_of(item)], [sample])
    deployed = ModelCard.from_json(finder.card.to_json()).framing.frames(picture, (64, 64))
    np.testing.assert_array_equal(seen, [frame.pixels for frame in deployed])
    np.testing.assert_allclose(detect(finder, picture).boxes, [BOX], atol=3.2)

    metric = BoxMAP()
    metric.dataset_meta = data.metainfo
    metric.process(None, [sample.to_dict()])
    assert metric.compute_metrics(metric.results)["mAP50"] == pytest.approx(1)


@pytest.mark.parametrize("wrap", ["x", "y"])
def test_a_crack_across_a_cylinders_seam_is_one_finding(wrap):
    picture = np.zeros((64, 300, 3), np.uint8)
    picture[10:20, :50], picture[10:20, 290:], picture[40:50, 5:15], picture[40:50, 140:160] = (
        255,
        255,
        255,
        255,
    )
    order = [0, 1, 2, 3] if wrap == "x" else [1, 0, 3, 2]
    found = detect(BrightFinder(mode="tiles"), picture if wrap == "x" else picture.swapaxes(0, 1), wrap=wrap)
    assert sorted(found.boxes[:, order].tolist()) == [[5, 40, 15, 50], [140, 40, 160, 50], [290, 10, 350, 20]]


@pytest.mark.parametrize(
    "augment",
    [
        [dict(type="RandomTile", flip_x=0.5, flip_y=0.5, scale=0.5, aspect=0.3, shift=0.2)],
        [dict(type="RandomTile", mosaic=1.0)],
        [dict(type="RandomTile", cutmix=1.0)],
        [dict(type="RandomTile", flip_x=0.5, scale=0.3), dict(type="PasteObjects", prob=1)],
        [
            dict(type="RandomFlip", prob=0.5),
            dict(type="RandomTile"),
            dict(type="RandomErasing", n_patches=1, ratio=0.1),
            dict(type="RandomExposure", noise=4.0, blur=0.6, brightness=0.1, contrast=0.1, colour=0.05),
        ],
    ],
)
@pytest.mark.parametrize("mode", ["fit", "tiles"])
def test_boxes_follow_their_objects_through_augmentation(bars, augment, mode):
    torch.manual_seed(0)
    data, boxed, bright = pictures(bars, "train", (96, 128), {"mode": mode}, augment), 0, 0
    for index in range(48):
        item = data[index % len(data)]
        is_bright, in_box = pixels_of(item)[..., 0] > 170, np.zeros((96, 128), bool)
        for x0, y0, x1, y1 in item["data_samples"].gt_instances.bboxes.tensor.round().int().tolist():
            in_box[y0:y1, x0:x1] = True
            if min(x1 - x0, y1 - y0) > 6:
                assert is_bright[y0:y1, x0:x1].mean() > (
                    0.4 if re.search("Erasing|cutmix", str(augment)) else 0.8
                )
        boxed, bright = boxed + (is_bright & in_box).sum(), bright + is_bright.sum()
    assert boxed > 0.9 * bright > 5000  # the rest are slivers at edges


def test_with_no_augmentation_training_sees_what_validation_sees(bars):
    trained, validated = (
        pictures(bars, "val", (64, 64), steps=s)[0] for s in ([dict(type="RandomTile")], [])
    )
    (tile,) = Framing().tiles(pixels_of(validated), (1, 1), (64, 64))
    np.testing.assert_array_equal(pixels_of(trained), tile.pixels)


@pytest.mark.parametrize(
    ("options", "shares"),
    [
        ({"balance": 0}, [9 / 16, 1 / 16]),
        ({"balance": 1}, [1 / 3, 1 / 3]),
        ({"balance": 0.5, "negative_share": 0.2}, [0.6, 0.2]),
    ],
)
def test_classes_are_balanced(bars, options, shares):
    torch.manual_seed(0)
    data = pictures(bars, "train", (64, 64), **options)
    labels = torch.cat([data[i]["data_samples"].gt_instances.labels for i in range(len(data))])
    assert (labels.bincount() / len(data)).tolist() == pytest.approx(shares, rel=0.05)


def test_a_rare_class_is_pasted_as_often_as_a_common_one(bars):
    torch.manual_seed(0)
    data = pictures(bars, "train", (64, 64), steps=[dict(type="PasteObjects", prob=1)])
    labels = torch.cat([data[i % 16]["data_samples"].gt_instances.labels for i in range(320)])
    common, rare = labels.bincount() - 20 * torch.tensor([9, 1])
    assert rare > 100 and common / rare == pytest.approx(1, abs=0.2)


def test_an_application_draws_its_own_pixels(bars):
    class Cropped(FrameImage):
        def draw(self, results):
            return Drawing(results["img"][10:74, 60:188:2], origin=(60, 10), zoom=(0.5, 1))

    steps = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations"), Cropped((64, 64))]
    item = Pictures(bars, "val", [*steps, dict(type="PackDetInputs")])[0]
    sample = item["data_samples"]
    assert sample.gt_instances.bboxes.tensor.tolist() == bright_boxes(pixels_of(item)).tolist()
    predict_tiled(BrightFinder().predict, [pixels_of(item)], [sample])
    assert sample.pred_instances.bboxes.tolist() == [list(BOX)]


def test_a_mixture_keeps_its_shares_covers_each_part_and_runs_its_pipeline():
    import shapes  # noqa: F401

    parts = [{"type": "Shapes", "length": length, "seed": 0, "size": (32, 32)} for length in (5, 20)]
    mixture = Mixture([*parts, {"type": "never built"}], shares=[3, 1, 0], pipeline=[len])
    assert {mixture[index] for index in range(len(mixture))} == {2}
    small, large = (np.bincount(dataset.served).tolist() for dataset in mixture.datasets)
    assert (small, large) == ([48] * 5, [4] * 20)
    assert len(Mixture(parts)) == 25


def test_mistakes_are_named(bars):
    with pytest.raises(DetectionError, match="no images in the split 'test'"):
        pictures(bars, "test", (64, 64))
    with pytest.raises(DetectionError, match="RandomTile's mosaic"):
        pictures(bars, "train", (64, 64), steps=[dict(type="RandomTile", mosaic=50)])
    with pytest.raises(DetectionError, match="overlap have no effect"):
        pictures(bars, "train", (64, 64), {"overlap": 0.5})
    part = {"type": "Pictures", "folder": bars, "split": "val", "pipeline": []}
    with pytest.raises(DetectionError, match="same classes"):
        Mixture([part, {**part, "drop": ["rare"]}])
    with pytest.raises(KeyError, match="NoSuchTransform"):
        pictures(bars, "train", (64, 64), steps=[dict(type="NoSuchTransform")])
    with pytest.raises(KeyError, match="NoSuchTransform"):
        Mixture([part], pipeline=[dict(type="NoSuchTransform")])


def test_a_step_that_paints_in_place_leaves_the_cache_alone(bars):
    data = pictures(bars, "val", (64, 64), steps=[dict(type="PaintStains", prob=1)])
    stained = [pixels_of(data[0]) for _ in range(3)]
    plain = pixels_of(pictures(bars, "val", (64, 64))[0])
    assert not np.array_equal(stained, [plain] * 3)
    np.testing.assert_array_equal(data.supply.results(0)["img"], plain)


def test_the_card_records_the_framing_that_was_validated(example, build):
    from detection.deploy.card import make_card

    config, head = example(), build().bbox_head
    config.val_dataloader.dataset.pipeline = [{"type": "FrameImage", "tile_size": (64, 96), "mode": "tiles"}]
    assert make_card(config, head, ()).framing == Framing("tiles")
    config.model_card.tile_size = (64, 64)
    with pytest.raises(DetectionError, match="validation's"):
        make_card(config, head, ())


def test_flaws_are_painted_on_negatives_as_the_class_that_they_are_paired_with(bars):
    paint = dict(type="PaintFlaws", prob=1, flaws=[("RARE", "pit"), ("absent", "chip")])
    data = pictures(bars, "train", (64, 64), dict(mode="stretch"), [paint], negative_share=1)
    labels = torch.cat([data[n % len(data)]["data_samples"].gt_instances.labels for n in range(16)])
    assert len(labels) > 5 and set(labels.tolist()) == {1}
    with pytest.raises(DetectionError, match="pit, crack"):
        pictures(bars, "train", (64, 64), steps=[dict(paint, flaws=[("rare", "dent")])])
