// From files to a list of what to check, to thresholds, and to totals.
#pragma once

#include <string>
#include <string_view>

#include "detmetrics/estimate.hpp"
#include "detmetrics/io/inputs.hpp"
#include "detmetrics/sample.hpp"
#include "detmetrics/thresholds.hpp"

namespace detmetrics::io {

/// What the column "format" of a checklist holds.
inline constexpr std::string_view checklist_format = "detmetrics.sample/1";

Checklist draw_sample(const Source& detections, const SamplePlan& plan, const Options& options = {},
                      const InputOptions& inputs = {});

/// Reads a table of judged detections, a folder of them, or BirdNET's review folders.
/// `columns` may name the label, score, correct and weight, and `group_by` any other column.
Judgements read_judgements(const Source& judged, const ColumnNames& columns = {},
                           const std::string& group_by = {});

/// `detections` list the whole survey, and `truth` the labelled part: as labels, or as a table of
/// images and counts. `checklist` is the one that those images came from, if any.
Totals estimate(const Source& truth, const Source& detections, const Options& options = {},
                const InputOptions& inputs = {}, const Source& checklist = {});

}  // namespace detmetrics::io
