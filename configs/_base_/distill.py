# Multidimensional distillation. `model` stays the student, so testing and export need no teacher.
# An inheriting config sets teacher_config and teacher_checkpoint. A weight of 0 switches a term off.
runner_type = "distill.DistillRunner"

distiller = dict(
    teacher_config=None,
    teacher_checkpoint=None,
    student_layers=["neck"],
    teacher_layers=["neck"],
    detection_weight=1.0,
    output=dict(weight=1.0, temperature=(2.0, 1.0)),  # a pair is the first and the last of a schedule
    feature=dict(weight=1.0, temperature=1.0),
    attention=dict(weight=0.5),
    masked=dict(weight=0.5, temperature=0.5),
)
