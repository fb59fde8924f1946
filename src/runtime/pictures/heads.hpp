// The outputs of each family become detections, in the pixels of the model's input.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "detmetrics/runtime/backend.hpp"
#include "detmetrics/runtime/detector.hpp"
#include "detmetrics/runtime/model.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

/// What the model saw in one window.
struct Answer {
    std::vector<Detection> detections{};
    std::vector<std::span<const float>> masks{};  ///< For each, if the head has masks.
    bool full = false;     ///< It has a fixed number of places, and even the last is confident.
    bool has_nan = false;  ///< As after an overflow in half precision.
};

/// Decodes picture `item` of a batch of `count`. Throws Error if the outputs do not fit `head`.
Answer decode(const Head& head, std::span<const Tensor> outputs, std::size_t item,
              std::size_t count, Size input, float min_score);

/// The strides of the feature maps that have `cells` cells between them, or none if no usual set
/// has.
std::vector<int> strides_with(std::int64_t cells, Size input);

}  // namespace detmetrics::runtime
