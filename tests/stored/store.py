"""Stores generated scenes with the installed release: `python tests/stored/store.py FOLDER`.

Each release that changes a stored format gets a folder, which later ones must open.
"""

import json
import pickle
import sys
from pathlib import Path

import detmetrics as dm

sys.path.insert(0, str(Path(__file__).parents[1]))
from outlines import keypoint_scene, mask_scene
from scenes import as_batches, random_scene

SONGS = "Filename,Start Time (s),End Time (s),Low Freq (Hz),High Freq (Hz),Species"
SOUND = (
    f"{SONGS}\na.wav,1,5,2000,4500,wren\na.wav,8,9.5,300,900,owl\nb.wav,2,3,2000,4000,wren\n",
    f"{SONGS},Confidence\na.wav,1,3,2100,4400,wren,0.9\na.wav,3.1,5,2100,4600,wren,0.4\n"
    "a.wav,8,9.4,300,950,crow,0.6\nb.wav,2,3,2000,3900,wren,0.3\nb.wav,20,21,300,900,crow,0.2\n",
)
SCENES = {
    "boxes": random_scene(1, images=4, most=4, crowds=True),
    "masks": mask_scene(1, images=2),
    "keypoints": keypoint_scene(1, images=1),
    "sound": SOUND,
}
CASES = {
    "box": ("boxes", {"by": "lighting:size", "score": "best", "map": {"gull": "corvid"}}),
    "point": ("boxes", {"shape": "point", "distance": 9, "where": "lighting=day,dusk"}),
    "nwd": ("boxes", {"nwd": 20, "size_edges": "0.1%,2%", "by": "size", "min_count": 2}),
    "polygon": ("boxes", {"shape": "polygon", "ignore_classes": "gull"}),
    "mask": ("masks", {"shape": "mask", "protocol": "coco", "by": "size"}),
    "keypoints": ("keypoints", {"shape": "keypoints", "protocol": "coco"}),
    "time": ("sound", {"shape": "time", "by": "band", "collar": 0.2, "duration": 60}),
    "songs": (
        "sound",
        {"song_gap": 0.5, "score": "best", "map": {"crow": "owl"}, "by": "duration"},
    ),
}


def store(folder):
    folder.mkdir()
    paths = {}
    for name, sides in SCENES.items():
        suffix = "csv" if name == "sound" else "json"
        paths[name] = [folder / f"{name}_{side}.{suffix}" for side in ("truth", "detections")]
        for path, side in zip(paths[name], sides, strict=True):
            path.write_text(side if name == "sound" else json.dumps(side, separators=",:"))
    index = {}
    for name, (scene, options) in CASES.items():
        result = dm.evaluate(*paths[scene], **options)
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(result))
        (folder / f"{name}_baseline.json").write_text(result.to_baseline())
        files = [path.name for path in paths[scene]]
        index[name] = {"files": files, "options": options, "result": result.to_dict()}
    evaluator = dm.Evaluator(box_format="xywh", iou=0.35, by="size")
    evaluator.update(*as_batches(*SCENES["boxes"]))
    (folder / "evaluator.pickle").write_bytes(pickle.dumps(evaluator))
    index["evaluator"] = {"result": evaluator.compute().to_dict()}
    (folder / "index.json").write_text(json.dumps(index, separators=",:"))


if __name__ == "__main__":
    store(Path(sys.argv[1]))
