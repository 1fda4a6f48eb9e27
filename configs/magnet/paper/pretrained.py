# The paper starts from COCO weights, which are AGPL. These learn from painted flaws, and see no real one.
_base_ = "yolov5s.py"

train_dataloader = dict(dataset=dict(negative_share=1, augment=dict(paste=0, paint=0.9)))
