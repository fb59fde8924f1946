#include "report/timeline.hpp"

#include <fmt/format.h>

#include <functional>
#include <vector>

#include "report/text_table.hpp"

namespace detmetrics::report {
namespace {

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

std::string timeline_table(const std::string& title, const Named<TimelineFigures>& parts,
                           const TimelineFigures* all) {
    std::vector<std::vector<std::string>> rows{{title, "true s", "IER", "missed", "false",
                                                "confused", "named JER", "segment F1", "event F1",
                                                "fp/hour"}};
    const auto add = [&](const std::string& name, const TimelineFigures& figures) {
        const TimeErrors& time = figures.identification;
        const auto share = [&](double seconds) { return figure_text(ratio(seconds, time.total)); };
        rows.push_back({name, figure_text(time.total, 1), figure_text(figures.ier()),
                        share(time.missed), share(time.false_alarm), share(time.confusion),
                        figure_text(figures.named_jer()), figure_text(figures.segment_f1()),
                        figure_text(figures.event_f1()),
                        figure_text(figures.false_alarms_per_hour(), 1)});
    };
    for (const auto& [name, figures] : parts) {
        if (all == nullptr || figures.events.truths + figures.events.detections > 0)
            add(name, figures);
    }
    if (all != nullptr && rows.size() != 2) add("(all)", *all);
    return '\n' + text_table(rows);
}

}  // namespace

void add_timeline(Json& json, const Result& result) {
    Json& timeline = json["timeline"] = timeline_json<TimelineFigures>(*result.timeline);
    timeline["classes"] = timeline_json(result.timeline->classes);
    timeline["strata"] = timeline_json(result.timeline->strata);
}

std::string timeline_text(const Result& result) {
    const Timeline& timeline = *result.timeline;
    const TimelineRules& rules = result.settings.sound.timeline;
    std::string text = fmt::format(
        "\nTimeline, by the {} convention with a collar of {:g} s and overlap {}.\n"
        "Identification error rate (IER): {}. With classes renamed to fit: DER {}, JER {}.\n",
        name_in(rules.convention), rules.collar, rules.skip_overlap ? "skipped" : "scored",
        figure_text(timeline.ier()), figure_text(timeline.der()), figure_text(timeline.jer()));
    if (!timeline.hours) text += "For false alarms per hour, pass --duration or --uem.\n";
    text += timeline_table("class", timeline.classes, &timeline);
    for (const auto& [by, levels] : timeline.strata) text += timeline_table(by, levels, nullptr);
    return text;
}

}  // namespace detmetrics::report
