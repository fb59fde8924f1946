// What one file or folder holds: the truths, or one model's detections.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/box.hpp"

namespace detmetrics::io {

enum class Side : std::uint8_t { truth, detections };

/// The images of one side, and how its format names them.
struct ImageList : Images {
    bool own_ids = false;  ///< They have ids, as in COCO. Otherwise `ids` holds their paths.
    /// The format lists every image, empty ones too. Otherwise a folder of pictures can add some.
    bool complete = false;
    bool named_after_file = false;      ///< It is one file, which does not name its recording.
    bool labelled_by_sequence = false;  ///< An image has the labels of its whole sequence.
    std::filesystem::path pictures{};  ///< Their folder, if the format's layout says where that is.

    Images& table() { return *this; }
};

/// What the objects' labels refer to: class numbers if the format has them, or else names.
struct ClassList : Dictionary {
    bool numbered = false;  ///< What a number means comes from `meanings` or from the other side.
    OptionalColumn<std::string> meanings{};

    /// The name of a class, or its number if it has no name.
    [[nodiscard]] const std::string& name_of(Index label) const {
        return meanings[label].empty() ? (*this)[label] : meanings[label];
    }
};

/// The objects of one side, and what their numbers measure.
struct ObjectList : Objects {
    Domain domain = Domain::picture;
    bool normalised = false;           ///< Coordinates are shares of the image's sides, as in YOLO.
    std::optional<ShapeKind> shape{};  ///< What was asked for. `join` makes polygons and masks.
    std::size_t outlines_dropped = 0;  ///< Those with an exact form, of which the bounds were kept.
    bool had_scores = false;           ///< They were read as the truth, but the file scores them.

    Objects& table() { return *this; }
};

/// What a reader could not settle from its file alone. The join does, with the other side's help.
struct Doubts {
    Dictionary headers{};  ///< Of a table.
    /// The headers that were taken, by kind: "label", "score". A folder's files may differ in them.
    std::map<std::string, Dictionary, std::less<>> taken{};
    Dictionary class_columns{};      ///< Other attributes that could be the class.
    std::string rival_format{};      ///< Another format under which the file has other classes.
    bool names_its_classes = false;  ///< Its class numbers have their names in the same file.

    std::optional<BoxFormat> box_format{};  ///< What four bare numbers were taken for.
    bool open_boxes = false;  ///< That was a guess: "x" could be a corner or a centre.
    bool box_format_stated = false;
    std::size_t zero_boxes = 0;  ///< They mean no object, except to other tools' protocols.

    std::vector<std::pair<Index, std::string>>
        boxless{};                                       ///< Images, each with a label but no box.
    std::vector<Index> pictureless{};                    ///< Images that the pictures lack.
    std::vector<std::pair<Index, ImageSize>> resized{};  ///< Pictures not of the stated size.
    bool skips_frames = false;                           ///< The run left out frames on purpose.

    Dictionary condition_headers{};  ///< Of the table of conditions, without case or punctuation.
    Dictionary condition_keys{};     ///< The conditions that tell its rows apart.
};

enum class Rank : std::uint8_t { kingdom, phylum, taxonomic_class, order, family, genus, species };
inline constexpr std::size_t rank_count = 7;

/// A taxon's name at each Rank, or nothing where that is not known.
using Lineage = std::array<std::string, rank_count>;

/// By each name in lower case.
using Taxonomy = std::map<std::string, Lineage, std::less<>>;

struct Annotations {
    std::string source{};  ///< The path, for messages.
    std::string format{};
    ImageList images{};
    ClassList classes{};
    ObjectList objects{};
    Doubts doubts{};
    Taxonomy taxonomy{};                  ///< If the format carries one.
    Named<double> latency_ms{};           ///< See Dataset.
    std::vector<std::string> notes{};     ///< Facts worth a clause: "3 images have no label file".
    std::vector<std::string> warnings{};  ///< What the user should check.
};

/// A file or a folder. Or a table that is in memory as CSV, in which case the path only names it.
struct Source {
    std::filesystem::path path{};
    std::string csv{};

    Source() = default;
    template <std::convertible_to<std::filesystem::path> Path>
    Source(const Path& name, std::string table = {}) : path(name), csv(std::move(table)) {}

    [[nodiscard]] std::string text() const { return path.string(); }
};

/// Gives the bytes of many files at once, as the workers of a cluster can.
using FetchFiles = std::function<std::vector<std::string>(const std::vector<std::string>& paths)>;

/// The headers of a table's columns, by what they hold: {"image", "Photo"}, {"xmin", "Left"}.
using ColumnNames = std::map<std::string, std::string, std::less<>>;

struct ReadOptions {
    Side side = Side::truth;
    std::string format{};             ///< One of `format_names()`. Found from the content if empty.
    std::filesystem::path classes{};  ///< Class names, for formats that have only numbers.
    std::filesystem::path images{};   ///< The pictures, whose georeference places GeoJSON.
    unsigned threads = 0;
    std::optional<ShapeKind> shape{};  ///< What to take from a file that has several.
    ColumnNames columns{};
    std::optional<BoxFormat> box_format{};  ///< For four numbers whose meaning is open.
    std::vector<double> sigmas{};           ///< Of keypoints. COCO's, if empty.
    bool presence = false;                  ///< Only what is in each image is wanted, not where.
    bool trust_areas = false;  ///< Take a COCO detection's `area`, as that of a truth is taken.
    std::string_view csv{};    ///< A table's text, in which case the path only names it.
    FetchFiles fetch{};        ///< For the formats that have a label file for each image.
};

/// Reads a file or a folder. Throws Error, naming the file, the record and the cause.
Annotations read(const std::filesystem::path& path, const ReadOptions& options = {});

std::vector<std::string> format_names();

}  // namespace detmetrics::io
