#include "report/json.hpp"

#include <array>

#include "detmetrics/report/report.hpp"
#include "report/timeline.hpp"

namespace detmetrics::report {
namespace {

constexpr int result_version = 1;
/// With more classes than this, the confusion matrix is written as a list of its non-zero cells.
constexpr std::size_t most_dense_classes = 1000;

Json confusion_json(const Confusion& confusion) {
    Json json{{"labels", confusion.labels}};
    if (confusion.labels.size() > most_dense_classes + 1) {
        Json& cells = json["cells"] = Json::array();
        for (const auto& [cell, count] : confusion.cells)
            cells.push_back({cell.first, cell.second, count});
        return json;
    }
    const Confusion::Matrix counts = confusion.counts();
    for (const auto& row : counts.rowwise())
        json["counts"].push_back(std::vector(row.begin(), row.end()));
    return json;
}

}  // namespace

Json json_of(const Metrics& metrics) {
    Json::object_t object;
    for_each_metric([&](const char* name, auto member) {
        object.emplace_back(name, json_of(metrics.*member));
    });
    return object;
}

Json json_of(const Breakdown& breakdown) {
    return {{"overall", json_of(breakdown.overall)}, {"classes", json_of(breakdown.classes)}};
}

Json json_of(const Options& options) {
    const Rules rules = rules_of(options);
    Json edges = options.size_edges.values;
    for (std::size_t i = 0; options.size_edges.percent && i < edges.size(); ++i)
        edges[i] = options.size_edges.text(i);
    return {
        {"protocol", options.protocol.name},
        {"iou",
         rules.measure == Measure::iou ? Json(options.iou.value_or(rules.thresholds[0])) : Json()},
        {"distance", json_of(options.distance)},
        {"inside", options.inside},
        {"nwd", json_of(options.nwd)},
        {"matching", matching_names.at(static_cast<std::size_t>(rules.matching))},
        {"score_rule", options.score ? Json(options.score->text()) : Json()},
        {"by", options.by},
        {"size_edges", edges},
        {"where", options.where},
        {"map", options.map},
        {"ignore_classes", options.ignore_classes},
        {"min_count", options.min_count},
        {"class_agnostic", options.class_agnostic},
    };
}

std::string one_line(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string dump(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_json(const Result& result) {
    Json json{{"format", "detmetrics.result"},
              {"version", result_version},
              {"settings", json_of(result.settings)}};
    json["settings"]["score"] = json_of(result.score);
    json["settings"]["similarity"] = measure_of(result.data());
    json["notes"] = result.data().notes;
    json["warnings"] = result.warnings;
    json["overall"] = json_of(result.overall);
    json["classes"] = json_of(result.classes);
    json["confusion"] = confusion_json(result.confusion);
    json["strata"] = json_of(result.strata);
    for (const auto& [name, value] : result.data().latency_ms) json["latency_ms"][name] = value;
    if (result.timeline) add_timeline(json, result);
    if (result.coco) {
        for (const Figure& figure : *result.coco) json["coco"].push_back(json_of(figure));
    }
    if (const auto& figures = result.ultralytics) {
        json["ultralytics"] = {{"precision", figures->precision},
                               {"recall", figures->recall},
                               {"score", figures->score}};
    }
    if (result.evaluation->matcher().rules().measure != Measure::iou) {
        const Hausdorff hausdorff = result.hausdorff();
        json["hausdorff"] = {{"overall", json_of(hausdorff.overall)},
                             {"images", hausdorff.images},
                             {"classes", json_of(hausdorff.classes)}};
    }
    return dump(json);
}

}  // namespace detmetrics::report
