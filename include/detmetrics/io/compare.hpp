// From the paths of a truth and some models to a comparison.
#pragma once

#include <string>
#include <vector>

#include "detmetrics/gate/comparison.hpp"
#include "detmetrics/io/inputs.hpp"

namespace detmetrics::io {

/// The first of `models` is the baseline, and may be a saved one. Without `names`, the models are
/// called after their files.
Comparison compare(const Source& truth, const std::vector<Source>& models,
                   const CompareOptions& settings = {}, const Options& options = {},
                   const InputOptions& inputs = {}, std::vector<std::string> names = {});

/// The same for results that are already scored.
Comparison compare(const std::vector<Result>& results, const CompareOptions& settings = {},
                   std::vector<std::string> names = {});

}  // namespace detmetrics::io
