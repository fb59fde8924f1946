"""How sure one model's figures are."""

from __future__ import annotations

from functools import cached_property
from typing import Any, TypeAlias

from detmetrics import _core
from detmetrics._core import gate

RESAMPLES = 1000

Bounds: TypeAlias = dict[str, list[float] | None]
"""[low, high] by the name of the figure, or None where there is no interval."""


def resampling(group_by: str | None, resamples: int, seed: int) -> gate.Resampling:
    try:
        return gate.Resampling(group_by or "", resamples, seed)
    except TypeError:
        raise _core.Error(
            "give one column to group by, and whole numbers from 0 up as resamples and seed"
        ) from None


class Intervals:
    """A 95% interval for every figure, laid out as the result is. `print` shows the main ones."""

    def __init__(self, result: _core.Result, plan: gate.Resampling) -> None:
        self._result = result
        self._native = gate.intervals(result, plan)

    @cached_property
    def _document(self) -> dict[str, Any]:
        import json

        return dict(json.loads(self.to_json())["intervals"])

    @property
    def overall(self) -> Bounds:
        return dict(self._document["overall"])

    @property
    def classes(self) -> dict[str, Bounds]:
        return dict(self._document["classes"])

    @property
    def strata(self) -> dict[str, dict[str, dict[str, Any]]]:
        """`strata["size"]["small"]["overall"]["recall"]`"""
        return dict(self._document["strata"])

    def to_json(self) -> str:
        """The result's JSON, with these under "intervals"."""
        return gate.intervals_json(self._result, self._native)

    def __str__(self) -> str:
        return gate.intervals_text(self._result, self._native)
