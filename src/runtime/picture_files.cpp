#include <algorithm>
#include <array>
#include <string_view>

#include "detmetrics/core/error.hpp"
#include "detmetrics/runtime/picture.hpp"

namespace detmetrics::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 7> picture_extensions{".jpg",  ".jpeg", ".png", ".tif",
                                                             ".tiff", ".bmp",  ".webp"};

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

/// Hidden files and folders are passed over. Links are followed, except back into `open` folders.
void add_pictures(const fs::path& folder, std::vector<fs::path>& open, PictureFiles& files) {
    const fs::path real = fs::canonical(folder);
    if (std::ranges::find(open, real) != open.end()) return;
    open.push_back(real);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const fs::path& path = entry.path();
        if (path.filename().string().starts_with('.')) continue;
        std::error_code broken_link;
        if (entry.is_directory(broken_link)) {
            add_pictures(path, open, files);
        } else if (std::ranges::count(picture_extensions, lowercase(path.extension().string())) >
                   0) {
            files.names.push_back(path.lexically_relative(files.folder).generic_string());
        }
    }
    open.pop_back();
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
        if (std::vector<fs::path> open; fs::is_directory(input)) {
            add_pictures(full_path(input), open, files);
        } else {
            files.names.push_back(
                full_path(input).lexically_relative(files.folder).generic_string());
        }
        if (files.names.size() == before) {
            throw Error(input.string(), ": there are no pictures here (",
                        examples(picture_extensions, picture_extensions.size()), ")");
        }
    }
    std::ranges::sort(files.names);
    files.names.erase(std::ranges::unique(files.names).begin(), files.names.end());
    return files;
}

}  // namespace detmetrics::runtime
