// From two paths to a result.
#pragma once

#include <filesystem>

#include "detmetrics/io/inputs.hpp"
#include "detmetrics/options.hpp"
#include "detmetrics/result.hpp"

namespace detmetrics::io {

Result evaluate(const Source& truth, const Source& detections, const Options& options = {},
                const InputOptions& inputs = {});

/// Joins and scores two sides that are already read.
Result evaluate(Annotations truth, Annotations detections, const Options& options = {},
                const InputOptions& inputs = {});

/// `options`, with the threshold that their score rule, or else the best F1, gives on a validation
/// set. What describes the test set alone, such as its strata and filters, is not applied there.
Options validated(const Source& truth, const Source& detections, Options options,
                  const InputOptions& inputs = {});

}  // namespace detmetrics::io
