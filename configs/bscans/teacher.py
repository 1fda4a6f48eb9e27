# YOLOv5-master on labelled B-scan images, grown from student.py's weights, since few images cannot train it.
_base_ = "student.py"

load_from = "work_dirs/bscans/student/iter_600.pth"
model = dict(
    type="distill.GrownYOLOv5",
    backbone=dict(_delete_=True, type="YOLOv5Backbone", scale="s", block="C3CSFM"),
    neck=dict(_delete_=True, type="MDFPN"),
)
randomness = dict(seed=1)  # or it would see the first run's tiles again
optim_wrapper = dict(optimizer=dict(lr=0.001))
