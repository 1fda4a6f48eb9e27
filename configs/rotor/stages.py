# The small SAB-YOLOv5 and its student, for tools/stages.py.
stages = dict(teacher=dict(config="sab_n.py"), student=dict(config="distilled.py", teacher="teacher"))
