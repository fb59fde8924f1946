// Checklists, thresholds and totals for programs.
#include <utility>

#include "detmetrics/report/decisions.hpp"
#include "report/json.hpp"

namespace detmetrics::report {
namespace {

constexpr int decisions_version = 1;

template <class Value, class Convert>
Json named_json(const Named<Value>& values, const Convert& convert) {
    Json::object_t object;
    for (const auto& [name, value] : values) object.emplace_back(name, convert(value));
    return object;
}

Json class_thresholds_json(const ClassThresholds& own) {
    Json bands = Json::array();
    for (const JudgedBand& band : own.bands)
        bands.push_back({{"score", band.score}, {"judged", band.judged}, {"right", band.right}});
    return {{"judged", own.judged},
            {"right", own.right},
            {"score_at_probability", json_of(own.score_at_probability)},
            {"certified_score", json_of(own.certified_score)},
            {"more_to_judge", json_of(own.more_to_judge)},
            {"intercept", json_of(own.intercept)},
            {"slope", json_of(own.slope)},
            {"remark", text_or_null(own.remark)},
            {"bands", std::move(bands)}};
}

Json total_breakdown_json(const TotalBreakdown& part) {
    const auto total_json = [&](const Total& own) -> Json {
        return {{"images", part.images},
                {"labelled", part.labelled},
                {"counted", own.counted},
                {"detected", own.detected},
                {"total", json_of(own.total)},
                {"interval",
                 own.interval ? Json::array({own.interval->low, own.interval->high}) : Json()},
                {"more_to_halve", json_of(own.more_to_halve)}};
    };
    return {{"overall", total_json(part.overall)},
            {"classes", named_json(part.classes, total_json)}};
}

}  // namespace

std::string checklist_json(const Checklist& list) {
    const Dataset& data = list.data;
    const bool images = list.unit == SampleUnit::images;
    Json rows = Json::array();
    for (const Drawn& drawn : list.drawn) {
        Json row{{"image", data.images.name(images ? drawn.row : data.detections.image[drawn.row])},
                 {"chance", drawn.chance}};
        if (images) {
            row["detected"] = drawn.detected;
        } else {
            row["label"] = data.classes[data.detections.label[drawn.row]];
            row["score"] = data.detections.score[drawn.row];
            row["band"] = drawn.band;
        }
        rows.push_back(std::move(row));
    }
    return dump({{"format", "detmetrics.sample"},
                 {"version", decisions_version},
                 {"settings", {{"unit", name_in(list.unit)}, {"seed", list.seed}}},
                 {"warnings", data.warnings},
                 {"drawn_from", images ? data.images.size() : data.detections.size()},
                 {"drawn", std::move(rows)}});
}

std::string thresholds_json(const Thresholds& thresholds) {
    return dump({{"format", "detmetrics.thresholds"},
                 {"version", decisions_version},
                 {"settings",
                  {{"probability", thresholds.goals.probability},
                   {"precision", json_of(thresholds.goals.precision)},
                   {"confidence", thresholds.goals.confidence},
                   {"fit", thresholds.on_logit ? "logit" : "score"},
                   {"weighted", thresholds.weighted},
                   {"group_by", text_or_null(thresholds.group_by)}}},
                 {"notes", thresholds.notes},
                 {"classes", named_json(thresholds.classes, class_thresholds_json)}});
}

std::string totals_json(const Totals& totals) {
    Json json{{"format", "detmetrics.estimate"},
              {"version", decisions_version},
              {"settings",
               {{"score", json_of(totals.score)},
                {"class_scores", totals.class_scores},
                {"assumes", text_or_null(totals.assumption)}}},
              {"notes", totals.notes},
              {"warnings", totals.warnings}};
    json.update(total_breakdown_json(totals));
    json["strata"] = named_json(totals.strata, [](const Named<TotalBreakdown>& levels) {
        return named_json(levels, total_breakdown_json);
    });
    return dump(json);
}

}  // namespace detmetrics::report
