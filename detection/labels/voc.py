"""Pascal VOC's XML, as LabelImg writes it: one file for each image."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from detection.labels.classes import class_lists
from detection.labels.model import LabelledPicture, LabelSet, Mark
from detection.labels.source import LabelFolder, checked_mark, number, read_bytes


def label_files(source: LabelFolder) -> list[Path]:
    files = []
    for path in source.with_suffix(".xml"):
        with source.checking(path):
            if source.has_image(path.stem) or b"<bndbox" in read_bytes(path):
                files.append(path)
    return files


def read(source: LabelFolder, files: list[Path]) -> LabelSet:
    images = []
    for path in files:
        with source.checking(path):
            images.append(_read_image(source, path))
    listed = [name for names in class_lists(source).values() for name in names]
    return LabelSet(tuple(listed), (*images, *source.unlabelled(images)))


def _read_image(source: LabelFolder, path: Path) -> LabelledPicture:
    try:
        root = ElementTree.fromstring(read_bytes(path).lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ValueError(f"it is not valid XML, or not saved as UTF-8: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        raise ValueError(f"it holds <{root.tag}>, where a VOC file holds <annotation>")
    # The name inside is that at labelling time, and is left behind when files are renamed.
    stated = [number((root.findtext(f"size/{side}") or "").strip() or "0") for side in ("width", "height")]
    image, marks = source.image(source.image_beside(path), stated), []
    for index, element in enumerate(root.findall("object"), 1):
        with source.checking(path, f"object {index}"):
            marks.append(_mark(image, element))
    return replace(image, marks=tuple(marks))


def _mark(image: LabelledPicture, element: ElementTree.Element) -> Mark:
    box = []
    for corner in ("xmin", "ymin", "xmax", "ymax"):
        if not (text := element.findtext(f"bndbox/{corner}")):
            raise ValueError(f"it has no <{corner}> in a <bndbox>")
        box.append(number(text))
    return checked_mark(image, element.findtext("name") or "", box)
