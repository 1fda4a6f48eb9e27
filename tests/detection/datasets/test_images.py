import numpy as np
import pytest
import torch
from PIL import Image
from scipy import ndimage

from detection.datasets import Drawing, Mixture, Pictures
from detection.engine import BoxMAP
from detection.errors import DetectionError
from detection.labels import LabelledPicture, LabelSet, Mark, write_dataset
from detection.runtime import Detections, ModelCard
from detection.runtime.framing import Framing
from detection.runtime.pictures import image_size, read_picture
from detection.runtime.whole import detect

BOX = (70, 20, 130, 44)


@pytest.fixture(scope="module")
def bars(tmp_path_factory):
    """Dim 200 x 100 pictures: nine with a bright common bar, one with a rare one, and six with none."""
    root, pictures = tmp_path_factory.mktemp("bars"), []
    for n, kind in enumerate(["common"] * 9 + ["rare"] + [None] * 6 + ["common"]):
        pixels = np.full((100, 200), 60, np.uint8)
        pixels[20:44, 70:130] = 250 if kind else 60
        Image.fromarray(pixels).save(path := root / f"{n}.png")
        marks = (Mark(kind, BOX, [[70, 20, 130, 20, 130, 44, 70, 44]] if n % 2 else None),) if kind else ()
        pictures.append(LabelledPicture(path, path.name, 200, 100, marks, split="train" if n < 16 else "val"))
    write_dataset(LabelSet(("common", "rare"), tuple(pictures)), root / "set")
    return str(root / "set")


def bright_boxes(pixels):
    patches = ndimage.find_objects(ndimage.label(pixels[..., 0] > 170)[0])
    return np.array([[x.start, y.start, x.stop, y.stop] for y, x in patches], float).reshape(-1, 4)


def pixels_of(item):
    return item["inputs"].permute(1, 2, 0).numpy()


class BrightFinder:
    """A perfect model, so that only the framing is tested."""

    def __init__(self, **framing):
        self.card = ModelCard(("common", "rare"), (64, 64), 0.5, "", framing=Framing(**framing))

    def predict(self, batch, threshold):
        return [Detections(b, np.ones(len(b)), np.zeros(len(b), int)) for b in map(bright_boxes, batch)]


@pytest.mark.parametrize(("levels", "expected"), [([0, 257 * 200], 200), ([0, 4095], 255), ([0, 90], 90)])
def test_deep_pictures_keep_their_exposure(tmp_path, levels, expected):
    Image.fromarray(np.array([levels], np.uint16)).save(tmp_path / "a.png")
    assert read_picture(tmp_path / "a.png").tolist() == [[[0] * 3, [expected] * 3]]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_a_turned_photograph_is_upright(tmp_path, suffix):
    tags = Image.Exif()
    tags[274] = 6
    Image.new("RGB", (30, 20)).save(path := tmp_path / f"a.{suffix}", exif=tags)
    assert (read_picture(path).shape, image_size(path)) == ((30, 20, 3), (20, 30))


@pytest.mark.parametrize(
    "framing", [{"mode": "fit"}, {"mode": "stretch"}, {"mode": "tiles"}, {"mode": "tiles", "scale": 2.0}]
)
def test_validation_and_the_deployed_model_see_the_same_tiles_and_find_one_box(bars, framing):
    data, finder = Pictures(bars, "val", (64, 64), framing), BrightFinder(**framing)
    picture = read_picture(data.pictures[0].path)
    items = [data[i] for i in range(len(data))]
    deployed = ModelCard.from_json(finder.card.to_json()).framing.frames(picture, (64, 64))
    np.testing.assert_array_equal([pixels_of(item) for item in items], [frame.pixels for frame in deployed])
    np.testing.assert_allclose(detect(finder, picture).boxes, [BOX], atol=3.2)

    metric = BoxMAP()
    metric.dataset_meta = data.metainfo
    for item in items:
        sample = item["data_samples"].to_dict()
        boxes = bright_boxes(pixels_of(item)) / np.tile(sample["scale_factor"], 2)
        found = {"bboxes": boxes, "labels": np.zeros(len(boxes), int), "scores": np.ones(len(boxes))}
        metric.process(None, [{**sample, "pred_instances": found}])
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
        {"flip_x": 0.5, "flip_y": 0.5, "scale": 0.5, "aspect": 0.3, "shift": 0.2},
        {"mosaic": 1.0},
        {"cutmix": 1.0},
        {"paste": 1.0, "flip_x": 0.5, "scale": 0.3},
        {"cutout": 1.0, "noise": 4.0, "blur": 0.6, "brightness": 0.1, "contrast": 0.1, "colour": 0.05},
    ],
)
@pytest.mark.parametrize("mode", ["fit", "tiles"])
def test_boxes_follow_their_objects_through_augmentation(bars, augment, mode):
    torch.manual_seed(0)
    data, boxed, bright = Pictures(bars, "train", (96, 128), {"mode": mode}, augment), 0, 0
    for index in range(48):
        item = data[index % len(data)]
        is_bright, in_box = pixels_of(item)[..., 0] > 170, np.zeros((96, 128), bool)
        for x0, y0, x1, y1 in item["data_samples"].gt_instances.bboxes.round().int().tolist():
            in_box[y0:y1, x0:x1] = True
            if min(x1 - x0, y1 - y0) > 6:
                assert is_bright[y0:y1, x0:x1].mean() > (0.4 if {"cutout", "cutmix"} & {*augment} else 0.8)
        boxed, bright = boxed + (is_bright & in_box).sum(), bright + is_bright.sum()
    assert boxed > 0.9 * bright > 5000  # the rest are slivers at edges


