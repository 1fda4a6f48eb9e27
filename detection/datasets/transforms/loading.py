"""Reading picture files in a pipeline."""

import numpy as np
from mmcv.transforms import LoadImageFromFile
from mmdet.registry import TRANSFORMS


@TRANSFORMS.register_module()
class LoadPicture(LoadImageFromFile):
    """Loads a file as RGB, so that it gives what its array would. The stock loader gives BGR."""

    def transform(self, results: dict) -> dict | None:
        if loaded := super().transform(results):
            loaded["img"] = np.ascontiguousarray(loaded["img"][..., ::-1])
        return loaded
