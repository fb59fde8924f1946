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

/// What is in memory already of one side.
struct Prepared {
    std::string csv{};                  ///< A table's text, in which case the path only names it.
    std::vector<std::string> shards{};  ///< All that `parse_shard` gave, in order.
};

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
    Prepared truth{};
    Prepared detections{};
};

/// The truth, with all that `inputs` adds to its images.
Annotations read_truth(const std::filesystem::path& path, const InputOptions& inputs = {},
                       unsigned threads = 0);

Annotations read_detections(const std::filesystem::path& path, const InputOptions& inputs = {},
                            unsigned threads = 0);

/// Parses part `number` of `count` of a folder's label files, so that many machines can share the
/// reading. It is empty unless the format has a file for each image.
std::string parse_shard(const std::filesystem::path& folder, Side side, const InputOptions& inputs,
                        std::size_t number, std::size_t count, unsigned threads = 0);

/// Puts the detections on the truth's images and classes, and applies `map`, which may also give
/// class numbers their names. Throws Error if an image or a class cannot be placed.
Dataset join(Annotations truth, Annotations detections, const ClassMap& map = {},
             bool class_agnostic = false, unsigned threads = 0);

}  // namespace detmetrics::io
