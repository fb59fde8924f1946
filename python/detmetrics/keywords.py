"""The types of the keyword options. `make stubs` writes this from the table in C++."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from detmetrics.tables import DataFrame

StrPath: TypeAlias = str | os.PathLike[str]


class ScoringOptions(TypedDict, total=False):
    """How to score. None means the default."""

    iou: float | None
    """match at this IoU or more (default 0.5)"""
    distance: float | None
    """match centres within this many pixels"""
    inside: bool | None
    """match a point, or a detection's centre, that lies in a box"""
    nwd: float | None
    """for tiny boxes: normalised Wasserstein distance at this scale, in the place of IoU"""
    matching: Literal["greedy", "optimal"] | None
    """default: greedy for IoU, otherwise optimal"""
    protocol: Literal["default", "coco", "voc07", "voc12", "ultralytics", "birdnet"] | None
    """whose rules to follow"""
    presence: str | None
    """score only whether each class is in each unit: image, sequence, window, recording, or
    conditions such as site:date"""
    score: float | str | None
    """count only detections that score S or more; AP always uses all. A rule chooses S: best (F1),
    best=BETA, precision=0.9, recall=0.9, alarms=PER_IMAGE, or count (least bias)"""
    class_score: Mapping[Any, float] | None
    """a class's own threshold"""
    per_class: bool | None
    """apply the rule in score (default best) to each class by itself"""
    confidence: float | None
    """make the rule precision= or recall= hold on new images with this confidence, like 0.95"""
    group_by: str | None
    """a condition whose images were sampled together, such as a site, or image. Intervals and
    guarantees default to a site or sequence that the data name"""
    by: str | Sequence[str] | None
    """split by size, crowding, a condition or an attribute: size,lighting,lighting:size"""
    size_edges: str | Sequence[float | str] | None
    """sides in pixels (default 32,96), or shares of the image (0.1%,2%)"""
    where: str | Sequence[str] | Mapping[str, object] | None
    """keep some images: lighting=dusk,dawn or site!=north"""
    map: Mapping[Any, str] | None
    """rename or merge a class, or name an id"""
    class_agnostic: bool | None
    """treat all classes as one"""
    min_count: int | None
    """leave out classes with fewer truths"""
    ignore_classes: str | Sequence[str] | None
    """its truths mark regions in which every detection is ignored"""
    song_gap: float | None
    """merge detections this close into songs"""
    merge: bool | None
    """the pieces that overlapping clips saw are merged, unless this is turned off"""
    convention: Literal["default", "pyannote", "dscore"] | None
    """whose IER, DER and JER"""
    collar: float | None
    """the time left out around each true boundary"""
    skip_overlap: bool | None
    """leave out the time with two truths or more"""
    segment: float | None
    """the length of a segment (default 1)"""
    event_collar: float | None
    """how far an event may be off (default 0.2)"""
    event_share: float | None
    """of its length, by which its end may be off too (default 0.5)"""
    onset_only: bool | None
    """match events by their start alone"""
    duration_edges: str | Sequence[float | str] | None
    """to split by duration (default 0.5,1,2,4 s)"""
    band_edges: str | Sequence[float | str] | None
    """to split by band (default 2000,4000,6000,8000 Hz)"""
    window: float | None
    """score presence in windows this long (default: the detections' own)"""
    min_overlap: float | None
    """a sound is in a window that holds this much of it, or half (default 0.5)"""
    threads: int | None
    """default: every core. It never changes a result"""


class FileOptions(ScoringOptions, total=False):
    """How to read files, as well as how to score them."""

    truth_format: str | None
    """audacity, birdbox, birdnet, camtrap-dp, coco, coco-camera-traps, csv, cvat, dcase, dota,
    geojson, hawkears, kitti, label-studio, labelme, labels, megadetector, megadetector-species,
    mot, raven, rttm, soundscape, species-columns, speciesnet, speciesnet-species, text-cxcywh,
    text-xywh, text-xyxy, ultralytics, via, visdrone, voc, wildlife-insights, yolo, yolo-pose, yolo-
    segment (default: found from the content)"""
    detections_format: str | None
    """likewise"""
    shape: Literal["box", "point", "polygon", "mask", "keypoints", "time", "time-frequency"] | None
    """what to compare. point takes the centres of detections' boxes"""
    classes: StrPath | None
    """class names, for formats that have only numbers"""
    images: StrPath | None
    """the pictures, which give image sizes and empty frames"""
    conditions: StrPath | DataFrame | None
    """CSV or .xlsx, with a row per image or per plot"""
    columns: Mapping[Any, str] | None
    """name a table's column: image=Photo, label=Species, xmin=Left, ..."""
    box_format: str | Sequence[str] | None
    """what four ambiguous numbers mean. Two, as in xywh,xyxy, are the truth's and the
    detections'"""
    not_run: Literal["skip", "missed"] | None
    """for images of the truth that the model was not run on"""
    unlabelled: Literal["skip", "empty"] | None
    """for detections on images that the truth does not list"""
    join_by: Literal["id", "name", "order"] | None
    """pair images so, whatever their file names or folders say"""
    date_order: Literal["dmy", "mdy"] | None
    """how to read a date such as 03/04/2024"""
    class_scores: StrPath | None
    """a table of class and score, or the output of thresholds"""
    taxonomy: StrPath | None
    """a table with a column for each rank, and any others of names"""
    rank: Literal["kingdom", "phylum", "class", "order", "family", "genus", "species"] | None
    """score at this rank. A right name above it is too vague"""
    sequence_gap: float | None
    """pictures from one camera up to this far apart are a sequence"""
    sigmas: str | Sequence[float | str] | None
    """the scatter of each keypoint (default: COCO's 17)"""
    uem: StrPath | None
    """each recording's scored time, or its duration"""
    duration: float | None
    """the length of every recording"""
