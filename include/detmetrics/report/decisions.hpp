// Checklists, thresholds and totals as text, JSON and CSV. docs/decisions.md describes the formats.
#pragma once

#include <string>

#include "detmetrics/io/decisions.hpp"

namespace detmetrics::report {

std::string checklist_text(const Checklist& list);
std::string checklist_json(const Checklist& list);
/// The table for a person to fill in.
std::string checklist_csv(const Checklist& list);

std::string thresholds_text(const Thresholds& thresholds);
std::string thresholds_json(const Thresholds& thresholds);
/// What --class-scores reads.
std::string thresholds_csv(const Thresholds& thresholds);

std::string totals_text(const Totals& totals);
std::string totals_json(const Totals& totals);

}  // namespace detmetrics::report
