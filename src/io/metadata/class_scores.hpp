// A threshold for each class: a table of class and score, or JSON as `thresholds` and `evaluate`
// write it.
#pragma once

#include <filesystem>

#include "detmetrics/metrics/operating_point.hpp"
#include "internal.hpp"

namespace detmetrics::io {

ClassScores read_class_scores(const std::filesystem::path& path);

}  // namespace detmetrics::io
