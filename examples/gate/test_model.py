"""The gate as a pytest test. Run it in the folder that holds the files."""

from detmetrics.gate import compare


def test_the_new_model_is_no_worse():
    comparison = compare(
        "truth.json",
        "baseline.json",
        "detections.json",
        rules="gate.toml",
        by="size",
        group_by="plot",
    )
    assert comparison.verdict != "fail", str(comparison)
