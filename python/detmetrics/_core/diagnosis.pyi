from collections.abc import Sequence

from detmetrics._core import Result

class Diagnosis:
    def to_text(self) -> str: ...
    def to_json(self) -> str: ...

def diagnose(
    result: Result, count_by: Sequence[str], alarms: Sequence[int], top: int
) -> Diagnosis: ...
