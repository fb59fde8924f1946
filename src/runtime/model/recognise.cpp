// A full description of a model: from the model file first, then its metadata, then its family.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <random>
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
            how = {.size = {1333, 800},
                   .resize = fixed ? Resize::stretch : Resize::shorter_side,
                   .multiple = 1,
                   .antialias = true,
                   .mean = {0.485F, 0.456F, 0.406F},
                   .deviation = {0.229F, 0.224F, 0.225F}};
            break;
        case Family::rtdetr:  // Ultralytics' copy resizes with OpenCV, and the others with Pillow.
            how = {.size = usual_size, .resize = Resize::stretch, .antialias = stride == 0};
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

std::optional<Size> graph_size(const Input& input, const ModelConfig& config) {
    const Size size{static_cast<int>(input.shape.back()),
                    static_cast<int>(input.shape[input.shape.size() - 2])};
    if (size.width <= 0 || size.height <= 0) return std::nullopt;
    if (config.size.value_or(size) != size || config.resize == Resize::shorter_side) {
        throw Error("it takes only pictures of ", size.width, 'x', size.height,
                    ", which the size or resizing in the model file does not give");
    }
    return size;
}

Preprocessing configured(Family family, std::optional<Size> fixed, const Signature& signature,
                         const ModelConfig& config) {
    const bool keeps_shape = config.resize == Resize::shorter_side;
    if (!fixed && !keeps_shape) fixed = config.size;
    Preprocessing how = preprocessing_of(family, fixed, signature);
    if (!fixed) how.size = config.size.value_or(trained_size(signature).value_or(how.size));
    how.resize = config.resize.value_or(how.resize);
    if (!fixed && (keeps_shape || how.resize == Resize::none))
        how.multiple = std::max(how.multiple, 1);
    how.antialias = config.antialias.value_or(how.antialias);
    how.bgr = config.bgr.value_or(how.bgr);
    how.pad = config.pad.value_or(how.pad);
    how.divisor = config.divisor.value_or(how.divisor);
    how.mean = config.mean.value_or(how.mean);
    how.deviation = config.deviation.value_or(how.deviation);
    return how;
}

/// Noise, because some exported graphs fail on a picture in which nothing stands out.
std::vector<Tensor> trial(Backend& backend, Size size, std::size_t count) {
    const auto planes = std::make_shared<std::vector<float>>(count * 3 * pixel_count(size));
    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same picture each time
    for (float& value : *planes) value = static_cast<float>(random() % 256) / 255;
    return forward(backend, planes, count, size);
}

std::vector<std::string> class_names(const Model& model, const Signature& signature,
                                     const ModelConfig& config) {
    const std::vector<std::string> own = quoted_names(metadata(signature, "names"));
    std::vector<std::string> names =
        config.classes.value_or(own.empty() ? config.fallback_classes : own);
    if (names.empty()) return names;
    const std::size_t count = model.head.classes != 0 ? model.head.classes : own.size();
    if (count != 0 && names.size() != count) {
        throw Error("it gives ", counted(count, "class"), ", but the list of their names has ",
                    names.size(), ": ", examples(names));
    }
    // Only the R-CNNs put labels before scores, and they keep class 0 for the background.
    const bool r_cnn = model.family == Family::torchvision && model.head.labels < model.head.scores;
    const std::string first = lowercase(names.front());
    if (r_cnn && !config.classes_numbered && first.find("background") == not_found &&
        first != "n/a") {
        throw Error(
            "an R-CNN keeps class 0 for the background, but the list of names starts with '",
            names.front(), R"('. Put "background" first, or give numbers: {"1": ")", names.front(),
            "\"}");
    }
    return names;
}

Model describe(Backend& backend, const ModelConfig& config) {
    const Signature& signature = backend.signature();
    const Input& input = picture_input(signature);
    const std::optional<Size> fixed = graph_size(input, config);
    Model model{.tile = config.tile};
    model.batch = input.shape.size() == 3 ? 1 : std::max(static_cast<int>(input.shape[0]), 0);

    const Preprocessing likely =
        configured(config.family.value_or(Family::yolov8), fixed, signature, config);
    const int side = std::min({likely.size.width, likely.size.height, usual_size.width});
    const Size size = likely.multiple == 0 ? likely.size : Size{side, side};
    const auto outputs = trial(backend, size, static_cast<std::size_t>(std::max(model.batch, 1)));
    std::tie(model.family, model.head) = identify(outputs, size, signature, config.family);

    model.input = configured(model.family, fixed, signature, config);
    model.head.logits = config.logits.value_or(false);
    model.classes = class_names(model, signature, config);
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
    if (const std::string_view own = metadata(signature, "detmetrics"); !own.empty()) {
        located([&] { return concat(signature.name, ", its description"); },
                [&] { config.fill_from(own); });
    }
    return located([&] { return signature.name; }, [&] { return describe(backend, config); });
}

}  // namespace detmetrics::runtime
