// Decoded pictures. Decoding is left to the caller's library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "detmetrics/core/coordinates.hpp"

namespace detmetrics::runtime {

struct Size {
    int width = 0;
    int height = 0;

    bool operator==(const Size&) const = default;
};

/// A rectangle of whole pixels.
struct Window {
    int x = 0;
    int y = 0;
    Size size{};

    [[nodiscard]] Box box() const {
        return {1.0 * x, 1.0 * y, 1.0 * size.width, 1.0 * size.height};
    }
};

/// 8-bit RGB, row after row with no gaps, and upright: any EXIF rotation is already applied.
struct Picture {
    int width = 0;
    int height = 0;
    const std::uint8_t* pixels = nullptr;
    std::shared_ptr<const void> owner{};  ///< Keeps `pixels` alive.
    /// In the place of `pixels`, for a mosaic that memory cannot hold: gives a window at a size
    /// that is its own or smaller. Calls never overlap, but come from any thread.
    std::function<Picture(const Window&, Size)> read_window{};
};

/// Applies an EXIF orientation, from 1 to 8, for decoders that do not.
Picture upright(const Picture& stored, int orientation);

/// Decodes a file, or throws Error with the reason. It is called from several threads at once.
using ReadPicture = std::function<Picture(const std::filesystem::path&)>;

struct VideoFrame {
    std::uint32_t number = 0;  ///< From 0, among all the frames of its video.
    Picture picture{};
};
/// Gives the next frame that is wanted, or nothing from the end on.
using NextFrame = std::function<std::optional<VideoFrame>()>;
/// Opens a video, to go on after the first `done` of the frames that are wanted. Both functions
/// throw Error with the reason if they cannot go on.
using ReadVideo = std::function<NextFrame(const std::filesystem::path&, std::size_t done)>;

}  // namespace detmetrics::runtime
