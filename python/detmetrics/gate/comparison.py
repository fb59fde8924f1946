"""What a comparison gives."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from detmetrics.answer import Answer
from detmetrics.extras import report_part
from detmetrics.options import StrPath
from detmetrics.result import Result

if TYPE_CHECKING:
    import pandas as pd

    from detmetrics._core import gate


class Comparison(Answer["gate.Comparison"]):
    """The verdict on some candidates, and the checks behind it. `print` shows them as tables."""

    def __init__(self, native: gate.Comparison) -> None:
        super().__init__(native)
        self.results = {name: Result(each) for name, each in native.results.items()}
        """Each model's result by its name, the baseline first."""

    @property
    def verdict(self) -> Literal["pass", "fail", "inconclusive"]:
        """The worst of the checks that are not waived."""
        return self._native.verdict

    @property
    def exit_code(self) -> int:
        """0 to go ahead, 1 if the gate failed, 3 if it is strict and inconclusive."""
        return self._native.exit_code

    @property
    def summary(self) -> str:
        """The verdict and its cause, in a line."""
        return str(self.to_dict()["summary"])

    @property
    def warnings(self) -> list[str]:
        return self._native.warnings

    @cached_property
    def checks(self) -> list[dict[str, Any]]:
        """Each has `metric`, `class`, `stratum`, `difference`, `interval`, `verdict` and more."""
        return list(self.to_dict()["checks"])

    @cached_property
    def slices(self) -> list[dict[str, Any]]:
        """What the search found significantly worse, surest first, in the form of checks."""
        return list(self.to_dict()["slices"])

    def to_frame(self) -> pd.DataFrame:
        """A pandas frame with a row for each check."""
        import pandas as pd

        return pd.DataFrame(self.checks)

    def to_csv(self) -> str:
        """A row for each check."""
        return self._native.to_csv()

    def to_markdown(self) -> str:
        """A comment for a pull request."""
        return self._native.to_markdown()

    def to_junit(self) -> str:
        """JUnit XML, with a test case for each check."""
        return self._native.to_junit()

    def to_html(self, *, title: str = "Model comparison", images: StrPath | None = None) -> str:
        """One page that works offline, with crops from `images`. It needs the `report` extra."""
        return str(report_part("page").comparison_page(self, title, images))

    def _repr_html_(self) -> str:
        return str(report_part("notebook").comparison_table(self))

    def changes_csv(self) -> str:
        """A row for each newly missed truth and each new false alarm."""
        return self._native.changes_csv()

    def __repr__(self) -> str:
        return f"<detmetrics.Comparison of {', '.join(self.results)}: {self.verdict}>"
