"""`Evaluator` as a torchmetrics metric, for training loops on one device or many."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from detmetrics import _core
from detmetrics.arrays import image_id
from detmetrics.evaluator import Evaluator
from detmetrics.result import Result


class DetectionMetrics(Metric):  # type: ignore[misc]
    """Takes the arguments of `Evaluator`, and `metric_options` for torchmetrics itself.

    `compute()` gives `Result.to_flat()` as tensors, for a logger, and `result()` the whole Result.
    An undefined figure is NaN, so that the keys do not depend on what the model found.
    Across processes every target needs an `image_id`: a sampler pads its last batches with
    repeated images, and each of those counts once.
    """

    is_differentiable = False
    higher_is_better = True
    full_state_update = False
    _keys: tuple[str, ...] = ()
    """Those given so far. A class or a stratum that a later epoch lacks keeps them."""

    def __init__(
        self, *arguments: Any, metric_options: Mapping[str, Any] | None = None, **options: Any
    ) -> None:
        super().__init__(**(metric_options or {}))
        self._evaluator = Evaluator(*arguments, **options)
        # Packed batches, end to end. Bytes can be gathered whatever each process holds.
        self.add_state("batches", default=[], dist_reduce_fx="cat")

    def update(self, predictions: Sequence[Any], targets: Sequence[Any]) -> None:
        ids = [image_id(target) for target in targets]
        if None in ids and torch.distributed.is_available() and torch.distributed.is_initialized():
            raise _core.Error("across processes every target needs an 'image_id', to count it once")
        if None not in ids and len(set(ids)) < len(ids) == len(predictions):
            firsts = [ids.index(each) for each in dict.fromkeys(ids)]
            predictions, targets = [predictions[i] for i in firsts], [targets[i] for i in firsts]
        self._evaluator.reset()
        self._evaluator.update(predictions, targets)
        packed = bytearray(self._evaluator._collection.pack())
        self.batches.append(torch.frombuffer(packed, dtype=torch.uint8).to(self.device))

    def _sync_dist(self, *arguments: Any, **options: Any) -> None:
        # A process that saw no batch must still send the same type as the others.
        self.batches.append(torch.empty(0, dtype=torch.uint8, device=self.device))
        super()._sync_dist(*arguments, **options)

    def _scored(self) -> Result:
        self._evaluator.reset()
        if len(self.batches) > 0:
            packed = dim_zero_cat(self.batches).cpu().numpy().tobytes()
            self._evaluator._collection.merge_packed(packed, identical=False)
        result = self._evaluator.compute()
        self._evaluator.reset()
        return result

    def result(self) -> Result:
        """Of all processes, each of which must call it."""
        with self.sync_context():
            return self._scored()

    def compute(self) -> dict[str, torch.Tensor]:
        result = self._scored()
        # Without a list of classes, one that has no truths comes and goes with the predictions.
        passing = tuple(
            f"class/{name}"
            for name, metrics in result.classes.items()
            if metrics.truths == 0 and not self._evaluator._classes
        )
        figures = {
            name: value
            for name, value in result._native.to_flat().items()
            if not name.rpartition("/")[0].endswith(passing)
        }
        self._keys = tuple(dict.fromkeys([*self._keys, *figures]))
        values = (math.nan if (value := figures.get(key)) is None else value for key in self._keys)
        return dict(zip(self._keys, torch.tensor(list(values), dtype=torch.float64), strict=True))
