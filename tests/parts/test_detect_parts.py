import csv
import re
import shutil
from collections import Counter

import numpy as np
import onnx
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageFilter

from detection.deploy.familiar_images import learn_familiarity
from detection.labels import LabelledPicture, read_labels
from detection.runtime import ModelCard
from detection.runtime.framing import Framing
from gpr.cli import main
from gpr.models import MODELS_DIR
from gpr.parts import batch
from gpr.parts.judging import Inspector

HOLE = (200, 120, 212, 132)


def part(hole=None, seed=0, grain=1.0):
    """A ground surface, 360 x 300, with a dark hole if it is wanted."""
    rng = np.random.default_rng(seed)
    shading = 1 - 0.3 * np.linspace(-1, 1, 360) ** 2
    levels = 110 * shading + grain * (3 * rng.standard_normal(360) + 1.5 * rng.standard_normal((300, 360)))
    picture = Image.fromarray(levels.astype(np.uint8))
    if hole:
        ImageDraw.Draw(picture).ellipse(hole, fill=55)
    return picture


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def own_model(tmp_path_factory):
    """The packaged network, with these drawn surfaces as the images that it knows."""
    folder, images = tmp_path_factory.mktemp("own"), []
    for n in range(120):
        image = part((20 + 2 * n, 120, 32 + 2 * n, 132) if n % 2 else None, n + 10, 0.6 + n / 150)
        image.save(path := folder / f"{n}.{'jpg' if n % 3 else 'png'}", quality=95)
        images.append(LabelledPicture(path, path.name, 360, 300))
    return with_card(folder / "own.onnx", familiarity=learn_familiarity(Inspector.load().predictor, images))


@pytest.fixture
def detect(own_model):
    return lambda *arguments, model=own_model: run("detect", *arguments, "--model", model)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def box_of(row):
    return [float(row[name]) for name in ("x0", "y0", "x1", "y1")]


def verdicts(out):
    return {row["file"]: row["verdict"] for row in rows(out / "verdicts.csv")}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "shift").mkdir()
    part(HOLE).save(folder / "holed.png")
    part().save(folder / "sound.jpg", quality=95)
    return folder


def test_each_picture_gets_a_verdict_and_each_defect_a_row(detect, folder, tmp_path):
    (folder / "notes.txt").write_text("night shift")
    Image.new("L", (360, 300)).save(folder / "sound.png")  # its label mask
    result = detect(folder, "-o", out := tmp_path / "out")
    assert result.exit_code == 0 and "1 passed, 1 rejected" in result.output
    assert verdicts(out) == {"holed.png": "reject", "sound.jpg": "pass"}
    (row,) = rows(out / "defects.csv")
    assert (row["file"], row["class"], row["start_m"], row["top_m"]) == ("holed.png", "Blowhole", "", "")
    assert box_of(row) == pytest.approx(HOLE, abs=3)
    assert (out / "report.html").read_text("utf-8").count("data:image/jpeg") == 3  # two parts and a close-up


def test_depth_colour_exposure_and_size_do_not_change_the_finding(detect, tmp_path):
    grey = np.asarray(picture := part(HOLE)).astype(np.uint16)
    copies = {
        "8.bmp": picture,
        "16.png": Image.fromarray(grey * 257),
        "14.tif": Image.fromarray(grey * 64),
        "12.tif": Image.fromarray(grey * 16),
        "10.png": Image.fromarray(grey * 4),
        "dim.png": Image.fromarray((grey // 2).astype(np.uint8)),
        "tinted.png": Image.fromarray((grey[..., None] * (1.3, 1, 0.6)).astype(np.uint8)),
        "large.png": picture.resize((3600, 3000), Image.Resampling.BICUBIC),
    }
    for name, copy in copies.items():
        copy.save(tmp_path / name)
    assert detect(tmp_path, "-o", tmp_path / "out").exit_code == 0
    found = rows(tmp_path / "out/defects.csv")
    assert sorted(row["file"] for row in found) == sorted(copies)
    for row in found:
        assert np.divide(box_of(row), 10 if row["file"] == "large.png" else 1) == pytest.approx(HOLE, abs=3)


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (np.random.default_rng(0).integers(0, 6, (200, 200)), "too dark"),
        (np.full((200, 200), 255), "too bright"),
        (np.full((200, 200), 128), "blank"),
        (np.asarray(part())[:3], "too small"),
    ],
)
def test_a_picture_that_shows_no_surface_does_not_pass(detect, tmp_path, pixels, cause):
    Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "a.png")
    assert cause in detect(tmp_path / "a.png", "-o", tmp_path / "out").output
    assert list(verdicts(tmp_path / "out").values()) == ["not judged"]


