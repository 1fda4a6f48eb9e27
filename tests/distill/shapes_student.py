# The small YOLOv5 as a student, on labelled and unlabelled bars. The teacher's checkpoint is an option.
_base_ = ["../detection/shapes_yolov5.py", "../../configs/_base_/distill.py"]

distiller = dict(teacher_config="{{ fileDirname }}/shapes_master.py")
optim_wrapper = dict(optimizer=dict(lr=0.02))  # the run is very short
train_dataloader = dict(
    dataset=dict(
        _delete_=True,
        type="WithUnlabelled",
        labelled=dict(type="Shapes", length=1000, seed=0),
        unlabelled=dict(type="Shapes", length=1000, seed=3),
        share=0.25,
    )
)
