"""Facts about data samples."""

from mmdet.structures import DetDataSample


def is_labelled(sample: DetDataSample) -> bool:
    """An empty list of boxes says that nothing is there. No list at all says that nobody looked."""
    return "gt_instances" in sample and "bboxes" in sample.gt_instances
