// What a model expects of a picture, and what its outputs mean.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/runtime/backend.hpp"

namespace detmetrics::runtime {

enum class Family : std::uint8_t {
    yolov8,  ///< Also YOLO11, and others with that head.
    yolo26,  ///< End to end, or exported with NMS inside.
    yolov5,
    yolox,
    torchvision,
    detr,
    rtdetr,
    heatmap
};
inline constexpr std::array<std::string_view, 8> family_names{
    "yolov8", "yolo26", "yolov5", "yolox", "torchvision", "detr", "rtdetr", "heatmap"};

/// How a picture is brought to the model's size.
enum class Resize : std::uint8_t {
    letterbox,     ///< Scaled to fit, centred and padded.
    corner,        ///< Scaled to fit, at the top left.
    stretch,       ///< Each side scaled by itself.
    shorter_side,  ///< Scaled to the shorter of the two sizes, within the longer. No padding.
    none           ///< Left as it is, unless an input of fixed size is too small for it.
};
inline constexpr std::array<std::string_view, 5> resize_names{"letterbox", "corner", "stretch",
                                                              "shorter-side", "none"};

struct Size {
    int width = 0;
    int height = 0;

    bool operator==(const Size&) const = default;
};

using Colour = std::array<float, 3>;

/// A channel becomes (value / divisor - mean) / deviation.
struct Preprocessing {
    Size size{};
    Resize resize = Resize::letterbox;
    int multiple = 0;        ///< Pad only to a multiple of this. With 0, pad to `size`.
    bool antialias = false;  ///< Shrink as Pillow does. Otherwise as OpenCV does.
    bool bgr = false;
    float pad = 114;
    float divisor = 255;
    Colour mean{0, 0, 0};
    Colour deviation{1, 1, 1};
};

/// The arrangement of the outputs. A box is a centre and a size unless it is said to be corners.
enum class Layout : std::uint8_t {
    columns,          ///< [4 + classes, anchors]
    rows,             ///< [anchors, 4 + classes]
    objectness_rows,  ///< [anchors, 5 + classes]
    grid_rows,        ///< The same, with offsets from grid cells and logarithms of sizes.
    best_rows,        ///< [detections, 6]: a box (corners, unless relative), score and class.
    lists,            ///< Three tensors: corners, scores and labels.
    softmax_queries,  ///< Boxes and logits, of which the last means no object.
    sigmoid_queries,  ///< Boxes and logits.
    map               ///< [classes, height, width]
};

struct Head {
    Layout layout = Layout::columns;
    bool relative = false;    ///< Boxes are shares of the input's size.
    bool logits = false;      ///< A map has yet to pass through a sigmoid.
    std::size_t classes = 0;  ///< 0 if the model does not tell.
    std::size_t boxes = 0;    ///< The positions among the outputs of the three parts.
    std::size_t scores = 0;
    std::size_t labels = 0;
    std::optional<std::size_t> masks{};  ///< [detections, 1, height, width], beside lists.
};

struct Model {
    Family family = Family::yolov8;
    Preprocessing input{};
    Head head{};
    std::vector<std::string> classes{};  ///< By class number. Empty if they have no names.
    std::optional<double> nms_iou{};     ///< Set if the outputs hold duplicates.
    std::optional<int> tile{};           ///< Set if the model is meant for tiles of this size.
    int batch = 0;                       ///< The only batch size that it takes, or 0 for any.
};

/// What a model file says. Whatever it leaves out is found from the model.
struct ModelConfig {
    std::optional<Family> family{};
    std::optional<std::vector<std::string>> classes{};
    bool classes_numbered = false;  ///< Each name came with its number, rather than in a list.
    std::vector<std::string> fallback_classes{};  ///< Used only if the model names none itself.
    std::optional<Size> size{};
    std::optional<Resize> resize{};
    std::optional<bool> antialias{};
    std::optional<bool> bgr{};
    std::optional<float> pad{};
    std::optional<float> divisor{};
    std::optional<Colour> mean{};
    std::optional<Colour> deviation{};
    std::optional<bool> logits{};
    std::optional<int> tile{};

    /// Takes from the JSON text of a model file each field that is not yet set.
    void fill_from(std::string_view json);
};

/// The names in a text file with one on each line, or in a YOLO data.yaml, by class number.
std::vector<std::string> class_list(const std::filesystem::path& path);

/// Works out the model from its metadata, and from its answer to one trial picture, which also
/// warms it up. Throws Error, rather than guess, if that fits no family or several.
Model recognise(Backend& backend, ModelConfig config = {});

}  // namespace detmetrics::runtime
