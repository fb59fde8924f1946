// What an ONNX file's graph says, and ONNX Runtime does not tell.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "detmetrics/runtime/backend.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

struct OnnxGraph {
    /// Throws Error if the file cannot be read. One that is no ONNX says nothing.
    explicit OnnxGraph(const std::filesystem::path& path);

    std::vector<std::string> weight_files;  ///< Relative to the file's folder, and sorted.
    /// "score_floor" is what the graph holds scores against, and "scoring" may be "softmax".
    decltype(Signature::metadata) metadata;
};

}  // namespace detmetrics::runtime
