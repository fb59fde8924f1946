// One model's intervals, as a table and as JSON.
#include <fmt/format.h>

#include <array>
#include <string>
#include <string_view>

#include "detmetrics/report/comparison.hpp"
#include "detmetrics/report/report.hpp"
#include "detmetrics/text/sections.hpp"
#include "detmetrics/text/table.hpp"
#include "report/json.hpp"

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

/// A figure with its interval, if one of the `tables` has it.
template <class Figures, class... Tables>
std::string bounded_text(std::string_view name, const Figures& figures,
                         const FigureIntervals& bounds, const Tables&... tables) {
    Figure value;
    const auto look_in = [&](const auto& table) {
        for (const Definition<Figures>& row : table) {
            if (row.name == name) value = row.value(figures);
        }
    };
    (look_in(tables), ...);
    const auto* interval = bounds.find(name);
    if (!value) return {};
    if (interval == nullptr || !*interval) return figure_text(value);
    return fmt::format("{:.3f} ({:.3f}-{:.3f})", *value, (*interval)->low, (*interval)->high);
}

Section timeline_intervals(const Timeline& timeline, const Intervals& intervals) {
    Section section{.rows = {{"", "IER", "DER", "JER", "segment F1", "event F1"}}};
    const auto add = [&](const std::string& name, const TimelineFigures& figures,
                         const FigureIntervals& bounds) {
        Section::Row& row = section.rows.emplace_back(1, name);
        for (const std::string_view figure : {"ier", "der", "jer", "segment_f1", "event_f1"})
            row.push_back(bounded_text(figure, figures, bounds, timeline_statistics));
    };
    add("(all)", timeline, intervals.overall);
    for (std::size_t i = 0; timeline.classes.size() > 1 && i < timeline.classes.size(); ++i) {
        const auto& [name, figures] = timeline.classes[i];
        if (figures.events.truths > 0) add(name, figures, intervals.classes[i].second);
    }
    for (const auto& [by, levels] : timeline.strata) {
        for (std::size_t i = 0; i < levels.size(); ++i)
            add(concat(by, '=', levels[i].first), levels[i].second,
                intervals.strata.at(by)[i].second.overall);
    }
    return section;
}

}  // namespace

std::string intervals_json(const Result& result, const Intervals& intervals) {
    Json json = Json::parse(to_json(result));
    const Resampling& plan = intervals.resampling;
    Json& all =
        json["intervals"] = {{"group_by", plan.group_by.empty() ? Json() : Json(plan.group_by)},
                             {"groups", intervals.groups},
                             {"resampled", intervals.resampled},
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
    const std::array<std::string_view, 7> figures{"precision", "recall",  "specificity",     "f1",
                                                  ap,          "roc_auc", "empty_alarm_rate"};
    const Resampling& plan = intervals.resampling;
    Section section{
        .title =
            concat("95% intervals, from ", plan.resamples, " resamples of ", intervals.resampled),
        .rows = {{"", "precision", "recall", "specificity", "F1",
                  result.overall.ap50 ? "AP@.5:.95" : "AP", "ROC-AUC", "empty frames alarmed"}}};
    const auto add = [&](const std::string& name, const Metrics& metrics,
                         const FigureIntervals& bounds) {
        if (metrics.truths + metrics.detections == 0 && metrics.images == result.overall.images &&
            &metrics != &result.overall)
            return;
        Section::Row& row = section.rows.emplace_back(1, name);
        for (const std::string_view figure : figures)
            row.push_back(
                bounded_text(figure, metrics, bounds, count_statistics, curve_statistics));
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
    if (!result.timeline) return sections_text({section});
    return sections_text({section, timeline_intervals(*result.timeline, intervals)});
}

}  // namespace detmetrics::report