def test_a_damaged_picture_fails_alone(detect, folder, tmp_path):
    (folder / "cut.png").write_bytes((folder / "holed.png").read_bytes()[:900])
    result = detect(folder, "-o", tmp_path / "out")
    assert result.exit_code == 1 and "error: cut.png" in result.output
    assert verdicts(tmp_path / "out") == {"cut.png": "not judged", "holed.png": "reject", "sound.jpg": "pass"}


def test_an_earlier_report_is_not_lost(detect, folder, tmp_path):
    detect(folder, "-o", out := tmp_path / "out")
    assert detect(tmp_path / "mistyped", "-o", out).exit_code == 1 and len(verdicts(out)) == 2
    (out / "thickness.csv").touch()
    assert "tunnel's report" in detect(folder / "holed.png", "-o", out).output and len(verdicts(out)) == 2


def test_a_file_s_name_stays_text(detect, tmp_path):
    part(HOLE).save(tmp_path / "=1+1 &amp; 磁瓦.png")
    detect(tmp_path, "-o", out := tmp_path / "out", "--language", "zh")
    assert list(verdicts(out)) == ["./=1+1 &amp; 磁瓦.png"]
    assert re.search("不合格</span> =1\\+1 &amp;amp; 磁瓦", (out / "report.html").read_text("utf-8"))


def test_the_page_shows_only_so_many_and_the_tables_all(detect, tmp_path, monkeypatch):
    monkeypatch.setitem(batch.MOST_SHOWN, "pass", 2)
    for n in range(5):
        part(seed=n).save(tmp_path / f"{n}.png")
    detect(tmp_path, "-o", out := tmp_path / "out", "--jobs", 2)
    page = (out / "report.html").read_text("utf-8")
    assert page.count("data:image/jpeg") == 2 and "The first 2 of 5" in page and len(verdicts(out)) == 5


def with_card(path, **changes):
    model = onnx.load(MODELS_DIR / "magnet.onnx")
    (entry,) = (entry for entry in model.metadata_props if entry.key == "model_card")
    entry.value = ModelCard(**vars(ModelCard.from_json(entry.value)) | changes).to_json()
    onnx.save(model, path)
    return path


def test_a_hole_on_a_cylinder_s_seam_is_one_finding(detect, tmp_path):
    model = with_card(tmp_path / "rotor.onnx", framing=Framing("tiles", levelled=True), familiarity=None)
    Image.fromarray(np.roll(part(HOLE), -126, 0)).save(tmp_path / "rotor.png")
    assert detect(tmp_path / "rotor.png", "-o", tmp_path / "out", "--wrap", "y", model=model).exit_code == 0
    (row,) = rows(tmp_path / "out/defects.csv")
    assert box_of(row) == pytest.approx((200, 294, 212, 306), abs=3)


def test_a_harmless_class_rejects_nothing(folder, tmp_path):
    inspector = Inspector.load(with_card(tmp_path / "lenient.onnx", harmless=("Blowhole",), familiarity=None))
    assert inspector.judge(inspector.read(folder / "holed.png")).verdict == "pass"


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("magnet", ["--wrap", "x"], "learnt on tiles"),
        ("magnet", ["--dx-m", "0.1"], "take only"),
        ("tunnel", ["--wrap", "x"], "of parts"),
        ("rotor", [], "tunnel, magnet"),
    ],
)
def test_wrong_usage(detect, folder, tmp_path, model, options, message):
    result = detect(folder, "-o", tmp_path / "out", *options, model=model)
    assert result.exit_code == 2 and message in result.output


def test_the_packaged_model_is_half_the_size_of_the_paper_s():
    assert (MODELS_DIR / "magnet.onnx").stat().st_size <= 960_000


