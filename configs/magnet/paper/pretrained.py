# The paper starts from COCO weights, which are AGPL. These learn from painted flaws, and see no real one.
_base_ = "yolov5s.py"

pipeline = [step for step in _base_.train_dataloader.dataset.pipeline if step.type != "PasteObjects"]
pipeline = [dict(step, prob=0.9) if step.type == "PaintFlaws" else step for step in pipeline]
train_dataloader = dict(dataset=dict(negative_share=1, pipeline=pipeline))
