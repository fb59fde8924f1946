// A model's scored detections in a compact file, to stand in for them in later comparisons.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "detmetrics/result.hpp"

namespace detmetrics::io {

/// The "detmetrics.baseline" format of docs/gate.md.
std::string to_baseline(const Result& result);

bool is_baseline(const std::filesystem::path& path);

/// Scores a saved baseline on the truth of `candidate`, with its strata. Throws Error unless that
/// truth and the settings are those that the baseline was saved with. Its threshold is `frozen` if
/// that is given, or else the one that was saved, or else the one that `options` ask for.
Result read_baseline(const std::filesystem::path& path, const Result& candidate,
                     const Options& options, std::optional<double> frozen = {});

}  // namespace detmetrics::io
