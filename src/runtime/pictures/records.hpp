// The records of a run on pictures: COCO's, or GeoJSON's features.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "runtime/run/task.hpp"

namespace detmetrics::runtime {

/// A picture, or a frame of a video, as it came from its file.
struct Decoded {
    std::string file{};
    std::optional<Index> frame{};
    Picture picture{};
    std::string failure{};
    double ms = 0;
};

/// Gives features in degrees if `georeferenced` names the picture's file, and else annotations.
Entry picture_entry(const Decoded& source, const Frame& frame, const Detector& detector,
                    const std::filesystem::path& georeferenced);

/// `info` and `categories`. `seen` is one more than the highest class number that was given.
std::string coco_members(const Detector& detector, const Summary& summary, std::size_t seen);

}  // namespace detmetrics::runtime
