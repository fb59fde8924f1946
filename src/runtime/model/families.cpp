#include "runtime/model/families.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "detmetrics/core/error.hpp"
#include "runtime/model/classes.hpp"
#include "runtime/model/tensors.hpp"
#include "runtime/pictures/heads.hpp"

namespace detmetrics::runtime {
namespace {

/// A way to read the outputs. One that is not `typical` is taken only if its family is named.
struct Reading {
    Family family;
    Head head;
    bool typical;
};

std::size_t classes_after(std::int64_t length, std::int64_t others) {
    return static_cast<std::size_t>(length - others);
}

/// torchvision's R-CNNs give boxes, labels, scores, and its RetinaNet boxes, scores, labels. Names
/// are whatever the exporter chose, so the three are told apart by shape and type.
void read_as_lists(std::span<const Tensor> outputs, std::vector<Reading>& readings) {
    const auto position = [&](const auto& wanted) {
        return static_cast<std::size_t>(std::ranges::find_if(outputs, wanted) - outputs.begin());
    };
    // Four logits have the shape of a box, but do not stay between 0 and 1 as DETR's boxes do.
    const auto is_logits = [&](const Tensor& tensor) {
        return std::ranges::count(outputs, tensor.shape, &Tensor::shape) > 1 &&
               std::ranges::any_of(tensor.values, [](float x) { return x < 0 || x > 1; });
    };
    const std::size_t boxes = position([&](const Tensor& tensor) {
        const std::size_t rank = tensor.shape.size();
        return (rank == 2 || rank == 3) && tensor.shape.back() == 4 && !tensor.integer &&
               tensor.name != "logits" && tensor.name != "scores" && !is_logits(tensor);
    });
    if (boxes == outputs.size()) return;
    const Dimensions each(outputs[boxes].shape.begin(), outputs[boxes].shape.end() - 1);
    const bool batched = each.size() == 2;
    const auto is_labels = [](const Tensor& tensor) {
        return tensor.integer || tensor.name == "labels";
    };
    const std::size_t labels =
        position([&](const Tensor& tensor) { return tensor.shape == each && is_labels(tensor); });
    const std::size_t scores =
        position([&](const Tensor& tensor) { return tensor.shape == each && !is_labels(tensor); });
    if (labels < outputs.size() && scores < outputs.size()) {
        Head head{.layout = Layout::lists, .boxes = boxes, .scores = scores, .labels = labels};
        const std::size_t masks =
            position([&](const Tensor& tensor) { return !batched && tensor.shape.size() == 4; });
        if (masks < outputs.size()) head.masks = masks;
        readings.push_back({Family::torchvision, head, !batched});
        readings.push_back({Family::rtdetr, head, batched});
        return;
    }

    // DETR has 100 queries and RT-DETR 300. Nothing else in their outputs differs.
    const std::size_t logits = position([&](const Tensor& tensor) {
        return batched && &tensor != &outputs[boxes] && tensor.shape.size() == 3 &&
               tensor.shape[1] == each[1] && tensor.shape[2] > 0;
    });
    if (logits == outputs.size()) return;
    Head head{.layout = Layout::sigmoid_queries,
              .relative = true,
              .classes = classes_after(outputs[logits].shape[2], 0),
              .boxes = boxes,
              .scores = logits};
    readings.push_back({Family::rtdetr, head, each[1] == 300});
    head.layout = Layout::softmax_queries;
    if (--head.classes > 0) readings.push_back({Family::detr, head, each[1] == 100});
}

void read_as_map(const Tensor& first, Size size, std::vector<Reading>& readings) {
    const Dimensions& shape = first.shape;
    if (shape.size() != 3 && shape.size() != 4) return;
    const std::int64_t width = shape.back();
    const std::int64_t height = shape[shape.size() - 2];
    const bool in_proportion =
        width * size.height == height * size.width && 8 * width >= size.width;
    const Head head{.layout = Layout::map,
                    .classes = classes_after(shape.size() == 4 ? shape[1] : 1, 0)};
    if (!first.values.empty()) readings.push_back({Family::heatmap, head, in_proportion});
}

/// Whether `holds` is true of a column of every row.
template <class Holds>
bool all_in_column(const Tensor& table, std::size_t column, const Holds& holds) {
    const auto width = static_cast<std::size_t>(table.shape.back());
    for (std::size_t i = column; i < table.values.size(); i += width) {
        if (!holds(table.values[i])) return false;
    }
    return true;
}

void read_as_table(std::span<const Tensor> outputs, Size size, const Signature& signature,
                   std::vector<Reading>& readings) {
    const Tensor& table = outputs.front();
    if (table.shape.size() != 3) return;
    const std::int64_t rows = table.shape[1];
    const std::int64_t columns = table.shape[2];
    // Mask coefficients and keypoints follow the class scores, and are passed over.
    const bool masks = outputs.size() == 2 && outputs[1].shape.size() == 4 &&
                       metadata(signature, "task") != "detect";
    const std::int64_t extra = masks ? outputs[1].shape[1] : 0;
    const auto add = [&](Family family, Layout layout, std::int64_t length, std::int64_t box,
                         bool typical) {
        if (length <= box + extra) return;
        const std::size_t classes = metadata(signature, "task") == "pose"
                                        ? quoted_names(metadata(signature, "names")).size()
                                        : classes_after(length, box + extra);
        const Head head{.layout = layout, .relative = family == Family::rtdetr, .classes = classes};
        if (classes > 0) readings.push_back({family, head, typical});
    };
    const auto is_grid = [&](std::int64_t cells) { return !strides_with(cells, size).empty(); };
    const bool ultralytics = metadata(signature, "author") == "Ultralytics";
    if (is_grid(columns)) return add(Family::yolov8, Layout::columns, rows, 4, true);
    if (columns < 5) return;

    // Boxes in pixels spread across the picture. Shares of it, and offsets from a cell, stay small.
    const bool small = !all_in_column(table, 0, [](float x) {
        return x == 0;
    }) && all_in_column(table, 0, [&](float x) { return x * 4 < static_cast<float>(size.width); });
    const bool shares = small && all_in_column(table, 2, [](float x) { return x >= 0 && x <= 1; });
    const bool anchored = rows % 3 == 0 && is_grid(rows / 3);
    const bool dense = anchored || is_grid(rows);
    const bool numbered =
        columns >= 6 && all_in_column(table, 5, [](float x) { return x == std::floor(x); });
    if (numbered) {
        const bool typical = !dense && (columns == 6 + extra || ultralytics);
        readings.push_back({Family::yolo26, {.layout = Layout::best_rows}, typical && !shares});
        if (columns == 6) {
            readings.push_back({Family::rtdetr,
                                {.layout = Layout::best_rows, .relative = true},
                                typical && shares});
        }
    }
    add(Family::rtdetr, Layout::rows, columns, 4, !dense && !numbered && shares);
    add(Family::yolov5, Layout::objectness_rows, columns, 5, anchored);
    const bool offsets = is_grid(rows) && all_in_column(table, 0, [&](float x) {
                             return x * 4 < static_cast<float>(size.width);
                         });
    add(Family::yolox, offsets ? Layout::grid_rows : Layout::objectness_rows, columns, 5, offsets);
    if (rows < columns) return add(Family::yolov8, Layout::columns, rows, 4, false);
    add(Family::yolov8, Layout::rows, columns, 4, is_grid(rows) && ultralytics);
}

}  // namespace

std::string_view metadata(const Signature& signature, std::string_view key) {
    const auto entry = signature.metadata.find(key);
    return entry == signature.metadata.end() ? std::string_view() : entry->second;
}

std::pair<Family, Head> identify(std::span<const Tensor> outputs, Size size,
                                 const Signature& signature, std::optional<Family> family) {
    const std::string_view task = metadata(signature, "task");
    if (task == "classify" || task == "obb")
        throw Error("its task is '", task, "', which gives no upright boxes");
    std::vector<Reading> readings;
    read_as_lists(outputs, readings);
    if (readings.empty() && !outputs.empty()) {
        read_as_table(outputs, size, signature, readings);
        read_as_map(outputs.front(), size, readings);
    }
    const auto found = family ? std::ranges::find(readings, *family, &Reading::family)
                              : std::ranges::find_if(readings, &Reading::typical);
    const auto is_map = [](const Reading& one) {
        return one.family == Family::heatmap && one.typical;
    };
    // A map of the input's proportions is no table, whatever its values look like.
    const auto map = family ? readings.end() : std::ranges::find_if(readings, is_map);
    if (map != readings.end()) return {map->family, map->head};
    if (found != readings.end()) return {found->family, found->head};
    const std::string gives = concat("for a picture of ", size.width, 'x', size.height,
                                     " it gives ", shapes_text(outputs));
    if (family) {
        throw Error(gives, ", which does not fit the family ",
                    family_names.at(static_cast<std::size_t>(*family)));
    }
    throw Error(gives,
                ", which does not tell its family.\nPass --model-config with a file such as ",
                R"({"family": "yolov8"})", ". The families are ",
                examples(family_names, family_names.size()));
}

}  // namespace detmetrics::runtime
