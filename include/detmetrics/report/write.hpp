// Writes a file whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>

namespace detmetrics::report {

/// Replaces the file at `path` in one step, so that a full disk or a kill leaves the earlier one
/// as it was. Throws Error if it cannot.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace detmetrics::report
