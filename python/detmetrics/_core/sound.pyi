from typing import Final

class TimeErrors:
    total: Final[float]
    correct: Final[float]
    missed: Final[float]
    false_alarm: Final[float]
    confusion: Final[float]
    precision: Final[float | None]
    recall: Final[float | None]

class JaccardErrors:
    labels: Final[int]
    missed: Final[float | None]
    false_alarm: Final[float | None]

class EventCounts:
    truths: Final[int]
    detections: Final[int]
    tp: Final[int]
    substitutions: Final[int]
    deletions: Final[int]
    insertions: Final[int]
    precision: Final[float | None]
    recall: Final[float | None]
    f1: Final[float | None]
    error_rate: Final[float | None]

class TimelineFigures:
    ier: Final[float | None]
    der: Final[float | None]
    jer: Final[float | None]
    named_jer: Final[float | None]
    segment_f1: Final[float | None]
    segment_accuracy: Final[float | None]
    event_f1: Final[float | None]
    hours: Final[float | None]
    false_alarms_per_hour: Final[float | None]
    identification: Final[TimeErrors]
    diarization: Final[TimeErrors]
    jaccard: Final[JaccardErrors]
    named_jaccard: Final[JaccardErrors]
    segments: Final[EventCounts]
    events: Final[EventCounts]

class Timeline(TimelineFigures):
    classes: Final[dict[str, TimelineFigures]]
    strata: Final[dict[str, dict[str, TimelineFigures]]]
