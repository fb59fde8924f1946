#include "io/parse/folder.hpp"

#include <algorithm>
#include <system_error>

#include "detmetrics/core/error.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

namespace fs = std::filesystem;

/// `ancestors` are the folders on the way here, so that a link back up is not followed.
void list_into(std::vector<std::string>& files, const fs::path& folder, const std::string& prefix,
               std::vector<fs::path>& ancestors) {
    const fs::path real = fs::canonical(folder);
    if (std::ranges::find(ancestors, real) != ancestors.end()) return;
    ancestors.push_back(real);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string_view name = file_name_of(entry.path().native());
        if (name.starts_with('.') || name == "__MACOSX" || name == "@eaDir") continue;
        std::error_code broken_link;
        if (entry.is_directory(broken_link)) {
            list_into(files, entry.path(), concat(prefix, name, '/'), ancestors);
        } else {
            files.push_back(concat(prefix, name));
        }
    }
    ancestors.pop_back();
}

}  // namespace

std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string extension_of(std::string_view path) {
    const std::size_t dot = path.find_last_of("./");
    return dot == not_found || path[dot] == '/' ? std::string() : lowercase(path.substr(dot + 1));
}

bool is_picture(std::string_view path) {
    return is_among(extension_of(path), {"jpg", "jpeg", "png", "tif", "tiff", "bmp", "webp", "gif",
                                         "jp2", "heic", "avif", "ppm", "dng", "jfif", "mpo"});
}

std::string Listing::path_of(std::string_view file) const {
    const std::string& base = folder.native();
    if (base.empty() || file.starts_with('/')) return std::string(file);
    return concat(base, base.ends_with('/') ? "" : "/", file);
}

std::vector<std::string> Listing::with_extension(std::string_view extension) const {
    if (single_file()) return files;
    std::vector<std::string> chosen;
    for (const std::string& file : files) {
        if (extension_of(file) == extension) chosen.push_back(file);
    }
    return chosen;
}

Listing list_files(const fs::path& path) {
    std::error_code failure;
    if (!fs::is_directory(path, failure)) {
        if (failure) throw Error(path.string(), ": ", failure.message());
        return {path, path.parent_path(), {path.filename().string()}};
    }
    Listing listing{path, path, {}};
    try {
        std::vector<fs::path> ancestors;
        list_into(listing.files, path, "", ancestors);
    } catch (const fs::filesystem_error& error) {
        throw Error(error.path1().string(), ": ", error.code().message());
    }
    std::ranges::sort(listing.files);
    return listing;
}

}  // namespace detmetrics::io
