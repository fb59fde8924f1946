"""pycocotools' interface on detmetrics' engine.

from detmetrics.coco import COCO, COCOeval, mask
"""

import importlib.machinery
import sys
import types

from detmetrics.coco import cocoeval, dataset, mask
from detmetrics.coco.cocoeval import COCOeval, Params
from detmetrics.coco.dataset import COCO

__all__ = ["COCO", "COCOeval", "Params", "install", "mask"]


def install() -> None:
    """Makes `import pycocotools` give this package, in this process.

    Call it before importing the code that uses pycocotools.
    """
    package = types.ModuleType("pycocotools")
    package.__spec__ = importlib.machinery.ModuleSpec("pycocotools", None, is_package=True)
    package.__path__ = []
    sys.modules["pycocotools"] = package
    for name, module in {"coco": dataset, "cocoeval": cocoeval, "mask": mask}.items():
        setattr(package, name, module)
        sys.modules[f"pycocotools.{name}"] = module
