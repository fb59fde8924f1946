// The figures of sound, for the reports that hold them.
#pragma once

#include <string>

#include "detmetrics/result.hpp"
#include "report/json.hpp"

namespace detmetrics::report {

/// Adds `timeline`, and the settings for sound.
void add_timeline(Json& json, const Result& result);

std::string timeline_text(const Result& result);

}  // namespace detmetrics::report
