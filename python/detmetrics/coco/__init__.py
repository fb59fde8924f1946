"""pycocotools' interface on detmetrics' engine.

from detmetrics.coco import COCO, COCOeval, mask
"""

import importlib.machinery
import sys
import types

from detmetrics.coco import cocoeval, dataset, faster, mask
from detmetrics.coco.cocoeval import COCOeval, Params
from detmetrics.coco.dataset import COCO

__all__ = ["COCO", "COCOeval", "Params", "install", "mask"]


def _package(name: str, **members: object) -> types.ModuleType:
    package = sys.modules[name] = types.ModuleType(name)
    package.__spec__ = importlib.machinery.ModuleSpec(name, None, is_package=True)
    package.__path__ = []
    vars(package).update(members)
    for own, member in members.items():
        if isinstance(member, types.ModuleType):
            sys.modules[f"{name}.{own}"] = member
    return package


def install() -> None:
    """Makes `import pycocotools` and `import faster_coco_eval` give this package, in this process.

    Call it before importing the code that uses them.
    """
    _package("pycocotools", coco=dataset, cocoeval=cocoeval, mask=mask, _mask=mask)
    shared: dict[str, object] = {"coco": faster, "cocoeval": faster, "mask": mask}
    shared |= {"COCO": faster.COCO, "COCOeval_faster": faster.COCOeval_faster}
    core = _package("faster_coco_eval.core", faster_eval_api=faster, **shared)
    _package("faster_coco_eval", core=core, init_as_pycocotools=install, **shared)
