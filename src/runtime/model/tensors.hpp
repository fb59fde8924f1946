// The tensors around a forward pass: which input takes the picture, and what the others are given.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "detmetrics/runtime/backend.hpp"
#include "detmetrics/runtime/model.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

/// "[1, 3, 640, 640]", with "?" for a free length.
std::string shape_text(const Dimensions& shape);

/// The names and shapes of `tensors`, for a message.
std::string shapes_text(std::span<const Tensor> tensors);

/// Throws Error unless one input takes three planes of floats and the others can be supplied.
const Input& picture_input(const Signature& signature);

/// Runs `count` pictures of one `size`, whose planes are at the start of `planes`.
std::vector<Tensor> forward(Backend& backend, const std::shared_ptr<std::vector<float>>& planes,
                            std::size_t count, Size size);

}  // namespace detmetrics::runtime
