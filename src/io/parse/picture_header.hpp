// What the header of a JPEG, PNG, TIFF, WebP, BMP or GIF file says. No pixel is decoded.
#pragma once

#include <filesystem>
#include <string>

#include "detmetrics/core/tables.hpp"
#include "internal.hpp"

namespace detmetrics::io {

struct PictureHeader {
    ImageSize size{};     ///< Upright, as its EXIF orientation shows it. Not known if unreadable.
    bool turned = false;  ///< It is stored on its side.
    std::string taken{};  ///< As EXIF has it: "2024:05:31 06:15:00".
};

PictureHeader read_picture_header(const std::filesystem::path& path);

}  // namespace detmetrics::io
