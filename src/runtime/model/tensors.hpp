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

/// Pictures of one `size`, at the start of `planes`.
struct Batch {
    std::shared_ptr<std::vector<float>> planes{};
    Size size{};
    std::vector<Size> unpadded{};  ///< For each picture, what a mask is to mark as its own.
};

/// Pictures of noise, one for each seed, because some exported graphs fail on a picture in which
/// nothing stands out. With the seed 2, the right half is black.
Batch trial_pictures(Size size, std::span<const unsigned> seeds);

/// Gives the outputs that are `wanted`, in that order, or all if none is named.
std::vector<Tensor> forward(Backend& backend, std::span<const Tensor> inputs,
                            std::span<const std::string> wanted);
std::vector<Tensor> forward(Backend& backend, const Batch& batch,
                            std::span<const std::string> wanted);

}  // namespace detmetrics::runtime
