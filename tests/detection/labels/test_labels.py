import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from detection.labels import (
    LabelError,
    LabelledPicture,
    LabelSet,
    Mark,
    read_labels,
    split_labels,
    write_dataset,
)
from gpr.cli import main

CRACK = Mark("crack", (10, 5, 30, 25))
VOC = (
    "<annotation><size><width>40</width><height>50</height></size><object><name>{}</name><bndbox>"
    "<xmin>10</xmin><ymin>5</ymin><xmax>{}</xmax><ymax>25</ymax></bndbox></object></annotation>"
)
COCO = {
    "categories": [
        {"id": 0, "name": "project", "supercategory": "none"},
        {"id": 7, "name": "crack", "supercategory": "project"},
    ],
    "images": [{"id": 1, "file_name": "C:\\data\\A.JPG"}, {"id": 2, "file_name": "b.jpg"}],
    "annotations": [{"image_id": 1, "category_id": 7, "bbox": [10, 5, 20, 20]}],
}


def mask(level=255):
    pixels = np.zeros((50, 40), np.uint8)
    pixels[5:25, 10:30], pixels[40:43, 0:3] = level, level  # the second is a speck
    return pixels


def folder(root, files):
    """A picture is given by its pixels, or by a seed."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, int):
            content = np.random.default_rng(content).integers(0, 256, (50, 40), np.uint8)
        if isinstance(content, np.ndarray):
            Image.fromarray(content).save(path)
        else:
            path.write_bytes(content.encode())
    return root


def marks(labels):
    return [[(m.name, pytest.approx(m.box)) for m in p.marks] for p in labels.pictures]


@pytest.mark.parametrize(
    "files",
    [
        {"annotations/instances_default.json": json.dumps(COCO)},
        {"Annotations/a.xml": VOC.format(" crack ", 30)},
        {"labels/a.txt": "0 0.5 0.3 0.5 0.4\n", "labels/b.txt": "", "data.yaml": "names: {0: crack}"},
        {"images/a.txt": "\ufeff\r\n0\t0,5\t0,3\t0,5\t0,4\r\n", "classes.txt": "\ufeffcrack \r\n\r\n"},
        {"labels/a.txt": "0 0.25 0.1 0.75 0.1 0.5 0.5", "obj.names": "crack"},
        {"images/a.png": mask(), "images/b.png": mask(100)},
        {"masks/a_mask.png": mask(1)},
        {"masks/a.png": mask(1).astype(np.uint16) * 4095},
        {"masks/a.png": np.stack([mask(), 0 * mask(), 0 * mask()], 2)},
    ],
)
def test_every_format_gives_the_same_box_and_keeps_the_negative(tmp_path, files):
    labels = read_labels(folder(tmp_path, {"images/a.jpg": 0, "images/b.jpg": 1, **files}))
    name = "defect" if any(name.endswith("png") for name in files) else "crack"
    assert labels.classes == (name,)
    assert marks(labels) == [[(name, CRACK.box)], []]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "files",
    [
        {"a.xml": VOC.format("空洞", 30)},
        {"c.json": json.dumps(COCO).replace("crack", "空洞")},
        {"a.txt": "0 0.5 0.3 0.5 0.4", "data.yaml": "path: D:/隧道\nnames: [空洞]"},
    ],
)
def test_chinese_labels_are_read_rightly_or_the_encoding_is_blamed(tmp_path, files, encoding):
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding)
    folder(tmp_path, {"a.jpg": 0, "b.jpg": 1})
    if encoding == "gbk":  # two characters are too few to tell it from Windows-1252
        with pytest.raises(LabelError, match="not saved as UTF-8"):
            read_labels(tmp_path)
    else:
        assert marks(read_labels(tmp_path)) == [[("空洞", CRACK.box)], []]


@pytest.mark.parametrize(
    ("group", "encoding"), [("仰拱", "utf-8"), ("王芳", "gbk"), ("拱顶", "utf-16"), ("Lücke", "cp1252")]
)
def test_a_few_foreign_words_in_a_table_keep_their_spelling(tmp_path, group, encoding):
    (tmp_path / "split.csv").write_text(f"file,group,split\na.jpg,{group},train\nb.jpg,b,val", encoding)
    labels = read_labels(folder(tmp_path, {"a.jpg": 0, "b.jpg": 1, "a.txt": ""}))
    assert labels.pictures[0].group == group


def test_all_faults_are_listed_at_once_with_their_files(tmp_path):
    files = {f"{name}.jpg": 0 for name in "abcd"} | {
        "e.jpg": "no image",
        "d.jpg": np.zeros((9, 9), np.uint8),
    }
    files |= {"a.xml": VOC.format("x", 90), "b.xml": VOC.format("x", 10), "c.xml": "<annotation>"}
    files |= {"d.xml": VOC.format("x", 30), "f.xml": VOC.format("x", 30)}
    with pytest.raises(LabelError) as caught:
        read_labels(folder(tmp_path, files))
    causes = ["a.xml, object 1.*outside", "b.xml.*no area", "c.xml.*XML", "d.xml.*9 x 9", "f.xml.*no image"]
    assert len(caught.value.faults) == 6
    caught.match("(?s)" + ".*".join([*causes, "e.jpg.*damaged"]))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": "0 20 15 20 20"}, "line 1.*from 0 to 1"),
        ({"a.txt": "\n1 .5 .5 .1 .1", "classes.txt": "x"}, "line 2: class 1"),
        ({"a.txt": "0 nan .5 .1 .1"}, "not finite"),
        ({"a.txt": "", "a.xml": VOC.format("x", 30)}, "name the format"),
        ({"a.txt": "", "split.csv": "file,group,split\na.jpg,g,train"}, "b.jpg: it has no row"),
        ({"a.txt": "", "split.csv": "file,group,split\na.jpg,g,train\nb.jpg,G,val"}, "more than one split"),
        ({"a.txt": "", "split.csv": "file,group,split\na.jpg,g,trian\nb.jpg,h,val"}, "line 2.*trian"),
        ({"c.json": json.dumps({**COCO, "format_version": 2})}, "upgrade"),
        ({"c.json": json.dumps(COCO)[:-9]}, "not valid JSON"),
        ({}, "no labels"),
    ],
)
def test_faults_name_their_cause(tmp_path, files, cause):
    with pytest.raises(LabelError, match=cause):
        read_labels(folder(tmp_path, {"a.jpg": 0, "b.jpg": 1, **files}))


def test_a_split_table_as_a_spreadsheet_saves_it(tmp_path):
    table = (
        '\ufeffOur split;;\r\n\r\nSplit; File ;Group\r\nTrain;"x\\a.jpg";1\r\n;;\r\nValidation;x/B.JPG;2\r\n'
    )
    labels = read_labels(folder(tmp_path, {"x/a.jpg": 0, "x/b.jpg": 1, "x/a.txt": "", "split.csv": table}))
    assert [(p.group, p.split) for p in labels.pictures] == [("1", "train"), ("2", "val")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_a_class_list_as_windows_saves_it(tmp_path, encoding):
    (folder(tmp_path, {"a.jpg": 0, "a.txt": "1 .5 .3 .5 .4"}) / "classes.txt").write_text(
        "裂缝\n空洞\n", encoding
    )
    assert marks(read_labels(tmp_path)) == [[("空洞", CRACK.box)]]


def test_split_folders_stand_and_identical_pictures_are_reported(tmp_path):
    files = {"images/train/a.png": 0, "images/valid/a.png": 0, "labels/valid/a.txt": "0 .5 .3 .5 .4"}
    labels = split_labels(read_labels(folder(tmp_path, files)))
    assert [(p.split, len(p.marks)) for p in labels.pictures] == [("train", 0), ("val", 1)]
    assert any("Identical" in note and "valid/a.png" in note for note in labels.notes)


def test_classes_are_renamed_joined_dropped_and_ordered(tmp_path):
    names = ["Crack", "crack", "split", "dust"]
    folder(
        tmp_path,
        {f"{n}.jpg": n for n in range(4)} | {f"{n}.xml": VOC.format(x, 30) for n, x in enumerate(names)},
    )
    labels = read_labels(tmp_path, rename={"SPLIT": "crack"}, drop=["dust"], classes=["hole", "crack"])
    assert [labels.labels(p).tolist() for p in labels.pictures] == [[1], [1], [1], []]
    for options, cause in [({"drop": ["rust"]}, "no class 'rust'"), ({"classes": ["crack"]}, "dust, split")]:
        with pytest.raises(LabelError, match=cause):
            read_labels(tmp_path, **options)


def test_mask_folders_are_classes_and_an_unpainted_defect_is_not_sound(tmp_path):
    from pycocotools import mask as coco_masks

    painted = {"T_Crack/0": 255, "T_Crack/1": 255, "T_Crack/2": 0, "T_Free/3": 0}
    folder(tmp_path, {f"{n}.jpg": 0 for n in painted} | {f"{n}.png": mask(v) for n, v in painted.items()})
    labels = read_labels(tmp_path)
    assert labels.classes == ("Crack",)
    assert [p.name for p in labels.pictures] == ["T_Crack/0.jpg", "T_Crack/1.jpg", "T_Free/3.jpg"]
    outline = coco_masks.decode(coco_masks.frPyObjects(labels.pictures[0].marks[0].segmentation, 50, 40))
    assert outline[5:25, 10:30].all() and outline.sum() == 400


def test_a_new_split_keeps_groups_and_copies_together_and_balances_classes(tmp_path):
    pictures = []
    for n in range(80):  # 40 parts with two copies each. Five parts have the rare class.
        name, kind = f"part{n // 2}_jpg.rf.{n:x}.png", "rare" if n < 10 else "common"
        folder(tmp_path, {name: n})
        pictures.append(LabelledPicture(tmp_path / name, name, 40, 50, (replace(CRACK, name=kind),)))
    labels = split_labels(LabelSet(("rare", "common"), tuple(pictures)), test=0.2)
    assert [labels.presence(labels.part(s)).sum(0).tolist() for s in ("val", "test")] == [[2, 14, 0]] * 2
    assert [p.split for p in labels.pictures[::2]] == [p.split for p in labels.pictures[1::2]]


def test_a_written_data_set_is_coco_reads_back_and_is_never_overwritten(tmp_path):
    from pycocotools.coco import COCO as Reference

    folder(tmp_path, {"a.png": 0, "b.png": 1})
    first = LabelledPicture(tmp_path / "a.png", "a.png", 40, 50, (CRACK,), "g", "train", {"start_m": 12.5})
    second = LabelledPicture(tmp_path / "b.png", "b.png", 40, 50, (), "h", "val")
    labels, out = (
        LabelSet(("hole", "crack"), (first, second), credit={"licenses": [{"name": "CC"}]}),
        tmp_path / "out",
    )
    write_dataset(labels, out)
    again = read_labels(out)
    assert (again.classes, again.credit, again.notes) == (labels.classes, labels.credit, ())
    assert again.pictures[0] == replace(first, path=out / "images/a.png", name="images/a.png")
    assert Reference(out / "annotations/train.json").anns[1]["bbox"] == [10, 5, 20, 20]
    with pytest.raises(LabelError, match="not empty"):
        write_dataset(labels, out)
    with pytest.raises(LabelError, match="inside the data set"):
        write_dataset(replace(labels, pictures=(replace(first, name="../a.png"),)), tmp_path / "other")


def test_the_command_needs_no_torch(tmp_path):
    source = folder(tmp_path / "in", {f"{n}.jpg": n for n in range(5)} | {"0.xml": VOC.format("crack", 30)})
    program = "import sys; sys.modules['torch'] = sys.modules['cv2'] = None; from gpr.cli import main; main()"
    arguments = ["dataset", str(source), "-o", str(tmp_path / "out"), "--rename", "crack=KD"]
    subprocess.run([sys.executable, "-c", program, *arguments], check=True, capture_output=True)
    written = read_labels(tmp_path / "out")
    assert (written.classes, len(written.part("train")), len(written.part("val"))) == (("KD",), 4, 1)
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1 and "not empty" in result.output


@pytest.mark.parametrize(
    ("name", "classes", "pictures", "with_objects"),
    [
        ("field-voids", ("cavities", "Utility"), 223, 164),
        ("p-gpr", ("steel", "pipe"), 277, 277),
        ("korea-lining", ("con-lining",), 70, 70),
        ("cplid", ("insulator", "defect"), 498, 498),
        ("commutator", ("defect",), 383, 50),
    ],
)
def test_public_data_sets_as_they_lie(data_dir, name, classes, pictures, with_objects):
    labels = read_labels(data_dir / name)
    assert (labels.classes, len(labels.pictures)) == (classes, pictures)
    assert sum(bool(p.marks) for p in labels.pictures) == with_objects
    assert all(p.split for p in labels.pictures)


def test_magnetic_tiles_are_sound_only_in_their_own_folder(data_dir):
    labels = read_labels(data_dir / "magnetic-tile")
    assert labels.classes == ("Blowhole", "Break", "Crack", "Fray", "Uneven")
    assert all(bool(p.marks) != p.name.startswith("MT_Free") for p in labels.pictures)


def test_a_list_of_numeric_names_is_no_yolo_file(tmp_path):
    files = {"trainval.txt": "".join(f"{n}\n" for n in range(101, 107))}
    for n in range(101, 107):
        files |= {f"images/{n}.jpg": n, f"xmls/{n}.xml": VOC.format("crack", 30)}
    assert marks(read_labels(folder(tmp_path, files))) == [[("crack", CRACK.box)]] * 6


def test_copies_of_a_label_file_count_once_unless_they_disagree(tmp_path):
    files = {"train/a.jpg": 0, "train/b.jpg": 1}
    files |= dict.fromkeys(["train/_annotations.coco.json", "annotations/train.json"], json.dumps(COCO))
    labels = read_labels(folder(tmp_path, files))
    assert marks(labels) == [[("crack", CRACK.box)], []] and len(labels.part("train")) == 2
    (tmp_path / "annotations/train.json").rename(tmp_path / "annotations/val.json")
    with pytest.raises(LabelError, match="different splits"):
        read_labels(tmp_path)
    (tmp_path / "annotations/val.json").write_text(json.dumps(COCO | {"annotations": []}))
    with pytest.raises(LabelError, match=r"a\.jpg: .*different boxes"):
        read_labels(tmp_path)


def test_labels_drawn_before_exif_rotation_are_named_with_their_cure(tmp_path):
    def turn(orientation):
        (tags := Image.Exif())[274] = orientation
        Image.new("L", (40, 50)).save(tmp_path / "a.jpg", exif=tags)

    (tmp_path / "a.xml").write_text(VOC.format("crack", 30))
    turn(6)
    with pytest.raises(LabelError, match=r"before its EXIF rotation.*Remove the image's orientation tag"):
        read_labels(tmp_path)
    turn(3)  # upside down, which the stated size cannot show
    assert "EXIF rotation" in read_labels(tmp_path).notes[0]
    turn(1)
    assert not read_labels(tmp_path).notes
