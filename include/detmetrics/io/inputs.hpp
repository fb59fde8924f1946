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
#include "detmetrics/detail/option.hpp"
#include "detmetrics/io/annotations.hpp"
#include "detmetrics/options.hpp"

namespace detmetrics::io {

enum class NotRun : std::uint8_t { skip, missed };
enum class Unlabelled : std::uint8_t { skip, empty };
enum class JoinBy : std::uint8_t { id, name, order };

}  // namespace detmetrics::io

namespace detmetrics::detail {

template <>
inline constexpr std::array<std::string_view, 2> names_of<io::NotRun>{"skip", "missed"};
template <>
inline constexpr std::array<std::string_view, 2> names_of<io::Unlabelled>{"skip", "empty"};
template <>
inline constexpr std::array<std::string_view, io::rank_count> names_of<io::Rank>{
    "kingdom", "phylum", "class", "order", "family", "genus", "species"};
template <>
inline constexpr std::array<std::string_view, 3> names_of<io::JoinBy>{"id", "name", "order"};

}  // namespace detmetrics::detail

namespace detmetrics::io {

/// How to read. The table below says what each means.
struct InputOptions {
    std::string truth_format{};
    std::string detections_format{};
    std::optional<ShapeKind> shape{};
    std::filesystem::path classes{};
    std::filesystem::path images{};
    Source conditions{};
    ColumnNames columns{};
    std::string date_order{};
    std::filesystem::path uem{};
    std::optional<double> duration{};
    std::vector<double> sigmas{};
    std::vector<BoxFormat> box_format{};
    std::optional<NotRun> not_run{};
    std::optional<Unlabelled> unlabelled{};
    std::optional<JoinBy> join_by{};
    std::filesystem::path class_scores{};
    std::filesystem::path taxonomy{};
    std::optional<Rank> rank{};
    std::optional<double> sequence_gap{};
    bool presence = false;  ///< `evaluate` sets this where only the classes in each image count.
    FetchFiles fetch{};
};

/// See detail/option.hpp. After a change here, run `make stubs`.
void for_each_option(detail::MaybeConst<InputOptions> auto& o, auto row) {
    using enum detail::Option::Trait;
    static const std::string formats =
        detail::examples(format_names(), 99) + " (default: found from the content)";
    const std::string_view group = "reading";
    row(o.truth_format, {group, "truth_format", "F", formats});
    row(o.detections_format, {group, "detections_format", "F", "likewise"});
    row(o.shape,
        {group, "shape", "", "what to compare. point takes the centres of detections' boxes"});
    row(o.classes, {group, "classes", "FILE", "class names, for formats that have only numbers"});
    row(o.images, {group, "images", "DIR", "the pictures, which give image sizes and empty frames",
                   of_one_set});
    row(o.conditions, {group, "conditions", "TABLE",
                       "CSV or .xlsx, with a row per image or per plot", of_one_set});
    row(o.columns,
        {group, "columns", "KIND=HEADER",
         "name a table's column: image=Photo, label=Species, xmin=Left, ...", 0, "column"});
    row(o.box_format, {group, "box_format", "xyxy|xywh|cxcywh",
                       "what four ambiguous numbers mean. Two, as in xywh,xyxy, are the truth's "
                       "and the detections'",
                       commas});
    row(o.not_run, {group, "not_run", "", "for images of the truth that the model was not run on"});
    row(o.unlabelled,
        {group, "unlabelled", "", "for detections on images that the truth does not list"});
    row(o.join_by,
        {group, "join_by", "", "pair images so, whatever their file names or folders say"});
    row(o.date_order, {group, "date_order", "dmy|mdy", "how to read a date such as 03/04/2024"});
    row(o.class_scores, {"thresholds", "class_scores", "FILE",
                         "a table of class and score, or the output of thresholds"});
    row(o.taxonomy, {"classes", "taxonomy", "FILE",
                     "a table with a column for each rank, and any others of names"});
    row(o.rank, {"classes", "rank", "", "score at this rank. A right name above it is too vague"});
    row(o.sequence_gap, {"strata", "sequence_gap", "SECONDS",
                         "pictures from one camera up to this far apart are a sequence"});
    row(o.sigmas, {"matching", "sigmas", "LIST",
                   "the scatter of each keypoint (default: COCO's 17)", commas});
    row(o.uem,
        {"sound", "uem", "FILE", "each recording's scored time, or its duration", of_one_set});
    row(o.duration, {"sound", "duration", "SECONDS", "the length of every recording"});
}

/// The truth, with all that `inputs` adds to its images.
Annotations read_truth(const Source& source, const InputOptions& inputs = {}, unsigned threads = 0);

Annotations read_detections(const Source& source, const InputOptions& inputs = {},
                            unsigned threads = 0);

/// Puts the detections on the truth's images and classes, and applies `options.map`. Throws Error
/// if the two contradict each other, or leave open what they mean and the options do not say.
Dataset join(Annotations truth, Annotations detections, const Options& options = {},
             const InputOptions& inputs = {});

}  // namespace detmetrics::io
