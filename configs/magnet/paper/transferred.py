# The teacher: pretrained weights, frozen through the first C3. Weights of your own go in load_from.
_base_ = "yolov5s.py"

model = dict(frozen_through="backbone.stages.0")
load_from = "work_dirs/paper/pretrained/iter_27300.pth"
