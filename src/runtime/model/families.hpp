// Tells the families apart by the outputs that they give.
#pragma once

#include <optional>
#include <span>
#include <utility>

#include "detmetrics/runtime/model.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

/// `outputs` answer one batch of pictures of `size`. If a `family` is given, they must fit it.
/// Throws Error if they fit no family or several.
std::pair<Family, Head> identify(std::span<const Tensor> outputs, Size size,
                                 const Signature& signature, std::optional<Family> family);

/// The model's metadata under `key`, or nothing.
std::string_view metadata(const Signature& signature, std::string_view key);

}  // namespace detmetrics::runtime
