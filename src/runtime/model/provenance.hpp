// All that decides a run's detections, as it is recorded in the output.
#pragma once

#include <nlohmann/json.hpp>

#include "detmetrics/runtime/detector.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

/// The "model" and "settings" of the output's `info`.
nlohmann::ordered_json provenance(const Detector& detector);

/// The part of those that any model has.
nlohmann::ordered_json provenance(const Signature& signature);

}  // namespace detmetrics::runtime
