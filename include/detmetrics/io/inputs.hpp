// Reads truth and detections, and joins them into one dataset.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/core/tables.hpp"
#include "detmetrics/io/annotations.hpp"

namespace detmetrics::io {

inline constexpr auto shape_names = std::to_array<std::string_view>(
    {"box", "point", "polygon", "mask", "keypoints", "time", "time-frequency"});

/// How to read. The fields mirror the options of `detmetrics evaluate`.
struct InputOptions {
    std::string truth_format{};
    std::string detections_format{};
    std::string shape{};                 ///< One of `shape_names`. "point" takes boxes' centres.
    std::filesystem::path classes{};     ///< Class names, for formats that have only numbers.
    std::filesystem::path images{};      ///< The pictures: they give sizes and empty frames.
    std::filesystem::path conditions{};  ///< A table with a row per image or per plot.
    std::string conditions_csv{};  ///< That table's text, in which case `conditions` only names it.
    ColumnNames columns{};         ///< For CSV headers that are none of the usual ones.
    std::string date_order{};      ///< "dmy" or "mdy", for dates such as 03/04/2024.
    std::filesystem::path uem{};   ///< The scored time, or the duration, of each recording.
    std::optional<double> duration{};  ///< The seconds that every recording lasts.
    std::vector<double> sigmas{};  ///< How much labels of each keypoint scatter. Default: COCO's.
};

/// The truth, with all that `inputs` adds to its images.
Annotations read_truth(const std::filesystem::path& path, const InputOptions& inputs = {},
                       unsigned threads = 0);

Annotations read_detections(const std::filesystem::path& path, const InputOptions& inputs = {},
                            unsigned threads = 0);

/// Puts the detections on the truth's images and classes, and applies `map`, which may also give
/// class numbers their names. Throws Error if an image or a class cannot be placed.
Dataset join(Annotations truth, Annotations detections, const ClassMap& map = {},
             bool class_agnostic = false, unsigned threads = 0);

}  // namespace detmetrics::io
