# YOLOv5s from random weights, with the arc magnet paper's settings: 300 epochs, which need a GPU.
_base_ = ["../../_base_/yolov5.py", "../_data.py"]

model = dict(data_preprocessor=dict(std=[32.0] * 3), bbox_head=dict(num_classes=5, loss=dict(overlap="giou")))
pictures = dict(tile_size=(416, 416))
_base_.test_dataloader.dataset.pipeline[1].update(pictures)  # for MMDetection's inferencers
train_dataloader = dict(batch_size=8)
train_cfg = dict(max_iters=27_300, val_interval=2730)
optim_wrapper = dict(optimizer=dict(type="SGD", lr=0.01, momentum=0.937, nesterov=True, weight_decay=5e-4))
