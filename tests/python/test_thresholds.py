"""Score rules and curves, against scoring at every threshold in turn."""

import pytest

import detmetrics as dm
from scenes import FAR, A, B, dataset, found, random_scene, truth


def f_beta(metrics, beta):
    return (1 + beta**2) * metrics.tp / (beta**2 * metrics.truths + metrics.tp + metrics.fp)


RULES = {
    "best": lambda m: m.f1,
    "best=2": lambda m: f_beta(m, 2),
    "precision=0.3": lambda m: m.recall if m.precision >= 0.3 else -1,
    "recall=0.3": lambda m: m.precision if m.recall >= 0.3 else -1,
    "alarms=1.5": lambda m: m.recall if m.fp / m.images <= 1.5 else -1,
    "count": lambda m: -abs(m.count_bias),
}


@pytest.mark.parametrize("seed", range(3))
def test_rules_and_curves(write, seed):
    truths, detections = random_scene(seed, crowds=True)
    for detection in detections:
        detection["score"] = round(detection["score"], 1 + seed % 2)
    files = write("truth.json", truths), write("detections.json", detections)
    cuts = sorted({detection["score"] for detection in detections}, reverse=True)
    at = {cut: dm.evaluate(*files, score=cut) for cut in cuts}

    whole = dm.evaluate(*files)
    for name in (None, "pigeon"):
        curve = whole.curve(name, beta=0.5)
        metrics = [at[cut].classes[name] if name else at[cut].overall for cut in curve.score]
        assert curve.precision.tolist() == [m.precision for m in metrics]
        assert curve.recall.tolist() == [m.recall for m in metrics]
        assert curve.f_beta == pytest.approx([f_beta(m, 0.5) for m in metrics])

    usable = [cut for cut in cuts if at[cut].overall.precision is not None]
    for rule, merit in RULES.items():
        expected = max(usable, key=lambda cut, merit=merit: merit(at[cut].overall))
        if merit(at[expected].overall) == -1:
            with pytest.raises(dm.Error, match="no score threshold gives"):
                whole.choose_score(rule)
            continue
        result = dm.evaluate(*files, score=rule)
        assert result.score == whole.choose_score(rule) == expected
        assert result.overall == at[expected].overall
        assert result.overall.ap == whole.overall.ap
    assert whole.overall.best_score == whole.choose_score("best")


def test_a_threshold_is_chosen_on_validation_and_applied_to_the_test(write, score):
    truths = dataset([truth(A), truth(B)])
    validation = (
        write("val.json", truths),
        write("val-found.json", [found(A, 0.6), found(FAR, 0.3)]),
    )
    result = score(truths, [found(A, 0.7), found(B, 0.5)], validation=validation)
    assert (result.score, result.overall.recall, result.overall.best_score) == (0.6, 0.5, 0.5)


def test_an_unreachable_floor_says_what_is_reachable(score):
    with pytest.raises(dm.Error, match=r"recall=0\.9\. The nearest is 0\.5, at score 0\.7"):
        score(dataset([truth(A), truth(B)]), [found(A, 0.7)], score="recall=0.9")
