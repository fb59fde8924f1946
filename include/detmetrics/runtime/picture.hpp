// Decoded pictures, and the files that they come from. Decoding is left to the caller's library.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace detmetrics::runtime {

/// 8-bit RGB, row after row with no gaps, and upright: any EXIF rotation is already applied.
struct Picture {
    int width = 0;
    int height = 0;
    const std::uint8_t* pixels = nullptr;
    std::shared_ptr<const void> owner{};  ///< Keeps `pixels` alive.
};

/// Applies an EXIF orientation, from 1 to 8, for decoders that do not.
Picture upright(const Picture& stored, int orientation);

/// Decodes a file, or throws Error with the reason. It is called from several threads at once.
using ReadPicture = std::function<Picture(const std::filesystem::path&)>;

struct PictureFiles {
    std::filesystem::path folder{};
    std::vector<std::string> names{};  ///< Relative to `folder`, and sorted.
};

/// The given files and the pictures under the given folders, named from the deepest folder that
/// holds them all. Throws Error if there are none.
PictureFiles find_pictures(const std::vector<std::filesystem::path>& inputs);

}  // namespace detmetrics::runtime
