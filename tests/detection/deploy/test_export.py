import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

from detection.deploy.export import Deployed, export_onnx
from detection.engine.loading import load_detector
from detection.engine.run import evaluate
from detection.errors import DetectionError
from detection.runtime import ModelFileError, Predictor


@pytest.fixture(scope="module")
def model_file(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "bars.onnx"
    export_onnx(*trained, path)
    return path


@pytest.mark.parametrize("size", [(64, 96), (32, 256), (160, 32)])
def test_predictor_finds_what_validation_finds(trained, model_file, size):
    from mmengine.dataset import pseudo_collate
    from shapes import Shapes

    batch = pseudo_collate([Shapes(3, 5, size)[i] for i in range(3)])
    with torch.no_grad():
        expected = load_detector(*trained)[0].test_step(batch)
    found = Predictor(model_file, threads=1).predict(
        torch.stack(batch["inputs"]).flip(1).permute(0, 2, 3, 1).numpy(),  # the pipeline's BGR as RGB
        0.001,
    )
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours.scores[0], theirs.pred_instances.scores[0], atol=0.01)
        assert np.abs(ours.boxes[0] - theirs.pred_instances.bboxes.numpy()).max(1).min() < 0.3


def test_the_file_is_whole_small_and_free_of_paths(trained, model_file):
    assert list(model_file.parent.iterdir()) == [model_file]
    onnx.checker.check_model(model_file)
    kernels = [t for t in onnx.load(model_file).graph.initializer if len(t.dims) == 4 and t.dims[0] > 1]
    assert {t.data_type for t in kernels} == {onnx.TensorProto.FLOAT16}
    content = model_file.read_bytes()
    for private in (str(Path(__file__).parents[3]), "site-packages", "stack_trace"):
        assert private.encode() not in content


def test_the_card_travels_with_the_model(model_file):
    predictor = Predictor(model_file, threads=1)
    card = predictor.card
    assert (card.classes, card.tile_size, card.preprocessing) == (
        ("bright", "dark"),
        (64, 96),
        {"background": 128},
    )
    blank = np.full((1, 64, 96, 3), 128, np.uint8)
    assert predictor.candidates(blank).shape == (1, 3 * (8 * 12 + 4 * 6 + 2 * 3), 7)
    assert len(predictor.predict(blank)[0]) == 0
    with pytest.raises(ValueError, match="multiples of 32"):
        predictor.predict(blank[:, :60])
    with pytest.raises(ValueError, match="uint8"):
        predictor.predict(blank / 255)


def test_missing_foreign_and_newer_files_get_one_line(model_file, tmp_path):
    model = onnx.load(model_file)
    card = json.loads(model.metadata_props[0].value)
    onnx.helper.set_model_props(model, {"model_card": json.dumps({**card, "format_version": 3})})
    onnx.save(model, tmp_path / "newer")
    onnx.helper.set_model_props(model, {})
    onnx.save(model, tmp_path / "foreign")
    (tmp_path / "text").write_text("no model")
    for name, cause in {
        "absent": "no such",
        "text": "not an ONNX",
        "foreign": "model card",
        "newer": "upgrade",
    }.items():
        with pytest.raises(ModelFileError, match=rf"^.*{name}.*{cause}.*$"):
            Predictor(tmp_path / name, threads=1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model_card__classes": ("dark", "bright")}, "learned"),
        ({"model_card__classes": ("bright",)}, "1 classes"),
        ({"model_card__tile_size": (60, 96)}, "multiples of 32"),
        ({"model_card__treshold": 0.5}, "treshold"),
    ],
)
def test_a_wrong_card_is_refused(trained, example, tmp_path, options, cause):
    with pytest.raises(DetectionError, match=cause):
        export_onnx(example(**options), trained[1], tmp_path / "m.onnx")


