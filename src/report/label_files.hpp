// The writers of the four label formats.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "detmetrics/io/annotations.hpp"
#include "internal.hpp"

namespace detmetrics::report {

/// Relative paths and their text. A format that is one file has one, with no path.
using LabelFiles = std::vector<std::pair<std::string, std::string>>;

LabelFiles coco_files(const io::Annotations& labels);
LabelFiles voc_files(const io::Annotations& labels);
LabelFiles yolo_files(const io::Annotations& labels);
LabelFiles csv_files(const io::Annotations& labels);

}  // namespace detmetrics::report
