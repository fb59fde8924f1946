// From two paths to a result.
#pragma once

#include <filesystem>

#include "detmetrics/io/inputs.hpp"
#include "detmetrics/options.hpp"
#include "detmetrics/result.hpp"

namespace detmetrics::io {

Result evaluate(const std::filesystem::path& truth, const std::filesystem::path& detections,
                const Options& options = {}, const InputOptions& inputs = {});

/// Joins and scores two sides that are already read.
Result evaluate(Annotations truth, Annotations detections, const Options& options = {});

}  // namespace detmetrics::io