def test_exported_files_score_as_their_checkpoint_and_int8_leaves_the_decoding_alone(
    trained, model_file, tmp_path
):
    export_onnx(*trained, int8_file := tmp_path / "int8.onnx", int8=True)
    original, exported, quantised = (
        evaluate(trained[0], path)["box/mAP50"] for path in (trained[1], model_file, int8_file)
    )
    assert exported == pytest.approx(original, abs=0.005)
    assert quantised == pytest.approx(original, abs=0.05)
    kernels = [
        t.data_type for t in onnx.load(int8_file).graph.initializer if len(t.dims) == 4 and t.dims[0] > 1
    ]
    assert kernels.count(onnx.TensorProto.INT8) >= len(kernels) - 5
    noise = np.random.default_rng(0).integers(0, 256, (2, 96, 160, 3), np.uint8)
    assert (
        len(np.unique(Predictor(int8_file, 1).candidates(noise)[..., 4])) > 1000
    )  # far more than 8 bits hold


def test_with_mirrors_a_mirrored_image_gives_mirrored_boxes(model_file):
    predictor = Predictor(model_file, threads=1)
    predictor.card = replace(predictor.card, mirrors=("x", "y", "xy"))
    images = np.full((2, 64, 96, 3), 128, np.uint8)
    images[:, 10:22, 15:45] = 230
    plain, mirrored = (
        predictor.candidates(x)[:, : 8 * 12 * 3].reshape(2, 8, 12, 3, -1)
        for x in (images, images[:, :, ::-1])
    )
    assert plain[..., 4].std((1, 2)).max() > 1e-3
    np.testing.assert_allclose(mirrored[:, :, ::-1][..., [2, 0]], 96 - plain[..., [0, 2]], atol=1e-2)
    np.testing.assert_allclose(mirrored[:, :, ::-1][..., [1, 3, 4, 5]], plain[..., [1, 3, 4, 5]], atol=1e-2)


def test_only_doubtful_images_are_mirrored_and_their_logits_are_averaged(model_file):
    predictor, passes = Predictor(model_file, threads=1), []
    predictor.card = replace(predictor.card, mirrors=("x",), doubtful=(0.2, 0.7))

    def outputs(batch):
        passes.append(len(batch))
        candidates = np.tile(np.float32([0, 0, 32, 32, 0, 1, 0]), (len(batch), 63, 1))
        candidates[:, -1, 4] = [0.1, 0.5, 0.9] if len(batch) == 3 else 0.9
        return [candidates]

    predictor.outputs = outputs
    assert predictor.candidates(np.zeros((3, 32, 32, 3), np.uint8))[:, -1, 4] == pytest.approx(
        [0.1, 0.75, 0.9]
    )
    assert passes == [3, 1]


def test_a_grey_picture_needs_only_one_channel(trained):
    pictures = torch.randint(256, (2, 64, 96, 1), dtype=torch.uint8).expand(-1, -1, -1, 3)
    colour, grey = (
        Deployed(load_detector(*trained)[0], is_grey=is_grey)(pictures) for is_grey in (False, True)
    )
    assert torch.allclose(colour, grey, rtol=0.01, atol=0.05)


def test_a_second_look_averages_each_score_with_the_mirrored_tile_s(model_file):
    predictor, seen = Predictor(model_file, threads=1), []
    predictor.card = replace(predictor.card, second_look=True)
    nothing = [0, 0, 1, 1, 0.0, 1, 0]
    answers = [
        [[nothing] * 3, [[2, 4, 20, 12, 0.9, 1, 0], [40, 4, 50, 12, 0.8, 1, 0], [30, 20, 34, 28, 0.5, 1, 0]]],
        [[[44, 4, 62, 12, 0.3, 1, 0], [14, 4, 24, 12, 0.7, 1, 0], nothing]],
    ]
    predictor.outputs = lambda batch: seen.append(batch) or [np.array(answers[len(seen) - 1], np.float32)]
    batch = np.random.default_rng(0).integers(0, 256, (2, 32, 64, 3), np.uint8)
    empty, found = predictor.predict(batch, 0.4)
    np.testing.assert_array_equal(seen[1], batch[1:, :, ::-1])
    assert not len(empty) and found.boxes[:, 0].tolist() == [40, 2]
    assert found.scores == pytest.approx([0.75, 0.6])