def test_real_tiles_get_the_verdicts_of_the_model_card(detect, data_dir, tmp_path):
    root = data_dir / "magnetic-tile"
    held_back = read_labels(root).part("val")
    assert detect(*(picture.path for picture in held_back), "-o", tmp_path, model="magnet").exit_code == 0
    given = verdicts(tmp_path)
    counts = Counter((bool(picture.marks), given[str(picture.path)]) for picture in held_back)
    assert counts[True, "reject"] >= 0.9 * 82 and counts[False, "pass"] >= 0.95 * 228
    assert "not judged" not in given.values()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda image: image.filter(ImageFilter.GaussianBlur(4)), "blurred"),
        (lambda image: image.point(lambda level: level // 5), "too dark"),
        (lambda image: image.point(lambda level: min(2.5 * level, 255)), "too bright"),
        (lambda image: image.transpose(Image.Transpose.ROTATE_90), "unlike"),
    ],
)
def test_a_spoilt_image_is_not_judged_and_says_why(own_model, spoil, cause):
    judgement = Inspector.load(own_model).judge(np.asarray(spoil(part(HOLE)).convert("RGB")))
    assert judgement.verdict == "not judged" and cause in judgement.problem


def test_what_is_familiar_is_each_model_s_own(own_model):
    surfaces = [np.asarray(part(seed=500 + n).convert("RGB")) for n in range(20)]
    own, packaged = (Inspector.load(model) for model in (own_model, "magnet"))
    assert {own.judge(pixels).verdict for pixels in surfaces} == {"pass"}
    assert {packaged.judge(pixels).verdict for pixels in surfaces} == {"not judged"}


def test_blurred_real_tiles_never_pass(data_dir):
    inspector = Inspector.load()
    for path in sorted((data_dir / "magnetic-tile/MT_Blowhole").rglob("*.jpg"))[::4]:
        blurred = Image.open(path).convert("RGB").filter(ImageFilter.GaussianBlur(4))
        assert "blurred" in inspector.judge(np.asarray(blurred)).problem


def test_a_part_with_many_defects_has_their_count(detect, tmp_path):
    image = part()
    for n in range(8):
        ImageDraw.Draw(image).ellipse((40 + 36 * n, 60 + 25 * n, 52 + 36 * n, 72 + 25 * n), fill=55)
    image.save(tmp_path / "a.png")
    detect(tmp_path / "a.png", "-o", tmp_path / "out", model=with_card(tmp_path / "m.onnx", familiarity=None))
    count, page = len(rows(tmp_path / "out/defects.csv")), (tmp_path / "out/report.html").read_text("utf-8")
    assert count > 6 and f"a.png: {count} defects, with close-ups of the 6 surest" in page


def test_the_report_is_written_again_in_chinese_without_the_images(detect, folder, tmp_path):
    part().filter(ImageFilter.GaussianBlur(4)).save(folder / "soft.png")
    (folder / "cut.png").write_bytes(b"not an image")
    detect(folder, "-o", out := tmp_path / "out")
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    shutil.rmtree(folder)
    (out / "verdicts.csv").unlink()
    assert "1 passed, 1 rejected, 2 not judged" in run("report", out).output
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before
    run("report", out, "--language", "zh")
    text = re.sub(r"(?s)<style.*?</style>|<.*?>", " ", (out / "report.html").read_text("utf-8"))
    names = {
        "holed",
        "sound",
        "soft",
        "cut",
        "png",
        "jpg",
        "own",
        "onnx",
        "gpr",
        "toolkit",
        "Magnetic",
        "Tile",
    }
    assert "气孔" in text and set(re.findall("[A-Za-z]{3,}", text)) <= names | {"Huang", "Qiu", "Yuan"}
    assert "only --language" in run("report", out, "--issue").output
    (out / "parts.json").unlink()  # as the first release left such a folder
    assert "run `gpr detect` on the images again" in run("report", out).output


def test_a_cluster_gives_the_same_tables(detect, folder, tmp_path):
    from distributed import LocalCluster

    detect(folder, "-o", tmp_path / "here")
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert detect(folder, "-o", tmp_path / "there", "--cluster", cluster.scheduler_address).exit_code == 0
    for name in ("defects.csv", "verdicts.csv", "report.html"):
        assert (tmp_path / "there" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()
