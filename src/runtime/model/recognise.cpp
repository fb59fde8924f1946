// A full description of a model: from the model file first, then its metadata, then its family.
#include <algorithm>
#include <cstdint>
#include <tuple>

#include "detmetrics/core/error.hpp"
#include "detmetrics/runtime/model.hpp"
#include "runtime/model/classes.hpp"
#include "runtime/model/families.hpp"
#include "runtime/model/tensors.hpp"
#include "runtime/pictures/preprocess.hpp"

namespace detmetrics::runtime {
namespace {

constexpr Size usual_size{640, 640};
constexpr double usual_nms_iou = 0.5;
constexpr Colour imagenet_mean{0.485F, 0.456F, 0.406F};
constexpr Colour imagenet_deviation{0.229F, 0.224F, 0.225F};
constexpr int deformable_detr_detections = 100;
constexpr double ultralytics_export_floor = 0.25;

/// What each family's own code does to a picture. `fixed` is the size, if only one is allowed.
Preprocessing preprocessing_of(Family family, std::optional<Size> fixed,
                               const Signature& signature) {
    const int stride =
        std::clamp(to_number<int>(metadata(signature, "stride")).value_or(0), 0, 256);
    Preprocessing how{.size = usual_size};
    switch (family) {
        case Family::yolov8:
        case Family::yolo26: how.multiple = stride; break;
        case Family::yolov5:
            // The models with a fourth level, MegaDetector among them, are trained at 1280.
            how = {.size = stride == 64 ? Size{1280, 1280} : usual_size, .multiple = stride};
            break;
        case Family::yolox:
            how = {.size = usual_size, .resize = Resize::corner, .bgr = true, .divisor = 1};
            break;
        case Family::torchvision:  // It resizes and normalises for itself.
            how = {.size = {1333, 800},
                   .resize = fixed ? Resize::corner : Resize::none,
                   .multiple = 1};
            break;
        case Family::detr:
        case Family::deformable_detr:
            how = {.size = {1333, 800},
                   .resize = fixed ? Resize::stretch : Resize::shorter_side,
                   .multiple = 1,
                   .antialias = true,
                   .mean = imagenet_mean,
                   .deviation = imagenet_deviation};
            break;
        case Family::rtdetr:  // Ultralytics' copy resizes with OpenCV, and the others with Pillow.
            how = {.size = usual_size, .resize = Resize::stretch, .antialias = stride == 0};
            break;
        case Family::rfdetr:
            how = {.size = usual_size,
                   .resize = Resize::stretch,
                   .mean = imagenet_mean,
                   .deviation = imagenet_deviation};
            break;
        case Family::tflite_detection:
            how = {.size = usual_size, .resize = Resize::stretch, .divisor = 1};
            break;
        case Family::heatmap:
            how = {.size = {1024, 1024}, .resize = Resize::none, .multiple = 32, .pad = 0};
            break;
    }
    if (fixed) std::tie(how.size, how.multiple) = std::pair(*fixed, 0);
    return how;
}

/// Ultralytics writes the size of training as "[height, width]".
std::optional<Size> trained_size(const Signature& signature) {
    const std::string_view text = metadata(signature, "imgsz");
    if (text.size() < 2) return std::nullopt;
    const std::vector<std::string> lengths = split(text.substr(1, text.size() - 2), ',');
    const Size size{to_number<std::int16_t>(lengths.back()).value_or(0),
                    to_number<std::int16_t>(lengths.front()).value_or(0)};
    return size.width > 0 && size.height > 0 ? std::optional(size) : std::nullopt;
}

bool keeps_shape(const ModelConfig& config) {
    return config.resize == Resize::shorter_side || config.resize == Resize::fit;
}

std::optional<Size> graph_size(const Input& input, const ModelConfig& config) {
    const Size size{static_cast<int>(input.shape.back()),
                    static_cast<int>(input.shape[input.shape.size() - 2])};
    if (size.width <= 0 || size.height <= 0) return std::nullopt;
    if (config.pad_to == size) return std::nullopt;
    if (config.size.value_or(size) != size || keeps_shape(config) || config.pad_to) {
        throw Error("it takes only pictures of ", size.width, 'x', size.height,
                    ", which the size or resizing in the model file does not give");
    }
    return size;
}

Preprocessing configured(Family family, std::optional<Size> fixed, const Signature& signature,
                         const ModelConfig& config) {
    if (!fixed && !keeps_shape(config)) fixed = config.size;
    Preprocessing how = preprocessing_of(family, fixed, signature);
    if (!fixed) how.size = config.size.value_or(trained_size(signature).value_or(how.size));
    how.resize = config.resize.value_or(how.resize);
    if (!fixed && (keeps_shape(config) || how.resize == Resize::none))
        how.multiple = std::max(how.multiple, 1);
    how.antialias = config.antialias.value_or(how.antialias);
    how.bgr = config.bgr.value_or(how.bgr);
    how.pad = config.pad.value_or(how.pad);
    how.divisor = config.divisor.value_or(how.divisor);
    how.mean = config.mean.value_or(how.mean);
    how.deviation = config.deviation.value_or(how.deviation);
    how.pad_to = config.pad_to.value_or(Size());
    how.round_down = config.round_down.value_or(1);
    return how;
}

/// One of the arguments of an Ultralytics export, which it writes as a Python dict.
std::string_view export_argument(const Signature& signature, std::string_view name) {
    std::string_view text = metadata(signature, "args");
    const std::string key = concat('\'', name, "':");
    const std::size_t at = text.find(key);
    if (at == not_found) return {};
    text.remove_prefix(at + key.size());
    return trimmed(text.substr(0, text.find_first_of(",}")));
}

/// NMS inside an export is unrolled for the batch of that day, and has its threshold built in.
void read_built_in_limits(Model& model, const Signature& signature) {
    const std::optional<double> in_graph = to_number(metadata(signature, "score_floor"));
    if (model.family == Family::torchvision) model.score_floor = in_graph;
    if (export_argument(signature, "nms") != "True") return;
    model.most_batch = std::max(1, to_number<int>(metadata(signature, "batch")).value_or(1));
    model.score_floor = in_graph.value_or(
        to_number(export_argument(signature, "conf")).value_or(ultralytics_export_floor));
}

Model describe(Backend& backend, const ModelConfig& config) {
    const Signature& signature = backend.signature();
    const Input& input = picture_input(signature);
    const std::optional<Size> fixed = graph_size(input, config);
    Model model{.tile = config.tile,
                .outputs = config.outputs.value_or(std::vector<std::string>()),
                .bands = config.bands};
    model.batch = input.shape.size() == 3 ? 1 : std::max(static_cast<int>(input.shape[0]), 0);

    const Preprocessing likely =
        configured(config.family.value_or(Family::yolov8), fixed, signature, config);
    const int side = std::min({likely.size.width, likely.size.height, usual_size.width});
    const Size size = config.pad_to.value_or(likely.multiple == 0 ? likely.size : Size{side, side});
    const std::vector seeds(static_cast<std::size_t>(std::max(model.batch, 1)), 1U);
    const auto outputs = forward(backend, trial_pictures(size, seeds), model.outputs);
    std::tie(model.family, model.head) = identify(outputs, size, signature, config.family);

    model.input = configured(model.family, fixed, signature, config);
    model.head.logits = config.logits.value_or(false);
    const int most = model.family == Family::deformable_detr ? deformable_detr_detections : 0;
    model.head.most = static_cast<std::size_t>(config.max_detections.value_or(most));
    if (model.family == Family::rfdetr && !fixed && !config.size)
        throw Error(R"(each RF-DETR has its own size. Give it in a model file: {"size": 512})");
    if (model.family == Family::tflite_detection && metadata(signature, "pixels") == "floats" &&
        !config.mean && !config.divisor && !config.deviation) {
        throw Error("it takes floats, and does not say how they are scaled. Give that in a model ",
                    R"(file. Most such models take {"mean": 127.5, "std": 127.5})");
    }
    name_classes(model, signature, config);
    read_built_in_limits(model, signature);
    // Lists without a batch axis can answer for only one picture.
    if (outputs[model.head.boxes].shape.size() == 2) model.batch = 1;
    if (model.family == Family::yolov8 || model.family == Family::yolov5 ||
        model.family == Family::yolox)
        model.nms_iou = usual_nms_iou;
    return model;
}

}  // namespace

Model recognise(Backend& backend, ModelConfig config) {
    const Signature& signature = backend.signature();
    config.fill_from(signature);
    return located([&] { return signature.name; }, [&] { return describe(backend, config); });
}

}  // namespace detmetrics::runtime
