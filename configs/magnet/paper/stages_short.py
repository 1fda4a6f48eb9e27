# The paper's stages on small images, in about an hour of one core.
_base_ = ["stages.py", "../../_base_/stages_short.py"]

options = dict(pictures=dict(tile_size=(128, 128)))
