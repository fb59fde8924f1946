// Some exported graphs take a batch of any size, and answer for only its first pictures.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/model/tensors.hpp"

namespace detmetrics::runtime {

enum class Agreement : std::uint8_t { agrees, differs, nothing_seen };

/// Whether trial pictures get the same answers in a batch of `count` as alone.
Agreement try_batch(Backend& backend, const Model& model, std::size_t count);

/// The same for the last picture of a real batch, which needs a pass only if it came back empty.
Agreement try_last(Backend& backend, const Model& model, const Batch& batch,
                   std::span<const Tensor> outputs);

}  // namespace detmetrics::runtime
