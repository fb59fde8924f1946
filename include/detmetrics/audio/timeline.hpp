// The figures of sound that go by time alone. They are sums over recordings, so any set of
// recordings has its own.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/audio/diarization.hpp"
#include "detmetrics/audio/events.hpp"
#include "detmetrics/core/parallel.hpp"
#include "detmetrics/match/matcher.hpp"

namespace detmetrics {

struct TimelineFigures {
    TimeErrors identification{};
    TimeErrors diarization{};  ///< This and `jaccard` rename labels, so a class has neither.
    JaccardErrors jaccard{};
    JaccardErrors named_jaccard{};
    EventCounts segments{};
    EventCounts events{};
    std::int64_t decisions = 0;     ///< Segments times classes.
    std::int64_t false_alarms = 0;  ///< The `fp` of the matcher.
    Figure hours{};                 ///< Known if the scored time of every recording is.

    [[nodiscard]] Figure ier() const { return identification.rate(); }
    [[nodiscard]] Figure der() const { return diarization.rate(); }
    [[nodiscard]] Figure jer() const { return jaccard.rate(); }
    [[nodiscard]] Figure named_jer() const { return named_jaccard.rate(); }
    [[nodiscard]] Figure segment_f1() const { return segments.f1(); }
    [[nodiscard]] Figure event_f1() const { return events.f1(); }
    [[nodiscard]] Figure segment_accuracy() const {
        return detail::ratio(decisions - segments.truths - segments.detections + 2 * segments.tp,
                             decisions);
    }
    [[nodiscard]] Figure false_alarms_per_hour() const {
        return detail::ratio(false_alarms, hours.value_or(0));
    }

