"""Why a model fails. docs/diagnosis.md defines each part."""

from collections.abc import Sequence
from typing import Any

from detmetrics import _core
from detmetrics._core import diagnosis
from detmetrics.answer import Answer


class Diagnosis(Answer[diagnosis.Diagnosis]):
    """Each attribute is that part of the JSON. `print` shows them as tables."""

    def __init__(
        self,
        result: _core.Result,
        count_by: str | Sequence[str],
        alarm: int | Sequence[int],
        top: int,
    ) -> None:
        conditions = count_by.split(",") if isinstance(count_by, str) else count_by
        try:
            self._native = diagnosis.diagnose(
                result,
                [name.strip() for name in conditions],
                alarm if isinstance(alarm, Sequence) else [alarm],
                top,
            )
        except TypeError:
            raise _core.Error(
                "alarm and top take whole numbers, and count_by takes names"
            ) from None
        document = self.to_dict()
        self.errors: dict[str, Any] = document["errors"]
        """`ap`, and by kind of error the `counts` and the `lost_ap`."""
        self.strata: dict[str, dict[str, dict[str, Any]]] = document["strata"]
        """The same for each stratum: `strata["size"]["small"]["lost_ap"]["missed"]`."""
        self.calibration: dict[str, Any] | None = document["calibration"]
        """`ece`, and the `bins` of a reliability diagram."""
        self.size_cliff: dict[str, Any] | None = document["size_cliff"]
        """Recall and AP in `bins` of size, and the `half_size` at which AP halves."""
        self.worst: dict[str, Any] = document["worst"]
        """`images`, `misses`, `false_alarms`, and the `suspects` that may be missing labels."""
        self.counts: dict[str, dict[str, dict[str, int | None]]] = document["counts"]
        """`counts["hour"]["6"]` has `frames`, `truths` and `detections`."""
        self.alarms: list[dict[str, Any]] = document["alarms"]
        """For an alarm `over` a count: its precision, recall and false alarms per day."""
