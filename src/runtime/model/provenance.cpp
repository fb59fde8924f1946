#include "runtime/model/provenance.hpp"

#include "report/json.hpp"

namespace detmetrics::runtime {

using report::Json;

Json provenance(const Signature& signature) {
    Json json{{"model",
               {{"name", signature.name},
                {"sha256", signature.sha256.empty() ? Json() : Json(signature.sha256)}}},
              {"settings", {{"device", signature.device}}}};
    if (signature.device == "cuda" || signature.device == "tensorrt")
        json["settings"]["tf32"] = signature.tf32;
    for (const auto& [name, options] : signature.providers) json["providers"][name] = options;
    return json;
}

Json provenance(const Detector& detector) {
    const Model& model = detector.model();
    const Preprocessing& input = model.input;
    const Settings& settings = detector.settings();
    // 0.485 as a float would otherwise be written 0.48500001430511475.
    const auto shortest = [](float value) { return to_number(concat(value)).value_or(value); };
    const auto colour = [&](const Colour& values) {
        return Json{shortest(values[0]), shortest(values[1]), shortest(values[2])};
    };
    Json json = provenance(detector.signature());
    json["model"].update({{"family", family_names.at(static_cast<std::size_t>(model.family))},
                          {"size", {input.size.width, input.size.height}},
                          {"pad_to_multiple", input.multiple},
                          {"resize", resize_names.at(static_cast<std::size_t>(input.resize))},
                          {"antialias", input.antialias},
                          {"channels", input.bgr ? "bgr" : "rgb"},
                          {"pad", shortest(input.pad)},
                          {"divisor", shortest(input.divisor)},
                          {"mean", colour(input.mean)},
                          {"std", colour(input.deviation)},
                          {"logits", model.head.logits}});
    json["settings"].update({{"min_score", settings.min_score},
                             {"nms_iou", settings.nms_iou ? Json(*settings.nms_iou) : Json()},
                             {"tile", settings.tile ? Json(*settings.tile) : Json("auto")},
                             {"overlap", settings.overlap},
                             {"batch", *settings.batch},
                             {"masks", settings.masks},
                             {"only", detector.only()}});
    if (input.pad_to.width > 0) json["model"]["pad_to"] = {input.pad_to.width, input.pad_to.height};
    if (input.round_down > 1) json["model"]["round_down"] = input.round_down;
    if (!model.outputs.empty()) json["model"]["outputs"] = model.outputs;
    if (model.head.most > 0) json["model"]["max_detections"] = model.head.most;
    if (model.score_floor) json["model"]["score_floor"] = *model.score_floor;
    if (model.bands) json["model"]["bands"] = *model.bands;
    if (settings.every) json["settings"]["every"] = *settings.every;
    if (settings.pixel_range) json["settings"]["pixel_range"] = *settings.pixel_range;
    return json;
}

}  // namespace detmetrics::runtime