    /// Adds the sums of `other`, `times` times. `decisions` and `hours` are not sums.
    void add(const TimelineFigures& other, std::int64_t times = 1) {
        const auto add_to = [times]<class Part, class... Number>(Part& sum, const Part& part,
                                                                 Number Part::*... fields) {
            ((sum.*fields += part.*fields * static_cast<Number>(times)), ...);
        };
        for (const auto part : {&TimelineFigures::identification, &TimelineFigures::diarization}) {
            add_to(this->*part, other.*part, &TimeErrors::total, &TimeErrors::correct,
                   &TimeErrors::missed, &TimeErrors::false_alarm, &TimeErrors::confusion);
        }
        for (const auto part : {&TimelineFigures::jaccard, &TimelineFigures::named_jaccard}) {
            add_to(this->*part, other.*part, &JaccardErrors::labels, &JaccardErrors::missed,
                   &JaccardErrors::false_alarm);
        }
        for (const auto part : {&TimelineFigures::segments, &TimelineFigures::events}) {
            add_to(this->*part, other.*part, &EventCounts::truths, &EventCounts::detections,
                   &EventCounts::tp, &EventCounts::substitutions);
        }
        false_alarms += other.false_alarms * times;
    }
};

namespace detail {

/// Each calls `visit(name, member or method)` for the parts of a figure, in the order of reports.
template <class Visit>
void for_each_figure(const TimeErrors* /*kind*/, Visit visit) {
    visit("total", &TimeErrors::total);
    visit("correct", &TimeErrors::correct);
    visit("missed", &TimeErrors::missed);
    visit("false_alarm", &TimeErrors::false_alarm);
    visit("confusion", &TimeErrors::confusion);
    visit("precision", &TimeErrors::precision);
    visit("recall", &TimeErrors::recall);
}

template <class Visit>
void for_each_figure(const JaccardErrors* /*kind*/, Visit visit) {
    visit("labels", &JaccardErrors::labels);
    visit("missed", &JaccardErrors::missed_share);
    visit("false_alarm", &JaccardErrors::false_alarm_share);
}

template <class Visit>
void for_each_figure(const EventCounts* /*kind*/, Visit visit) {
    visit("truths", &EventCounts::truths);
    visit("detections", &EventCounts::detections);
    visit("tp", &EventCounts::tp);
    visit("substitutions", &EventCounts::substitutions);
    visit("deletions", &EventCounts::deletions);
    visit("insertions", &EventCounts::insertions);
    visit("precision", &EventCounts::precision);
    visit("recall", &EventCounts::recall);
    visit("f1", &EventCounts::f1);
    visit("error_rate", &EventCounts::error_rate);
}

template <class Visit>
void for_each_figure(const TimelineFigures* /*kind*/, Visit visit) {
    visit("ier", &TimelineFigures::ier);
    visit("der", &TimelineFigures::der);
    visit("jer", &TimelineFigures::jer);
    visit("named_jer", &TimelineFigures::named_jer);
    visit("segment_f1", &TimelineFigures::segment_f1);
    visit("segment_accuracy", &TimelineFigures::segment_accuracy);
    visit("event_f1", &TimelineFigures::event_f1);
    visit("hours", &TimelineFigures::hours);
    visit("false_alarms_per_hour", &TimelineFigures::false_alarms_per_hour);
    visit("identification", &TimelineFigures::identification);
    visit("diarization", &TimelineFigures::diarization);
    visit("jaccard", &TimelineFigures::jaccard);
    visit("named_jaccard", &TimelineFigures::named_jaccard);
    visit("segments", &TimelineFigures::segments);
    visit("events", &TimelineFigures::events);
}

}  // namespace detail

struct Timeline : TimelineFigures {
    Named<TimelineFigures> classes{};
    Named<Named<TimelineFigures>> strata{};  ///< Of the entries of `by` that split recordings.
};

struct TimelineRules : DiarizationRules, EventRules {};

namespace detail {

/// The sounds of one recording that count at the operating point.
struct RecordedTurns {
    Turns truths{};
    Turns detections{};
    TimeSpans scored{};
    std::vector<Index> false_alarms{};  ///< Their labels.
};

inline RecordedTurns recorded_turns(const Matcher& matcher, const Matches& matches, Index image) {
    const Dataset& data = matcher.data();
    RecordedTurns turns{.scored = data.images.scored_time[image]};
    TimeSpan all;
    const auto add = [&](Turns& track, const Objects& objects, Index row) {
        const TimeSpan time = time_of(objects.box[row]);
        track.push_back({time, objects.label[row]});
        all = {std::min(all.start, time.start), std::max(all.end, time.end)};
    };
    for (const Index row : matcher.truths_on(image)) {
        if (matcher.counted(row)) add(turns.truths, data.truths, row);
    }
    for (const Index row : matcher.detections_on(image)) {
        const Fate fate = matches.fate[row];
        if (fate == Fate::below_score || fate == Fate::ignored) continue;
        add(turns.detections, data.detections, row);
        if (fate != Fate::hit) turns.false_alarms.push_back(data.detections.label[row]);
    }
    if (turns.scored.empty()) turns.scored.push_back(all);
    return turns;
}

struct TimelineSums {
    TimelineFigures overall{};
    std::map<Index, TimelineFigures> classes{};
    std::int64_t segments = 0;
};

inline TimelineSums timeline_sums(const RecordedTurns& turns, const TimelineRules& rules) {
    const auto& [truths, detections, scored, false_alarms] = turns;
    const Diarization times = diarize(truths, detections, scored, rules);
    const EventTally segments = count_segments(truths, detections, scored, rules.segment);
    const EventTally events = count_events(truths, detections, rules);
    TimelineSums sums{.overall = {.identification = times.identified,
                                  .diarization = times.renamed,
                                  .jaccard = times.jaccard,
                                  .segments = segments.overall,
                                  .events = events.overall,
                                  .false_alarms = std::ssize(false_alarms)},
                      .segments = std::llround(duration(touched_segments(scored, rules.segment)))};
    auto& classes = sums.classes;
    for (const Index label : false_alarms) ++classes[label].false_alarms;
    for (const auto& [label, errors] : times.label_errors) classes[label].identification = errors;
    for (const auto& [label, counts] : segments.labels) classes[label].segments = counts;
    for (const auto& [label, counts] : events.labels) classes[label].events = counts;
    for (const auto& [label, errors] : times.label_jaccards) {
        classes[label].named_jaccard = errors;
        sums.overall.named_jaccard.add(errors);
    }
    return sums;
}

/// The sums of each recording.
class RecordingSums {
public:
    RecordingSums(const Matcher& matcher, const Matches& matches, const TimelineRules& rules)
        : data_(matcher.data()), recordings_(data_.images.size()) {
        parallel_for(recordings_.size(), matcher.threads(), [&](Index image) {
            recordings_[image] = timeline_sums(recorded_turns(matcher, matches, image), rules);
        });
    }

    /// The figures of some recordings, added in order of name so that no other order shows.
    [[nodiscard]] Timeline of(std::span<const Index> images) const {
        std::vector<Index> order(images.begin(), images.end());
        std::ranges::sort(order, {}, [&](Index image) -> auto& { return data_.images.ids[image]; });
        Timeline timeline;
        for (const std::string& name : data_.classes.names())
            timeline.classes.push_back({name, {}});
        double seconds = 0;
        bool timed = true;
        std::int64_t segments = 0;
        for (const Index image : order) {
            timeline.add(recordings_[image].overall);
            for (const auto& [label, sums] : recordings_[image].classes)
                timeline.classes[label].second.add(sums);
            segments += recordings_[image].segments;
            seconds += duration(data_.images.scored_time[image]);
            timed = timed && !data_.images.scored_time[image].empty();
        }
        if (timed) timeline.hours = seconds / 3600;
        timeline.decisions = segments * data_.classes.size();
        for (auto& entry : timeline.classes) {
            entry.second.hours = timeline.hours;
            entry.second.decisions = segments;
        }
        return timeline;
    }

private:
    const Dataset& data_;
    std::vector<TimelineSums> recordings_;
};

}  // namespace detail

}  // namespace detmetrics
