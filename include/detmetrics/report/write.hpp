// Writes a file whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace detmetrics::report {

/// Replaces the file at `path` in one step, so that a full disk or a kill leaves the earlier one
/// as it was. Throws Error if it cannot.
void write_file(const std::filesystem::path& path, std::string_view text);

/// Makes the folder `path` with these files, by relative path, in one step. Throws Error if it is
/// there and not empty, or if two files have one path.
void write_folder(const std::filesystem::path& path,
                  const std::vector<std::pair<std::string, std::string>>& files);

}  // namespace detmetrics::report
