#include "report/json.hpp"

#include <array>
#include <functional>

#include "detmetrics/geometry/shape.hpp"
#include "detmetrics/report/report.hpp"

namespace detmetrics::report {
namespace {

constexpr int result_version = 1;
/// With more classes than this, the confusion matrix is written as a list of its non-zero cells.
constexpr std::size_t most_dense_classes = 1000;

template <class T>
Json option_json(const T& value) {
    if constexpr (Optional<T>) {
        return value ? option_json(*value) : Json();
    } else if constexpr (std::same_as<T, SizeEdges>) {
        Json edges = value.values;
        for (std::size_t i = 0; value.percent && i < edges.size(); ++i) edges[i] = value.text(i);
        return edges;
    } else if constexpr (std::is_enum_v<T> || requires { value.text(); }) {
        return option_text(value);
    } else {
        return value;
    }
}

template <class Figures>
Json timeline_json(const Figures& figures) {
    if constexpr (std::is_arithmetic_v<Figures>) {
        return figures;
    } else if constexpr (std::is_same_v<Figures, Figure>) {
        return json_of(figures);
    } else {
        Json::object_t object;
        if constexpr (requires { figures.names(); }) {
            for (const auto& [name, value] : figures)
                object.emplace_back(name, timeline_json(value));
        } else {
            for_each_figure(&figures, [&](const char* name, auto part) {
                object.emplace_back(name, timeline_json(std::invoke(part, figures)));
            });
        }
        return object;
    }
}

void add_timeline(Json& json, const Result& result) {
    Json& timeline = json["timeline"] = timeline_json<TimelineFigures>(*result.timeline);
    timeline["classes"] = timeline_json(result.timeline->classes);
    timeline["strata"] = timeline_json(result.timeline->strata);
}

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

Json settings_json(const Result& result) {
    const Dataset& data = result.data();
    const Options options = resolved(result.settings);
    Json json;
    for_each_option(options, [&](const auto& value, const Option& option) {
        if (option.is(Option::unrecorded) || (option.is(Option::of_sound) && !data.is_sound()))
            return;
        json[concat(option.key.empty() ? option.name : option.key)] = option_json(value);
    });
    if (options.presence.empty()) json["presence"] = nullptr;
    if (data.is_sound())
        json.update(
            {{"shape", name_in(data.shape())}, {"song_gap", json_of(data.detections.merge_gap)}});
    return json;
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
              {"settings", settings_json(result)}};
    json["settings"]["score"] = json_of(result.score);
    json["settings"]["class_scores"] = result.class_scores;
    json["settings"]["similarity"] =
        result.data().unit.empty() ? Json(measure_of(result.data())) : Json();
    if (!result.data().unit.empty()) json["unit"] = result.data().unit;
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
    if (result.settings.distance || result.settings.inside) {
        const Hausdorff hausdorff = result.hausdorff();
        json["hausdorff"] = {{"overall", json_of(hausdorff.overall)},
                             {"images", hausdorff.images},
                             {"classes", json_of(hausdorff.classes)}};
    }
    return dump(json);
}

}  // namespace detmetrics::report
