"""Crows and pigeons in sown fields: python evaluate.py OUT_DIR"""

import sys
from pathlib import Path

import detmetrics as dm

IOU = 0.35  # On a bird of 16 pixels, a shift of 3 in each direction already fails 0.5.
ANCHORS = {"anchor_scales": [16, 32, 64, 128, 256], "anchor_ratios": [0.5, 1, 2]}
ALARM = 5


def main(data: Path, out: Path) -> None:
    labels, plots = data / "labels", data / "plots.csv"

    print("\n## How large are the birds, and do the anchors fit them?\n")
    print(dm.check(labels, conditions=plots, iou=IOU, **ANCHORS))

    print("## How well is each species found, by size and by soil?\n")
    result = dm.evaluate(
        labels, data / "detections.json", iou=IOU, score=0.4, conditions=plots, by="size,soil"
    )
    print(result)

    print("## How sure is that, when frames of one plot are alike?\n")
    intervals = result.intervals(group_by="plot")
    print(intervals)

    print(
        f"## Do the counts follow the birds by date and hour, and is an alarm over {ALARM} right?\n"
    )
    diagnosis = result.diagnose(count_by="date,hour", alarm=ALARM)
    for by, levels in diagnosis.counts.items():
        for level, counts in levels.items():
            print(f"{by} {level:>10}: {counts['truths']} birds, {counts['detections']} counted")
    (alarm,) = diagnosis.alarms
    print(
        f"\nThe alarm is right {alarm['tp']} times, false {alarm['fp']} and missing {alarm['fn']}."
    )

    page = result.to_html(title="Crows and pigeons in sown fields", intervals=intervals)
    (out / "report.html").write_text(page, "utf-8")


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from study_data import folders

    main(*folders("field_birds"))
