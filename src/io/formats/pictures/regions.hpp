// What the labelling tools have in common: shapes in groups, and a class among a region's fields.
#pragma once

#include <string>
#include <vector>

#include "io/formats/collector.hpp"

namespace detmetrics::io {

/// Shapes of one class in one group become one object, as in the COCO exports of CVAT and LabelMe.
/// `groups` has the group of each mark, or nothing. Returns how many shapes were merged away.
std::size_t merge_groups(std::vector<Mark>& marks, const std::vector<std::string>& groups);

/// Gives each mark the class that one of its attributes holds: the one that the user named, the
/// one with a usual name, or the only one of `candidates`. A mark with none gets `unnamed_class`.
/// `doubts` is told which attribute it was.
void take_classes_from_attribute(std::vector<Frame>& frames, const Dictionary& candidates,
                                 const std::string& source, const ReadOptions& options,
                                 Doubts& doubts);

}  // namespace detmetrics::io
