// An audit of labels, from files and as text or JSON.
#pragma once

#include <filesystem>
#include <string>

#include "detmetrics/check.hpp"
#include "detmetrics/io/inputs.hpp"

namespace detmetrics::report {

/// `detections` and `other_split` may be empty.
Audit check_files(const std::filesystem::path& truth, const std::filesystem::path& detections,
                  const std::filesystem::path& other_split, const Options& options = {},
                  const io::InputOptions& inputs = {}, const CheckOptions& wanted = {});

std::string audit_text(const Audit& audit);

/// The "detmetrics.audit" format of docs/labels.md.
std::string audit_json(const Audit& audit);

}  // namespace detmetrics::report
