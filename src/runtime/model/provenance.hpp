// All that decides a run's detections, as it is recorded in the output.
#pragma once

#include <nlohmann/json.hpp>

#include "detmetrics/runtime/detector.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

/// The "model" and "settings" of the output's `info`.
nlohmann::ordered_json provenance(const Detector& detector);

}  // namespace detmetrics::runtime
