// A comparison for programs.
#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/report/comparison.hpp"
#include "detmetrics/text/checks.hpp"
#include "detmetrics/text/table.hpp"
#include "report/csv.hpp"
#include "report/json.hpp"
#include "report/object_json.hpp"

namespace detmetrics::report {
namespace {

constexpr int comparison_version = 1;
/// The CSV of changes lists them all.
constexpr std::size_t most_changed_images = 100;

Json checks_json(const std::vector<GateCheck>& checks) {
    Json json = Json::array();
    for (const GateCheck& check : checks) {
        json.push_back({{"model", check.model},
                        {"metric", check.metric},
                        {"class", text_or_null(check.class_name)},
                        {"stratum", text_or_null(check.stratum)},
                        {"truths", check.truths},
                        {"baseline", json_of(check.baseline)},
                        {"candidate", json_of(check.candidate)},
                        {"difference", json_of(check.difference)},
                        {"interval",
                         check.interval ? Json{check.interval->low, check.interval->high} : Json()},
                        {"p_value", json_of(check.p_value)},
                        {"smallest_drop", json_of(check.smallest_drop)},
                        {"margin", json_of(check.margin)},
                        {"min", json_of(check.min)},
                        {"max", json_of(check.max)},
                        {"max_drop", json_of(check.max_drop)},
                        {"verdict", name_of(check.verdict)},
                        {"reason", check.reason},
                        {"guard", check.guard},
                        {"waived", check.waived}});
    }
    return json;
}

Json changed_objects_json(const Dataset& data, const Objects& objects,
                          const std::vector<Index>& rows) {
    Json json = Json::array();
    for (const Index row : rows) json.push_back(object_json(data, objects, row));
    return json;
}

Json changes_json(const Dataset& data, const Changes& changes) {
    Json images = Json::array();
    for (const ImageChanges& image : changes.images) {
        if (images.size() == most_changed_images) break;
        images.push_back(
            {{"image", data.images.name(image.image)},
             {"missed", changed_objects_json(data, data.truths, image.missed)},
             {"false_alarms", changed_objects_json(data, data.detections, image.false_alarms)}});
    }
    return {{"newly_missed", changes.newly_missed},
            {"newly_found", changes.newly_found},
            {"new_false_alarms", changes.new_false_alarms},
            {"gone_false_alarms", changes.gone_false_alarms},
            {"changed_images", changes.images.size()},
            {"images", std::move(images)}};
}

Json model_json(const ComparedModel& model, bool baseline) {
    const Result& result = model.result;
    Json json{{"name", model.name},
              {"verdict", baseline ? Json() : Json(name_of(model.verdict))},
              {"score", json_of(result.score)},
              {"overall", json_of(result.overall)},
              {"latency_ms", Json::object()},
              {"changes", baseline ? Json() : changes_json(result.data(), model.changes)}};
    for (const auto& [name, value] : result.data().latency_ms) json["latency_ms"][name] = value;
    return json;
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
    const Resampling& plan = comparison.settings.resampling;
    Json settings = settings_json(comparison.models[0].result);
    settings.erase("score_rule");
    settings.update({{"group_by", text_or_null(plan.group_by)},
                     {"groups", comparison.groups},
                     {"resampled", comparison.resampled},
                     {"resamples", plan.resamples},
                     {"seed", plan.seed},
                     {"strict", comparison.settings.strict}});
    Json models = Json::array();
    for (const ComparedModel& model : comparison.models)
        models.push_back(model_json(model, models.empty()));
    return dump({{"format", "detmetrics.comparison"},
                 {"version", comparison_version},
                 {"verdict", name_of(comparison.verdict)},
                 {"summary", headline(comparison, printable)},
                 {"settings", std::move(settings)},
                 {"warnings", comparison.warnings},
                 {"checks", checks_json(comparison.checks)},
                 {"waived", checks_json(comparison.waived)},
                 {"slices_searched", comparison.slices_searched},
                 {"slices", checks_json(comparison.slices)},
                 {"models", std::move(models)}});
}

std::string comparison_csv(const Comparison& comparison) {
    CsvWriter csv;
    csv.cells("model", "metric", "class", "stratum", "truths", "baseline", "candidate",
              "difference", "low", "high", "p_value", "smallest_drop", "verdict", "reason",
              "waived")
        .end_row();
    for (const GateCheck& check : comparison.checks) {
        const Interval interval = check.interval.value_or(Interval{NAN, NAN});
        csv.cells(check.model, check.metric, check.class_name, check.stratum, check.truths,
                  check.baseline, check.candidate, check.difference, interval.low, interval.high,
                  check.p_value, check.smallest_drop, name_of(check.verdict), check.reason,
                  check.waived ? "true" : "false")
            .end_row();
    }
    return std::move(csv).text();
}

std::string changes_csv(const Comparison& comparison) {
    CsvWriter csv;
    csv.cells("model", "image", "change", "class", "x", "y", "width", "height", "score").end_row();
    for (const ComparedModel& model : std::span(comparison.models).subspan(1)) {
        const Dataset& data = model.result.data();
        const auto add = [&](std::string_view change, const Objects& objects, Index row) {
            const Box& box = objects.box[row];
            csv.cells(model.name, data.images.name(objects.image[row]), change,
                      data.classes[objects.label[row]], box.x, box.y, box.width, box.height,
                      objects.scored() ? Figure(objects.score[row]) : Figure())
                .end_row();
        };
        for (const ImageChanges& image : model.changes.images) {
            for (const Index row : image.missed) add("missed", data.truths, row);
            for (const Index row : image.false_alarms) add("false_alarm", data.detections, row);
        }
    }
    return std::move(csv).text();
}

}  // namespace detmetrics::report
