// Writes labels or detections in another format.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/io/inputs.hpp"

namespace detmetrics::report {

inline constexpr std::array<std::string_view, 4> target_names{"coco", "voc", "yolo", "csv"};

struct Conversion {
    std::string summary;
    std::vector<std::string> losses;  ///< What the input had and the output cannot hold.
};

/// Reads `path` as detections if it has scores, and otherwise as a truth.
io::Annotations read_either(const std::filesystem::path& path, const io::InputOptions& inputs,
                            unsigned threads = 0);

/// Writes a file, or for VOC and YOLO a new folder, whole or not at all.
/// `target` is one of `target_names`. If it is empty, the extension of `output` decides.
Conversion convert(io::Annotations labels, const std::filesystem::path& output,
                   std::string_view target = {});

}  // namespace detmetrics::report
