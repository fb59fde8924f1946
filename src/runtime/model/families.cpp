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
struct HeadReading {
    Family family;
    Head head;
    bool typical;
};

std::size_t classes_after(std::int64_t length, std::int64_t others) {
    return static_cast<std::size_t>(length - others);
}

Error several_heads(std::span<const Tensor> outputs) {
    return Error("it has more than one detection head: ", shapes_text(outputs),
                 ".\nName the outputs of the one to use in a model file: ", R"({"outputs": [")",
                 outputs.front().name, "\"]}");
}

/// torchvision's R-CNNs give boxes, labels, scores, and its RetinaNet boxes, scores, labels. Names
/// are whatever the exporter chose, so the three are told apart by shape and type.
void read_as_lists(std::span<const Tensor> outputs, const Signature& signature,
                   std::vector<HeadReading>& readings) {
    const auto position = [&](const auto& wanted) {
        return static_cast<std::size_t>(std::ranges::find_if(outputs, wanted) - outputs.begin());
    };
    // Four logits have the shape of a box, but do not stay between 0 and 1 as DETR's boxes do.
    const auto is_logits = [&](const Tensor& tensor) {
        return std::ranges::count(outputs, tensor.shape, &Tensor::shape) > 1 &&
               std::ranges::any_of(tensor.values, [](float x) { return x < 0 || x > 1; });
    };
    const auto is_boxes = [&](const Tensor& tensor) {
        const std::size_t rank = tensor.shape.size();
        return (rank == 2 || rank == 3) && tensor.shape.back() == 4 && !tensor.integer &&
               tensor.name.find("logits") == not_found && tensor.name != "scores" &&
               tensor.name != "labels" && !is_logits(tensor);
    };
    const std::size_t boxes = position(is_boxes);
    if (boxes == outputs.size()) return;
    if (std::ranges::count_if(outputs, is_boxes) > 1) throw several_heads(outputs);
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
        Head head{.layout = Layout::lists,
                  .order = BoxOrder::corners,
                  .boxes = boxes,
                  .scores = scores,
                  .labels = labels};
        const std::size_t masks =
            position([&](const Tensor& tensor) { return !batched && tensor.shape.size() == 4; });
        if (masks < outputs.size()) head.masks = masks;
        readings.push_back({Family::torchvision, head, !batched});
        // Only RT-DETR's exporter, and its descendants', ask for a size to scale the boxes to.
        const bool asks_size =
            std::ranges::count(signature.inputs, "orig_target_sizes", &Input::name) > 0;
        readings.push_back({Family::rtdetr, head, batched && asks_size});
        head.order = BoxOrder::corners_y_first;
        head.relative = true;
        readings.push_back({Family::tflite_detection, head, false});
        return;
    }

    // Nothing in these outputs says how the picture was normalised, or how the logits are scored.
    const auto is_scores = [&](const Tensor& tensor) {
        return batched && &tensor != &outputs[boxes] && tensor.shape.size() == 3 &&
               tensor.shape[1] == each[1] && tensor.shape[2] > 0;
    };
    const std::size_t logits = position(is_scores);
    if (std::ranges::count_if(outputs, is_scores) > 1) throw several_heads(outputs);
    if (logits == outputs.size()) return;
    Head head{.layout = Layout::sigmoid_queries,
              .relative = true,
              .classes = classes_after(outputs[logits].shape[2], 0),
              .boxes = boxes,
              .scores = logits};
    for (const Family family : {Family::rtdetr, Family::deformable_detr, Family::rfdetr})
        readings.push_back({family, head, false});
    head.layout = Layout::softmax_queries;
    if (--head.classes > 0) readings.push_back({Family::detr, head, false});
}

