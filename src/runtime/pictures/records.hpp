// The records of a run on pictures: COCO's, or GeoJSON's features.
#pragma once

#include <filesystem>
#include <string>

#include "runtime/pictures/decoded.hpp"
#include "runtime/run/task.hpp"

namespace detmetrics::runtime {

/// Gives features in degrees if `georeferenced` names the picture's file, and else annotations.
Entry picture_entry(const Decoded& source, const Frame& frame, const Detector& detector,
                    const std::filesystem::path& georeferenced);

/// `info` and `categories`. `seen` is one more than the highest class number that was given.
std::string coco_members(const Detector& detector, const Summary& summary, std::size_t seen);

}  // namespace detmetrics::runtime
