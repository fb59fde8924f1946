// Two COCO documents joined as pycocotools joins them: by id, keeping only the ids asked for.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "detmetrics/io/annotations.hpp"

namespace detmetrics::io {

struct CocoText {
    std::string name;  ///< For messages.
    std::string_view json;
};

struct CocoSelection {
    std::vector<std::string> images{};  ///< Ids, in the order that breaks ties.
    std::vector<std::string> classes{};
    bool one_class = false;
    ShapeKind shape = ShapeKind::box;
    std::vector<double> sigmas{};
};

/// The truths or the detections, a row for each record. Images and classes are numbered by their
/// places in a selection, and are `none` outside it.
struct CocoSide {
    Objects objects{};
    OptionalColumn<ImageSize> pixels{};
    std::vector<std::string> image_ids{};  ///< All that a text mentions.
};

struct CocoSelected {
    Dataset data{};
    std::vector<Index> truth_records{};  ///< For each row, the one that it had in its side.
    std::vector<Index> detection_records{};
};

using CocoIds = std::vector<std::variant<std::int64_t, double, std::string>>;

/// The ids of the images, and those of the classes, each of the type that it is written in.
std::pair<CocoIds, CocoIds> read_coco_ids(const CocoText& truth, unsigned threads = 0);

CocoSide read_coco_side(const CocoText& text, Side side, const CocoSelection& selection,
                        unsigned threads = 0);

/// From rows of image, x, y, width, height, score and class.
CocoSide read_coco_rows(std::span<const double> rows, const CocoSelection& selection);

CocoSelected select_coco(CocoSide truth, CocoSide detections, const CocoSelection& selection,
                         unsigned threads = 0);

}  // namespace detmetrics::io
