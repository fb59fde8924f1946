// A result as text, JSON and CSV.
#pragma once

#include <string>

#include "detmetrics/text/result.hpp"

namespace detmetrics::report {

/// Tables for a terminal, under a line that says what was read.
inline std::string to_text(const Result& result) { return detail::result_text(result); }

/// The "detmetrics.result" format of docs/command-line.md.
std::string to_json(const Result& result);

/// Every figure, with a row for each stratum and class.
std::string to_csv(const Result& result);

/// A row for each hit, miss, false alarm and ignored detection.
std::string matches_csv(const Result& result);

/// Precision, recall and F-beta at every score, pooled and for each class.
std::string curves_csv(const Result& result, double beta = 1);

}  // namespace detmetrics::report
