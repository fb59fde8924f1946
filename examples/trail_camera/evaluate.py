"""Three versions of a trail camera's model: python evaluate.py OUT_DIR"""

import sys
from pathlib import Path

import detmetrics as dm

VERSIONS = ["v1", "v2", "v3"]


def main(data: Path, out: Path) -> None:
    def evaluate(version: str, part: str, **options: object) -> dm.Result:
        files = data / "labels" / part, data / version / part
        return dm.evaluate(*files, classes=data / "data.yaml", **options)

    print("\n## Which threshold gives the best F1 on validation?\n")
    scores = {version: evaluate(version, "val", score="best").score for version in VERSIONS}
    print(scores)

    print("\n## What does the pooled test score of v2 hide? Sizes in pixels, then as shares.\n")
    result = evaluate("v2", "test", score=scores["v2"], by="size", size_edges=[16, 96])
    print(result)
    shares = evaluate("v2", "test", score=scores["v2"], by="size", size_edges=["2%"])
    for size, stratum in shares.strata["size"].items():
        all_ = stratum.overall
        print(f"{size} of the picture: {all_.truths} animals, {all_.found} found, {all_.tp} named")

    print("\n## How do the versions do in the field?\n")
    field = {version: evaluate(version, "field", score=scores[version]) for version in VERSIONS}
    for version, each in field.items():
        counts = each.overall
        print(
            f"{version}: found {counts.found} of {counts.truths}, named {counts.tp}, "
            f"left {counts.empty_images_clean} of {counts.empty_images} empty scenes empty"
        )

    print("\n## On so few animals, does v2 really find more than v1?\n")
    blind = [evaluate(v, "field", score=scores[v], class_agnostic=True) for v in ("v1", "v2")]
    rules = {"defaults": False, "rule": [{"metric": "recall"}]}
    print(dm.compare(*blind, names=["v1", "v2"], rules=rules, search=False))

    print("\n## As a filter of blanks: how many does each version remove, and what does it lose?\n")
    for version in VERSIONS:
        options = {"presence": "image", "class_agnostic": True, "score": scores[version]}
        frames = evaluate(version, "field", **options).overall
        print(f"{version}: removes {frames.tn} blanks and loses {frames.fn} occupied pictures")

    page = result.to_html(title="Trail camera, v2 on the test set", images=data / "images/test")
    (out / "report.html").write_text(page, "utf-8")


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from study_data import folders

    main(*folders("trail_camera"))
