// A diagnosis for programs.
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/report/diagnosis.hpp"
#include "report/json.hpp"
#include "report/object_json.hpp"

namespace detmetrics::report {
namespace {

constexpr int diagnosis_version = 1;

Json lost_ap_json(const LostAp& errors) {
    Json json{{"ap", json_of(errors.ap)}};
    for (std::size_t i = 0; i < error_type_names.size(); ++i) {
        json["counts"][std::string(error_type_names.at(i))] = errors.counts.at(i);
        json["lost_ap"][std::string(error_type_names.at(i))] = json_of(errors.lost.at(i));
    }
    return json;
}

Json census_json(const FieldCounts& census) {
    const auto known = [&](std::int64_t count) { return census.frames > 0 ? Json(count) : Json(); };
    return {{"frames", census.frames},
            {"failed_frames", census.failed_frames},
            {"truths", known(census.truths)},
            {"detections", known(census.detections)}};
}

template <class Value>
Json levels_json(const Named<Named<Value>>& axes, Json (*convert)(const Value&)) {
    Json::object_t json;
    for (const auto& [axis, levels] : axes) {
        Json::object_t converted;
        for (const auto& [level, value] : levels) converted.emplace_back(level, convert(value));
        json.emplace_back(axis, std::move(converted));
    }
    return json;
}

Json calibration_json(const Calibration& calibration) {
    Json json{{"ece", calibration.ece}};
    for (const ScoreBin& bin : calibration.bins) {
        json["bins"].push_back({{"low", bin.low},
                                {"high", bin.high},
                                {"detections", bin.detections},
                                {"score", json_of(bin.score)},
                                {"precision", json_of(bin.precision)}});
    }
    return json;
}

Json size_cliff_json(const SizeCliff& cliff) {
    Json json{{"half_size", json_of(cliff.half_size)}};
    for (const SizeBin& bin : cliff.bins) {
        json["bins"].push_back({{"low", bin.low},
                                {"high", json_of(bin.high)},
                                {"side", bin.side},
                                {"truths", bin.truths},
                                {"recall", bin.recall},
                                {"ap", json_of(bin.ap)}});
    }
    return json;
}

Json worst_json(const Dataset& data, const Worst& worst) {
    const auto listed = [&](const Objects& objects, const std::vector<WorstObject>& rows) {
        Json json = Json::array();
        for (const auto& [row, cause] : rows) {
            json.push_back({{"image", data.images.name(objects.image[row])}, {"cause", cause}});
            json.back().update(object_json(data, objects, row));
        }
        return json;
    };
    Json images = Json::array();
    for (const auto& [image, counts] : worst.images)
        images.push_back({{"image", data.images.name(image)},
                          {"tp", counts.tp},
                          {"fp", counts.fp},
                          {"fn", counts.fn}});
    return {{"images", std::move(images)},
            {"misses", listed(data.truths, worst.misses)},
            {"false_alarms", listed(data.detections, worst.false_alarms)},
            {"suspects", listed(data.detections, worst.suspects)},
            {"suspect_count", worst.suspect_count}};
}

}  // namespace

std::string diagnosis_json(const Diagnosis& diagnosis) {
    const Result& result = diagnosis.result;
    Json settings = settings_json(result);
    settings["score"] = json_of(result.score);
    Json alarms = Json::array();
    for (const Alarm& alarm : diagnosis.alarms) {
        alarms.push_back({{"over", alarm.over},
                          {"tp", alarm.tp},
                          {"fp", alarm.fp},
                          {"fn", alarm.fn},
                          {"precision", json_of(alarm.precision)},
                          {"recall", json_of(alarm.recall)},
                          {"false_alarms_per_day", json_of(alarm.false_alarms_per_day)}});
    }
    return dump(
        {{"format", "detmetrics.diagnosis"},
         {"version", diagnosis_version},
         {"settings", std::move(settings)},
         {"warnings", result.warnings},
         {"errors", lost_ap_json(diagnosis.errors)},
         {"strata", levels_json(diagnosis.strata, lost_ap_json)},
         {"calibration", diagnosis.calibration ? calibration_json(*diagnosis.calibration) : Json()},
         {"size_cliff", diagnosis.size_cliff ? size_cliff_json(*diagnosis.size_cliff) : Json()},
         {"worst", worst_json(result.data(), diagnosis.worst)},
         {"counts", levels_json(diagnosis.counts, census_json)},
         {"alarms", std::move(alarms)}});
}

}  // namespace detmetrics::report
