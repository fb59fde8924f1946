// The readers. Each fills the same tables; read.cpp chooses among them.
#pragma once

#include <filesystem>

#include "detmetrics/io/annotations.hpp"

namespace detmetrics::io {

Annotations read_coco(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace detmetrics::io
