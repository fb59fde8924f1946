"""What results, comparisons, diagnoses, audits and decisions share: C++ writes them out."""

from typing import Any, Generic, Protocol, TypeVar


class _Written(Protocol):
    def to_json(self) -> str: ...
    def to_text(self) -> str: ...


_Native = TypeVar("_Native", bound=_Written)


class Answer(Generic[_Native]):
    def __init__(self, native: _Native) -> None:
        self._native = native

    def to_dict(self) -> dict[str, Any]:
        """What `to_json` holds."""
        import json

        document: dict[str, Any] = json.loads(self.to_json())
        return document

    def to_json(self) -> str:
        return self._native.to_json()

    def __str__(self) -> str:
        return self._native.to_text()
