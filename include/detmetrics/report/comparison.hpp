// A comparison, and one model's intervals, for people and for CI systems. See docs/gate.md.
#pragma once

#include <string>

#include "detmetrics/intervals.hpp"
#include "detmetrics/text/comparison.hpp"

namespace detmetrics::report {

using detail::comparison_text;

/// The "detmetrics.comparison" format.
std::string comparison_json(const Comparison& comparison);

/// A row for each check.
std::string comparison_csv(const Comparison& comparison);

/// A comment for a pull request: at most 25 lines, and then folds.
std::string comparison_markdown(const Comparison& comparison);

/// A test case for each check. An inconclusive one is skipped, or failed if the gate is strict
/// and it is not waived.
std::string comparison_junit(const Comparison& comparison);

/// A row for each newly missed truth and each new false alarm.
std::string changes_csv(const Comparison& comparison);

/// The main figures of each class and stratum, with their intervals.
std::string intervals_text(const Result& result, const Intervals& intervals);

/// The "detmetrics.result" format, with its "intervals".
std::string intervals_json(const Result& result, const Intervals& intervals);

}  // namespace detmetrics::report
