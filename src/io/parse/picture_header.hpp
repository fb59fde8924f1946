// What the header of a JPEG, PNG, TIFF, WebP, AVIF, JPEG 2000, BMP or GIF file says. No pixel is
// decoded.
#pragma once

#include <filesystem>
#include <string>

#include "detmetrics/core/tables.hpp"
#include "internal.hpp"

namespace detmetrics::io {

struct PictureHeader {
    ImageSize size{};     ///< Upright, as EXIF, or else XMP, turns it. Not known if unreadable.
    bool turned = false;  ///< It is stored on its side.
    std::string taken{};  ///< As EXIF has it: "2024:05:31 06:15:00".
};

PictureHeader read_picture_header(const std::filesystem::path& path);

}  // namespace detmetrics::io
