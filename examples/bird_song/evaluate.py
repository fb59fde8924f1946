"""Boxes on spectrograms, and which bird sang when: python evaluate.py OUT_DIR"""

import sys
from pathlib import Path

import detmetrics as dm

BIRDBOX = {"iou": 0.25, "matching": "optimal", "min_count": 100, "duration": 60}


def main(data: Path, out: Path) -> None:
    truth, heard = data / "test", data / "test.json"

    print("\n## How well are songs found, also at the heath, which the model never heard?\n")
    validation = data / "validation", data / "validation.json"
    strata = {"conditions": data / "sites.csv", "by": "site,hour,duration,band"}
    result = dm.evaluate(truth, heard, validation=validation, **strata, **BIRDBOX)
    print(result)

    print("## Is any one-minute recording in both splits?\n")
    print(dm.check(truth, split=validation[0]).findings.get("leaked_image", "None is."))

    print("\n## How much of the error is in naming the species?\n")
    options = BIRDBOX | {"score": result.score}
    one_class = dm.evaluate(truth, heard, class_agnostic=True, **options)
    print(f"F1 is {result.overall.f1:.3f} by species and {one_class.overall.f1:.3f} as one class.")

    print("\n## Is the species in each three seconds, as BirdNET is asked?\n")
    windows = dm.evaluate(truth, heard, presence="window", window=3, duration=60).overall
    print(f"{windows.images} windows: cmAP {windows.ap:.3f}, ROC-AUC {windows.roc_auc:.3f}")

    print("\n## Would a wrong class mapping show?\n")
    for name in ("test.json", "test_wrong_mapping.json"):
        each = dm.evaluate(truth, data / name, score=result.score)
        print(f"{name}: IER {each.timeline.ier:.3f}, DER {each.timeline.der:.3f}", *each.warnings)

    print("\n## Which bird sang when? A paper's DER says little without its collar.\n")
    for convention, collar in (("pyannote", 0), ("pyannote", 0.25), ("dscore", 0.25)):
        rules = {"convention": convention, "collar": collar, "duration": 60}
        timeline = dm.evaluate(data / "test.rttm", heard, score=result.score, **rules).timeline
        time = timeline.diarization
        print(
            f"{convention}, collar {collar}: DER {timeline.der:.3f}, JER {timeline.jer:.3f}, "
            f"precision {time.precision:.3f}, recall {time.recall:.3f}"
        )

    print("\n## From which score can each species be trusted, if one only listens to a sample?\n")
    print(dm.thresholds(data / "judged.csv", probability=0.9, precision=0.9, confidence=0.95))

    (out / "report.html").write_text(result.to_html(title="Bird song"), "utf-8")


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from study_data import folders

    main(*folders("bird_song"))
