"""Thresholds against statsmodels and MAPIE, on generated judgements."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from mapie.risk_control import BinaryClassificationController
from scipy import stats
from statsmodels.stats.multitest import multipletests

import detmetrics as dm


@pytest.mark.filterwarnings("ignore::UserWarning:mapie")
@pytest.mark.parametrize("seed", range(20))
def test_thresholds(seed):
    rng = np.random.default_rng(seed)
    score = rng.uniform(0.001, 0.999, rng.integers(60, 2000))
    logit = np.log(score / (1 - score))
    right = (rng.logistic(size=len(score)) < rng.uniform(0, 2) + rng.uniform(0.5, 3) * logit) * 1
    frame = pd.DataFrame({"score": score, "correct": right})
    own = dm.thresholds(frame, precision=0.9).classes["object"]

    fit = sm.GLM(right, sm.add_constant(logit), sm.families.Binomial()).fit(tol=1e-13)
    assert [own["intercept"], own["slope"]] == pytest.approx(fit.params)
    controller = BinaryClassificationController(lambda s: np.c_[1 - s, s], "precision", 0.9, 0.95)
    valid = controller.calibrate(score, right).valid_predict_params
    # MAPIE's floating point sometimes counts one error too many, so it may pass fewer.
    assert (own["certified_score"] or 1) <= min(valid, default=1) + 1e-12
    above = [right[score >= step / 100] for step in range(100)]
    tails = [stats.binom.cdf(len(each) - each.sum(), len(each), 0.1) for each in above]
    passed = np.flatnonzero(multipletests(tails, 0.05, "holm")[0]) / 100
    assert own["certified_score"] == min(passed, default=None)
