# The packaged `tunnel` model: student.py, trained further with a false alarm costing more than a miss.
_base_ = "student.py"

load_from = "work_dirs/tunnel/student/iter_17000.pth"
model = dict(bbox_head=dict(loss=dict(objectness_gain=2.5, positive_weight=0.5)))
train_dataloader = dict(dataset=dict(shares=[0.59, 0.34, 0.07]))
randomness = dict(seed=1)  # or it would see the first run's tiles again
optim_wrapper = dict(optimizer=dict(lr=0.004))
train_cfg = dict(max_iters=9000)
