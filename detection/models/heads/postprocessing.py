"""MMDetection's `test_cfg` as the settings that validation and the exported model share."""

from collections.abc import Mapping
from typing import Any

from detection.errors import DetectionError, check_keys
from detection.runtime.suppression import Suppression

#: Low, as mAP needs. An exported model takes its threshold from its card.
DEFAULT_SCORE_THR = 0.001
_LIMITS = {"nms_pre": "max_candidates", "max_per_img": "max_detections"}
_NMS_FIELDS = {
    "type": "method",
    "iou_threshold": "overlap_threshold",
    **{name: name for name in ("class_agnostic", "objectness_only", "sigma")},
}


def suppression_of(test_cfg: Mapping[str, Any]) -> Suppression:
    """Example: ``suppression_of(dict(max_per_img=10, nms=dict(type="nms", iou_threshold=0.5)))``"""
    check_keys("model.test_cfg", test_cfg, ["score_thr", "nms", *_LIMITS])
    check_keys("model.test_cfg.nms", nms := test_cfg.get("nms", {}), _NMS_FIELDS)
    fields = {_NMS_FIELDS[key]: value for key, value in nms.items()}
    suppression = Suppression(
        **fields, **{name: test_cfg[key] for key, name in _LIMITS.items() if key in test_cfg}
    )
    if "sigma" in nms and suppression.method != "rwnms":
        raise DetectionError("model.test_cfg.nms.sigma has no effect unless the type is 'rwnms'.")
    return suppression
