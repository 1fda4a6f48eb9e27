"""Groups of images that show the same stretch of tunnel, and the split that keeps each together."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from detection.labels import LabelError, LabelledPicture, LabelSet, split_labels
from gpr.review.dataset.cutting import Cut
from gpr.survey.chainage import Alignment
from gpr.survey.inference.predictions import overlap_groups

#: An image cannot be cut, so it joins the blocks that it overlaps by this share of the shorter.
_SAME_BLOCK = 0.1


def grouped(cuts: list[Cut], alignment: Alignment) -> Iterator[LabelledPicture]:
    def is_same(a: Cut, b: Cut) -> bool:
        shared = min(a.block[1], b.block[1]) - max(a.block[0], b.block[0])
        return shared > _SAME_BLOCK * min(a.block[1] - a.block[0], b.block[1] - b.block[0])

    for site in dict.fromkeys(cut.site for cut in cuts):
        for group in overlap_groups(
            [cut for cut in cuts if cut.site == site], lambda cut: cut.block, is_same
        ):
            start = min(cut.block[0] for cut in group)
            name = f"{site[:12]} from {start:.1f}" if site else alignment.written(start)
            yield from (replace(cut.image, group=name) for cut in group)


def split_by_block(labels: LabelSet, val: float, test: float, seed: int) -> LabelSet:
    """Training and validation both get defects, or the one would learn and the other prove nothing."""
    counts = Counter(image.group for image in labels.pictures for _ in image.marks)
    if len(counts) < 2:
        raise LabelError(
            f"Confirmed defects lie in {len(counts)} checked block(s), and training and validation need one "
            "each; check more of the tunnel"
        )
    dealt = split_labels(labels, val=val, test=test, seed=seed)
    splits = {image.group: image.split for image in dealt.pictures}
    counts = Counter(image.group for image in dealt.pictures for _ in image.marks)
    for split in ("train", "val"):
        held = Counter(splits[group] for group in counts)
        spare = [group for group in counts if held[splits[group]] > 1 or splits[group] == "test"]
        if spare and not held[split]:
            splits[(max if split == "train" else min)(spare, key=counts.__getitem__)] = split
    images = tuple(replace(image, split=splits[image.group]) for image in dealt.pictures)
    return dealt if images == dealt.pictures else split_labels(replace(labels, pictures=images))
