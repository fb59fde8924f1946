// Decoded pictures. Decoding is left to the caller's library.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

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

}  // namespace detmetrics::runtime
