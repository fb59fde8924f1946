// What one file or folder holds: the truths, or one model's detections.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/core/tables.hpp"

namespace detmetrics::io {

enum class Side : std::uint8_t { truth, detections };

struct Annotations {
    std::string source{};  ///< The path, for messages.
    std::string format{};

    Images images{};
    /// The images have ids of their own, as in COCO. Otherwise `images.ids` holds their paths.
    bool image_ids = false;
    /// The format lists every image, empty ones too. Otherwise a folder of pictures can add some.
    bool lists_images = false;
    /// The folder of pictures, if the format's layout says where that is.
    std::filesystem::path pictures{};

    /// What the objects' labels refer to: class numbers if the format has them, or else names.
    Dictionary classes{};
    /// The classes are numbers, whose meaning comes from `class_names` or from the other side.
    bool class_ids = false;
    OptionalColumn<std::string> class_names{};

    Objects objects{};
    /// Coordinates are shares of the image's width and height, as in YOLO.
    bool normalised = false;
    /// The --shape that was asked for. Polygons and masks are made of the outlines by `join`.
    std::string shape{};
    /// How many objects have an exact form, of which only the bounds were kept.
    std::size_t outlines_dropped = 0;
    /// It was read as the truth, but has scores.
    bool has_scores = false;

    Domain domain = Domain::picture;
    std::optional<double> song_gap{};  ///< See Dataset.
    bool named_after_file = false;     ///< It is one file, which does not name its recording.

    Named<double> latency_ms{};           ///< See Dataset.
    std::vector<std::string> notes{};     ///< Facts worth a clause: "3 images have no label file".
    std::vector<std::string> warnings{};  ///< What the user should check.

    /// The name of a class, or its number if it has no name.
    [[nodiscard]] const std::string& class_name(Index label) const {
        return class_names[label].empty() ? classes[label] : class_names[label];
    }
};

/// The headers of a table's columns, by what they hold: {"image", "Photo"}, {"xmin", "Left"}.
using ColumnNames = std::map<std::string, std::string, std::less<>>;

/// One of `count` equal parts of a folder's label files.
struct Shard {
    std::size_t number = 0;
    std::size_t count = 1;
    std::string parsed{};
};

struct ReadOptions {
    Side side = Side::truth;
    std::string format{};             ///< One of `format_names()`. Found from the content if empty.
    std::filesystem::path classes{};  ///< Class names, for formats that have only numbers.
    unsigned threads = 0;
    std::string shape{};  ///< One of `shape_names`: what to take from a file that has several.
    ColumnNames columns{};
    std::vector<double> sigmas{};  ///< Of keypoints. COCO's, if empty.
    bool trust_areas = false;      ///< Take a COCO detection's `area`, as that of a truth is taken.
    std::string_view csv{};        ///< A table's text, in which case the path only names it.
    std::span<const std::string> shards{};  ///< Label files that `parse_shard` has parsed already.
    Shard* shard = nullptr;                 ///< For `parse_shard`.
};

/// Reads a file or a folder. Throws Error, naming the file, the record and the cause.
Annotations read(const std::filesystem::path& path, const ReadOptions& options = {});

std::vector<std::string> format_names();

}  // namespace detmetrics::io
