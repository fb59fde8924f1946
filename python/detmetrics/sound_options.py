"""The keyword options that hold only for sound."""

from collections.abc import Sequence
from typing import Literal, TypedDict


class SoundOptions(TypedDict, total=False):
    """How to score sound. Times are in seconds, and None means the default."""

    song_gap: float | None
    """Merge the detections of a class that lie at most this far apart into songs."""
    merge: bool | None
    """If False, not even the pieces that overlapping clips saw are merged."""
    convention: Literal["default", "pyannote", "dscore"] | None
    collar: float | None
    """The time left out around each true boundary: in all, or for dscore on each side."""
    skip_overlap: bool | None
    """Leave out the time in which two truths or more sound at once."""
    segment: float | None
    """The length of a segment. The default is 1."""
    event_collar: float | None
    """How far an event's start or end may be off. The default is 0.2."""
    event_share: float | None
    """An end may also be off by this share of the truth's length. The default is 0.5."""
    onset_only: bool | None
    duration_edges: str | Sequence[float] | None
    band_edges: str | Sequence[float] | None
    """In Hz."""
