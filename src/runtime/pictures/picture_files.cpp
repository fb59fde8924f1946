#include <algorithm>

#include "detmetrics/core/error.hpp"
#include "detmetrics/runtime/picture.hpp"
#include "io/parse/folder.hpp"

namespace detmetrics::runtime {
namespace {

namespace fs = std::filesystem;

/// Absolute, without a final slash, and with links left as the user named them.
fs::path full_path(const fs::path& path) {
    const fs::path full = fs::absolute(path).lexically_normal();
    return full.has_filename() ? full : full.parent_path();
}

fs::path common_folder(const fs::path& a, const fs::path& b) {
    fs::path shared;
    const auto end = std::ranges::mismatch(a, b).in1;
    for (auto part = a.begin(); part != end; ++part) shared /= *part;
    return shared;
}

}  // namespace

PictureFiles find_pictures(const std::vector<fs::path>& inputs) {
    if (inputs.empty()) throw Error("no pictures were given");
    PictureFiles files;
    for (const fs::path& input : inputs) {
        if (!fs::exists(input)) throw Error(input.string(), ": there is no such file or folder");
        const fs::path full = full_path(input);
        const fs::path folder = fs::is_directory(full) ? full : full.parent_path();
        files.folder = files.folder.empty() ? folder : common_folder(files.folder, folder);
    }
    for (const fs::path& input : inputs) {
        const std::size_t before = files.names.size();
        const io::Listing listing = io::list_files(full_path(input));
        const fs::path within = listing.folder.lexically_relative(files.folder);
        for (const std::string& file : listing.files) {
            if (listing.single_file() || io::is_picture(file))
                files.names.push_back(within == "." ? file : (within / file).generic_string());
        }
        if (files.names.size() == before)
            throw Error(input.string(), ": there are no pictures here, such as .jpg or .png files");
    }
    std::ranges::sort(files.names);
    files.names.erase(std::ranges::unique(files.names).begin(), files.names.end());
    return files;
}

}  // namespace detmetrics::runtime
