# The teacher, less the channels with the least L2 norm, and retrained.
_base_ = "yolov5s.py"

model = dict(type="distill.PrunedYOLOv5", pruning_rate=0.75)
load_from = "work_dirs/paper/transferred/iter_27300.pth"
