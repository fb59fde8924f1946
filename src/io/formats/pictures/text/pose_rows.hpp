// Tells YOLO's rows of a box and its keypoints from its rows of an outline, which look alike.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "detmetrics/core/decide.hpp"
#include "internal.hpp"

namespace detmetrics::io {

/// How many numbers after the box are those of keypoints: 0 for boxes and outlines. `declared` is
/// what a data.yaml says, and `stated` that the user called them poses. `question` has the readings
/// of a pose and of an outline.
std::size_t count_keypoint_numbers(const std::vector<std::vector<double>>& rows,
                                   std::optional<std::size_t> declared, bool stated,
                                   Question question, std::vector<std::string>& notes);

}  // namespace detmetrics::io
