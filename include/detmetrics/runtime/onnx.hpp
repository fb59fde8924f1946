// The native ONNX Runtime backend. It exists, and DETMETRICS_ONNXRUNTIME is defined, if CMake found
// that library when detmetrics was built.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "detmetrics/runtime/backend.hpp"

#ifndef DETMETRICS_ONNXRUNTIME
#error "detmetrics was built without ONNX Runtime. Configure it with -Donnxruntime_ROOT=PREFIX"
#endif

namespace detmetrics::runtime {

/// Loads an ONNX file on "cpu", "cuda" or "tensorrt". Throws Error if that device cannot be used.
std::shared_ptr<Backend> open_onnx(const std::filesystem::path& path,
                                   std::string_view device = "cpu", unsigned threads = 0);

}  // namespace detmetrics::runtime