void read_as_map(const Tensor& first, Size size, std::vector<HeadReading>& readings) {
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

/// Whether the centres of a dense head's boxes, `step` values apart, spread over 0 to 1.
bool spread_over_shares(const Tensor& table, std::int64_t count, std::int64_t step) {
    float lowest = 1;
    float highest = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        const float x = table.values[static_cast<std::size_t>(i * step)];
        lowest = std::min(lowest, x);
        highest = std::max(highest, x);
    }
    return lowest < 0.25F && highest > 0.75F && highest < 2;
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

void read_as_table(const Tensor& table, std::span<const Tensor> outputs, Size size,
                   const Signature& signature, std::vector<HeadReading>& readings) {
    if (table.shape.size() != 3 || table.values.empty()) return;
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
        // Exports to TensorFlow Lite give shares of the input, which survive quantisation.
        const bool relative =
            family == Family::rtdetr ||
            (layout == Layout::columns
                 ? spread_over_shares(table, columns, 1)
                 : family != Family::yolox && spread_over_shares(table, rows, columns));
        const Head head{.layout = layout, .relative = relative, .classes = classes};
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
        const bool relative = metadata(signature, "boxes") == "relative";
        readings.push_back(
            {Family::yolo26,
             {.layout = Layout::best_rows, .order = BoxOrder::corners, .relative = relative},
             typical && (relative || !shares)});
        if (columns == 6) {
            readings.push_back({Family::rtdetr,
                                {.layout = Layout::best_rows, .relative = true},
                                typical && shares && ultralytics});
        }
    }
    add(Family::rtdetr, Layout::rows, columns, 4, !dense && !numbered && shares && ultralytics);
    add(Family::yolov5, Layout::objectness_rows, columns, 5, anchored);
    const bool offsets = is_grid(rows) && all_in_column(table, 0, [&](float x) {
                             return x * 4 < static_cast<float>(size.width);
                         });
    add(Family::yolox, offsets ? Layout::grid_rows : Layout::objectness_rows, columns, 5, offsets);
    if (rows < columns) return add(Family::yolov8, Layout::columns, rows, 4, false);
    add(Family::yolov8, Layout::rows, columns, 4, is_grid(rows) && ultralytics);
}

/// The readings of the one output that is a whole head.
std::vector<HeadReading> read_one_output(std::span<const Tensor> outputs, Size size,
                                         const Signature& signature, std::optional<Family> family) {
    const auto wanted = [&](const HeadReading& one) {
        return family ? one.family == *family : one.typical;
    };
    std::vector<HeadReading> chosen;
    for (std::size_t position = 0; position < outputs.size(); ++position) {
        std::vector<HeadReading> readings;
        // A map of the input's proportions is no table, whatever its values look like.
        read_as_map(outputs[position], size, readings);
        read_as_table(outputs[position], outputs, size, signature, readings);
        const auto found = std::ranges::find_if(readings, wanted);
        if (found == readings.end()) continue;
        found->head.boxes = found->head.scores = found->head.labels = position;
        // The prototypes of a YOLO's masks, and the features behind its head, only look like maps.
        const bool is_map = found->family == Family::heatmap;
        if (!chosen.empty() && is_map && chosen.front().family != Family::heatmap) continue;
        if (!chosen.empty() && !is_map && chosen.front().family == Family::heatmap) chosen.clear();
        chosen.push_back(*found);
    }
    if (std::ranges::any_of(chosen, &HeadReading::typical))
        std::erase_if(chosen, [](const HeadReading& one) { return !one.typical; });
    if (chosen.size() > 1) throw several_heads(outputs);
    return chosen;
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
    std::vector<HeadReading> readings;
    read_as_lists(outputs, signature, readings);
    if (readings.empty()) readings = read_one_output(outputs, size, signature, family);
    const auto found = family ? std::ranges::find(readings, *family, &HeadReading::family)
                              : std::ranges::find_if(readings, &HeadReading::typical);
    if (found != readings.end()) return {found->family, found->head};
    const std::string gives = concat("for a picture of ", size.width, 'x', size.height,
                                     " it gives ", shapes_text(outputs));
    if (family) {
        throw Error(gives, ", which does not fit the family ",
                    family_names.at(static_cast<std::size_t>(*family)));
    }
    std::vector<std::string_view> fitting;
    fitting.reserve(readings.size());
    for (const HeadReading& one : readings)
        fitting.push_back(family_names.at(static_cast<std::size_t>(one.family)));
    if (fitting.empty()) fitting.assign(family_names.begin(), family_names.end());
    throw Error(gives, ", which does not tell its family, and so how its pictures are prepared.\n",
                R"(Pass --model-config with a model file such as {"family": ")", fitting.front(),
                "\"}. It could be ", examples(fitting, fitting.size()));
}

}  // namespace detmetrics::runtime
