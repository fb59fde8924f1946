// Between a picture's pixels and places on the ground. That takes GDAL and PROJ, so the caller
// supplies it: the Python package does, through rasterio.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "detmetrics/core/coordinates.hpp"
#include "detmetrics/core/error.hpp"

namespace detmetrics::io {

/// Longitude and latitude, as GeoJSON has them unless it says otherwise.
inline constexpr std::string_view wgs84 = "OGC:CRS84";

enum class Towards : std::uint8_t { pixels, map };

/// Moves the points in place, or returns false if the picture has no georeference. An empty `crs`
/// is the picture's own. Pixel (0, 0) spans 0 to 1.
inline bool (*reprojection)(const std::filesystem::path& picture, std::string_view crs, Towards,
                            std::span<Point>) = nullptr;

inline bool reproject(const std::filesystem::path& picture, std::string_view crs, Towards towards,
                      std::span<Point> points) {
    if (reprojection == nullptr)
        throw Error("GeoJSON needs detmetrics::io::reprojection to be set");
    return reprojection(picture, crs, towards, points);
}

inline bool is_georeferenced(const std::filesystem::path& picture) {
    return reproject(picture, "", Towards::map, {});
}

}  // namespace detmetrics::io
