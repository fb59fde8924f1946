// The figures of sound, for a terminal.
#pragma once

#include <string>
#include <vector>

#include "detmetrics/result.hpp"
#include "detmetrics/text/table.hpp"

namespace detmetrics::detail {

inline std::string timeline_table(const std::string& title, const Named<TimelineFigures>& parts,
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

inline std::string timeline_text(const Result& result) {
    const Timeline& timeline = *result.timeline;
    const TimelineRules& rules = result.settings.sound.timeline;
    std::string text =
        concat("\nTimeline, by the ", name_in(rules.convention), " convention with a collar of ",
               brief(rules.collar), " s and overlap ", rules.skip_overlap ? "skipped" : "scored",
               ".\nIdentification error rate (IER): ", figure_text(timeline.ier()),
               ". With classes renamed to fit: DER ", figure_text(timeline.der()), ", JER ",
               figure_text(timeline.jer()), ".\n");
    if (!timeline.hours) text += "For false alarms per hour, pass --duration or --uem.\n";
    text += timeline_table("class", timeline.classes, &timeline);
    for (const auto& [by, levels] : timeline.strata) text += timeline_table(by, levels, nullptr);
    return text;
}

}  // namespace detmetrics::detail
