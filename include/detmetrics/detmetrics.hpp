// All of the header-only core. Files are read by io/evaluate.hpp and written by report/report.hpp.
#pragma once

#include "detmetrics/evaluate.hpp"
#include "detmetrics/evaluator.hpp"
#include "detmetrics/geometry/mask.hpp"
#include "detmetrics/options.hpp"
#include "detmetrics/result.hpp"
