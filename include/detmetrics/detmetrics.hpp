// All of the header-only core. Files are read by io/evaluate.hpp and written by report/report.hpp.
#pragma once

#include "detmetrics/core/standard.hpp"

#ifdef DETMETRICS_SUPPORTED
#include "detmetrics/compare.hpp"
#include "detmetrics/evaluator.hpp"
#include "detmetrics/geometry/keypoints.hpp"
#include "detmetrics/geometry/mask.hpp"
#include "detmetrics/rows.hpp"
#include "detmetrics/text/comparison.hpp"
#include "detmetrics/text/result.hpp"
#endif
