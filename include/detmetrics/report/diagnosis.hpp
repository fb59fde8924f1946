// A diagnosis as text and JSON.
#pragma once

#include <string>

#include "detmetrics/diagnose.hpp"

namespace detmetrics::report {

std::string diagnosis_text(const Diagnosis& diagnosis);

/// The "detmetrics.diagnosis" format of docs/diagnosis.md.
std::string diagnosis_json(const Diagnosis& diagnosis);

}  // namespace detmetrics::report
