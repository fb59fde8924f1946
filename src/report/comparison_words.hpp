// How a comparison and its checks are put into words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/gate/comparison.hpp"
#include "internal.hpp"

namespace detmetrics::report {

/// Counts are shown whole, and every other figure to three decimals.
int check_digits(const GateCheck& check);

std::string change_text(const GateCheck& check);
std::string change_interval_text(const GateCheck& check);

/// Its verdict, or "waived".
std::string_view outcome_of(const GateCheck& check);

/// Those that fail by size of drop, then those that hold up a pass, then the rest as they came.
std::vector<GateCheck> worst_first(std::vector<GateCheck> checks);

/// The verdict and its cause. Every name that a user gave goes through `quoted`.
std::string headline(const Comparison& comparison, std::string (*quoted)(std::string_view));

}  // namespace detmetrics::report
