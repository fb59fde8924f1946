// The readers. Each fills the same tables; read.cpp chooses among them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "detmetrics/io/annotations.hpp"
#include "io/parse/folder.hpp"

namespace detmetrics::io {

Annotations read_coco(const std::filesystem::path& path, const ReadOptions& options);
Annotations read_csv(const std::filesystem::path& path, const ReadOptions& options);

/// COCO that is already in memory. `name` is for messages.
Annotations read_coco_text(const std::string& name, std::string_view text,
                           const ReadOptions& options);

}  // namespace detmetrics::io
