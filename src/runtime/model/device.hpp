// Where a model runs, and what ONNX Runtime is asked for there, from either language.
#pragma once

#include <string>
#include <string_view>

#include "detmetrics/runtime/backend.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

struct Device {
    /// From "cpu", "cuda", "cuda:1" or "tensorrt". Throws Error for anything else.
    Device(std::string_view text, bool allow_tf32);

    /// None for the CPU. TensorRT keeps its engines in a folder for the model with that hash.
    [[nodiscard]] Providers providers(std::string_view sha256) const;
    /// Makes that folder, and tells TensorRT what it takes only from the environment.
    void prepare(std::string_view sha256) const;

    std::string kind;
    int number = 0;
    bool tf32;
};

}  // namespace detmetrics::runtime
