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
#include "detmetrics/runtime/picture.hpp"

namespace detmetrics::runtime {

enum class Family : std::uint8_t {
    yolov8,  ///< Also YOLO11, and others with that head.
    yolo26,  ///< End to end, or exported with NMS inside.
    yolov5,
    yolox,
    torchvision,
    detr,
    rtdetr,
    heatmap,
    deformable_detr,  ///< Also Conditional DETR and DAB-DETR.
    rfdetr,
    tflite_detection  ///< Ends in TensorFlow Lite's detection operator, as SSD and EfficientDet do.
};
inline constexpr auto family_names = std::to_array<std::string_view>(
    {"yolov8", "yolo26", "yolov5", "yolox", "torchvision", "detr", "rtdetr", "heatmap",
     "deformable-detr", "rfdetr", "tflite-detection"});

/// How a picture is brought to the model's size.
enum class Resize : std::uint8_t {
    letterbox,     ///< Scaled to fit, centred and padded.
    corner,        ///< Scaled to fit, at the top left.
    stretch,       ///< Each side scaled by itself.
    shorter_side,  ///< Scaled to the shorter of the two sizes, within the longer. No padding.
    none,          ///< Left as it is, unless an input of fixed size is too small for it.
    fit            ///< Scaled to fit. No padding.
};
inline constexpr auto resize_names = std::to_array<std::string_view>(
    {"letterbox", "corner", "stretch", "shorter-side", "none", "fit"});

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
    Size pad_to{};       ///< After normalising, pad with zeros to this, as Transformers does.
    int round_down = 1;  ///< The resized sides are multiples of this.
};

/// The arrangement of the outputs.
enum class Layout : std::uint8_t {
    columns,          ///< [4 + classes, anchors]
    rows,             ///< [anchors, 4 + classes]
    objectness_rows,  ///< [anchors, 5 + classes]
    grid_rows,        ///< The same, with offsets from grid cells and logarithms of sizes.
    best_rows,        ///< [detections, 6]: a box, score and class.
    lists,            ///< Three tensors: boxes, scores and labels.
    softmax_queries,  ///< Boxes and logits, of which the last means no object.
    sigmoid_queries,  ///< Boxes and logits.
    map               ///< [classes, height, width]
};

enum class BoxOrder : std::uint8_t { centre_and_size, corners, corners_y_first };

struct Head {
    Layout layout = Layout::columns;
    BoxOrder order = BoxOrder::centre_and_size;
    bool relative = false;    ///< Boxes are shares of the input's size.
    bool logits = false;      ///< A map has yet to pass through a sigmoid.
    std::size_t classes = 0;  ///< 0 if the model does not tell.
    std::size_t boxes = 0;    ///< The positions among the outputs of the three parts.
    std::size_t scores = 0;
    std::size_t labels = 0;
    std::optional<std::size_t> masks{};  ///< [detections, 1, height, width], beside lists.
    std::size_t most = 0;  ///< Of pairs of query and class. With 0, as many as there are queries.
};

struct Model {
    Family family = Family::yolov8;
    Preprocessing input{};
    Head head{};
    std::vector<std::string> classes{};  ///< By class number. Empty if they have no names.
    std::optional<double> nms_iou{};     ///< Set if the outputs hold duplicates.
    std::optional<int> tile{};           ///< Set if the model is meant for tiles of this size.
    int batch = 0;                       ///< The only batch size that it takes, or 0 for any.
    int most_batch = 0;                  ///< If not 0, it answers for no more pictures than this.
    std::vector<std::string> outputs{};  ///< The ones to read, if not all.
    std::optional<std::array<int, 3>> bands{};  ///< For the caller's decoder.
    bool gaps = false;  ///< The numbers that have no name stand for no class, and are dropped.
    std::optional<double> score_floor{};  ///< The model itself drops all that scores this or less.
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
    std::optional<std::vector<std::string>> outputs{};
    std::optional<Size> pad_to{};
    std::optional<int> round_down{};
    std::optional<int> max_detections{};
    std::optional<std::array<int, 3>> bands{};  ///< Of a raster, from 1: red, green and blue.
    std::optional<float> sample_rate{};         ///< Of a classifier of sound.
    std::optional<float> window{};              ///< The seconds that it takes at a time.

    /// Takes from the JSON text of a model file each field that is not yet set.
    void fill_from(std::string_view json);
    /// The same, from what a model says of itself.
    void fill_from(const Signature& signature);
};

/// The names in a text file with one on each line, or in a YOLO data.yaml, by class number.
std::vector<std::string> class_list(const std::filesystem::path& path);

/// Works out the model from its metadata, and from its answer to one trial picture, which also
/// warms it up. Throws Error, rather than guess, if that fits no family or several.
Model recognise(Backend& backend, ModelConfig config = {});

}  // namespace detmetrics::runtime
