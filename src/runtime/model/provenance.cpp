#include "runtime/model/provenance.hpp"

namespace detmetrics::runtime {

nlohmann::ordered_json provenance(const Detector& detector) {
    using Json = nlohmann::ordered_json;
    const Signature& signature = detector.signature();
    const Model& model = detector.model();
    const Preprocessing& input = model.input;
    const Settings& settings = detector.settings();
    // 0.485 as a float would otherwise be written 0.48500001430511475.
    const auto shortest = [](float value) { return to_number(concat(value)).value_or(value); };
    const auto colour = [&](const Colour& values) {
        return Json{shortest(values[0]), shortest(values[1]), shortest(values[2])};
    };
    return {{"model",
             {{"name", signature.name},
              {"sha256", signature.sha256.empty() ? Json() : Json(signature.sha256)},
              {"family", family_names.at(static_cast<std::size_t>(model.family))},
              {"size", {input.size.width, input.size.height}},
              {"pad_to_multiple", input.multiple},
              {"resize", resize_names.at(static_cast<std::size_t>(input.resize))},
              {"antialias", input.antialias},
              {"channels", input.bgr ? "bgr" : "rgb"},
              {"pad", shortest(input.pad)},
              {"divisor", shortest(input.divisor)},
              {"mean", colour(input.mean)},
              {"std", colour(input.deviation)},
              {"logits", model.head.logits}}},
            {"settings",
             {{"device", signature.device},
              {"min_score", settings.min_score},
              {"nms_iou", settings.nms_iou ? Json(*settings.nms_iou) : Json()},
              {"tile", settings.tile ? Json(*settings.tile) : Json("auto")},
              {"overlap", settings.overlap},
              {"batch", *settings.batch},
              {"masks", settings.masks},
              {"only", detector.only()}}}};
}

}  // namespace detmetrics::runtime
