# What the packaged student and its teacher share. The output term compares their heads anchor by anchor.
_base_ = "_data.py"

anchors = [[(7, 8), (14, 13), (9, 32)], [(34, 18), (14, 110), (44, 48)], [(230, 36), (84, 150), (230, 100)]]
# One flaw is one finding, and it rejects the part even if its class is in doubt.
nms = dict(type="rwnms", class_agnostic=True, objectness_only=True, iou_threshold=0.1, sigma=0.02)
