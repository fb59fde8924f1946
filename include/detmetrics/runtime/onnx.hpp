// The native ONNX Runtime backend. detmetrics::runtime holds it only if CMake found that library
// when detmetrics was built: configure with -Donnxruntime_ROOT=PREFIX.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "detmetrics/runtime/backend.hpp"

namespace detmetrics::runtime {

/// Loads an ONNX file on "cpu", "cuda" or "tensorrt", or on another GPU than the first, as in
/// "cuda:1". Throws Error if that device cannot be used.
std::shared_ptr<Backend> open_onnx(const std::filesystem::path& path,
                                   std::string_view device = "cpu", unsigned threads = 0,
                                   bool tf32 = false);

}  // namespace detmetrics::runtime
