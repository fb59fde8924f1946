// The files in a folder and all its subfolders.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "internal.hpp"

namespace detmetrics::io {

/// In lower case and without the dot. Empty if there is none.
std::string extension_of(std::string_view path);
std::string_view file_name_of(std::string_view path);
bool is_picture(std::string_view path);

/// A folder's files, or a single file.
struct Listing {
    std::filesystem::path path{};    ///< The folder or file that was asked for.
    std::filesystem::path folder{};  ///< What `files` are relative to.
    std::vector<std::string> files{};

    [[nodiscard]] bool single_file() const { return path != folder; }
    [[nodiscard]] std::string path_of(std::string_view file) const;
    [[nodiscard]] std::vector<std::string> with_extension(std::string_view extension) const;
};

/// Sorted, and without the hidden files that editors and archivers leave behind.
Listing list_files(const std::filesystem::path& path);

}  // namespace detmetrics::io