def test_with_no_augmentation_training_sees_what_validation_sees(bars):
    trained, validated = (Pictures(bars, "val", (64, 64), training=flag)[0] for flag in (True, False))
    assert torch.equal(trained["inputs"], validated["inputs"])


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
    data = Pictures(bars, "train", (64, 64), **options)
    labels = torch.cat([data[i % 16]["data_samples"].gt_instances.labels for i in range(320)])
    assert (labels.bincount() / 320).tolist() == pytest.approx(shares, rel=0.15)


def test_a_rare_class_is_pasted_as_often_as_a_common_one(bars):
    torch.manual_seed(0)
    data = Pictures(bars, "train", (64, 64), augment={"paste": 1.0}, balance=0)
    labels = torch.cat([data[i % 16]["data_samples"].gt_instances.labels for i in range(320)])
    common, rare = labels.bincount() - 20 * torch.tensor([9, 1])
    assert rare > 100 and common / rare == pytest.approx(1, abs=0.2)


def test_an_application_draws_its_own_pixels(bars):
    class Cropped(Pictures):
        def draw(self, path):
            return Drawing(read_picture(path)[10:74, 60:188:2], origin=(60, 10), zoom=(0.5, 1))

    item = Cropped(bars, "val", (64, 64))[0]
    assert item["data_samples"].gt_instances.bboxes.tolist() == bright_boxes(pixels_of(item)).tolist()


def test_a_mixture_keeps_its_shares_and_covers_each_part():
    import shapes  # noqa: F401

    parts = [{"type": "Shapes", "length": length, "seed": 0, "size": (32, 32)} for length in (5, 900)]
    mixture = Mixture([*parts, {"type": "never built"}], shares=[3, 1, 0])
    for index in range(0, len(mixture), 5):
        mixture[index]
    small, large = (dataset.served for dataset in mixture.datasets)
    assert (np.bincount(small).tolist(), len(large)) == ([30] * 5, 50)
    assert np.histogram(large, 5, (0, 900))[0].tolist() == [10] * 5
    assert len(Mixture(parts)) == 905


def test_mistakes_are_named(bars):
    with pytest.raises(DetectionError, match="no pictures in the split 'test'"):
        Pictures(bars, "test", (64, 64))
    with pytest.raises(DetectionError, match=r"augment\.mosaic"):
        Pictures(bars, "train", (64, 64), augment={"mosaic": 50})
    part = {"type": "Pictures", "folder": bars, "split": "val", "tile_size": (64, 64)}
    with pytest.raises(DetectionError, match="same classes"):
        Mixture([part, {**part, "drop": ["rare"]}])


def test_the_card_records_the_framing_that_was_validated(bars, example, build):
    from detection.deploy.export import _make_card

    config, head = example(), build().bbox_head
    config.val_dataloader.dataset = {"type": "Pictures", "tile_size": (64, 96), "framing": {"mode": "tiles"}}
    assert _make_card(config, head, ()).framing == Framing("tiles")
    config.model_card.tile_size = (64, 64)
    with pytest.raises(DetectionError, match="validation's"):
        _make_card(config, head, ())


def test_flaws_are_painted_on_negatives_as_the_class_that_they_are_paired_with(bars):
    options = dict(negative_share=1, augment=dict(paint=1), flaws=[("RARE", "pit"), ("absent", "chip")])
    data = Pictures(bars, "train", (64, 64), dict(mode="stretch"), **options)
    labels = torch.cat([data[n]["data_samples"].gt_instances.labels for n in range(len(data))])
    assert len(labels) > 5 and set(labels.tolist()) == {1}
    with pytest.raises(DetectionError, match="pit, crack"):
        Pictures(bars, "train", (64, 64), flaws=[("rare", "dent")])
