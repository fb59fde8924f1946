// One model's intervals, as a table and as JSON.
#include <fmt/format.h>

#include <array>
#include <string>
#include <string_view>

#include "detmetrics/report/comparison.hpp"
#include "detmetrics/report/report.hpp"
#include "report/json.hpp"
#include "report/sections.hpp"
#include "report/text_table.hpp"

namespace detmetrics::report {
namespace {

Json figure_intervals_json(const FigureIntervals& figures) {
    Json::object_t json;
    for (const auto& [name, interval] : figures)
        json.emplace_back(name, interval ? Json{interval->low, interval->high} : Json());
    return json;
}

Json breakdown_intervals_json(const BreakdownIntervals& breakdown) {
    Json::object_t classes;
    for (const auto& [name, figures] : breakdown.classes)
        classes.emplace_back(name, figure_intervals_json(figures));
    return {{"overall", figure_intervals_json(breakdown.overall)}, {"classes", classes}};
}

}  // namespace

std::string intervals_json(const Result& result, const Intervals& intervals) {
    Json json = Json::parse(to_json(result));
    const Resampling& plan = intervals.resampling;
    Json& all =
        json["intervals"] = {{"group_by", plan.group_by.empty() ? Json() : Json(plan.group_by)},
                             {"groups", intervals.groups},
                             {"resamples", plan.resamples},
                             {"seed", plan.seed}};
    all.update(breakdown_intervals_json(intervals));
    all["strata"] = Json::object();
    for (const auto& [by, levels] : intervals.strata) {
        Json::object_t strata;
        for (const auto& [level, breakdown] : levels)
            strata.emplace_back(level, breakdown_intervals_json(breakdown));
        all["strata"][by] = strata;
    }
    return dump(json);
}

std::string intervals_text(const Result& result, const Intervals& intervals) {
    const std::string_view ap = result.overall.ap ? "ap" : "ap_at_threshold";
    const std::array<std::string_view, 5> figures{"precision", "recall", "f1", ap,
                                                  "empty_alarm_rate"};
    const Resampling& plan = intervals.resampling;
    Section section{
        .title = concat("95% intervals, from ", plan.resamples, " resamples of ",
                        counted(intervals.groups, plan.group_by.empty() ? "image" : "group")),
        .rows = {{"", "precision", "recall", "F1", result.overall.ap ? "AP@.5:.95" : "AP",
                  "empty frames alarmed"}}};
    const auto add = [&](const std::string& name, const Metrics& metrics,
                         const FigureIntervals& bounds) {
        if (metrics.truths + metrics.detections == 0 && metrics.images == result.overall.images &&
            &metrics != &result.overall)
            return;
        Section::Row& row = section.rows.emplace_back(1, name);
        for (const std::string_view figure : figures) {
            const Figure value = find_statistic(figure)->value(metrics);
            const auto& interval = bounds.at(figure);
            row.push_back(value ? figure_text(value) : "");
            if (interval)
                row.back() += fmt::format(" ({:.3f}-{:.3f})", interval->low, interval->high);
        }
    };
    add("(all)", result.overall, intervals.overall);
    for (std::size_t i = 0; result.classes.size() > 1 && i < result.classes.size(); ++i) {
        const auto& [name, metrics] = result.classes[i];
        add(name, metrics, intervals.classes[i].second);
    }
    for (const auto& [by, levels] : result.strata) {
        for (std::size_t i = 0; i < levels.size(); ++i)
            add(concat(by, '=', levels[i].first), levels[i].second.overall,
                intervals.strata.at(by)[i].second.overall);
    }
    section.drop_empty_columns();
    return sections_text({section});
}

}  // namespace detmetrics::report
