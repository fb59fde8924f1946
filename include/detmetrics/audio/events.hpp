// The segment-based and event-based counts of one recording, as DCASE scores them (Mesaros,
// Heittola and Virtanen, 2016).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "detmetrics/audio/turns.hpp"
#include "detmetrics/match/assign.hpp"

namespace detmetrics {

struct EventRules {
    double segment = 1;         ///< Its length in seconds.
    double event_collar = 0.2;  ///< The seconds by which an event's start or end may be off.
    double event_share = 0.5;   ///< An end may also be off by this share of the truth's length.
    bool onset_only = false;    ///< An end may be anywhere.
};

struct EventCounts {
    std::int64_t truths = 0;
    std::int64_t detections = 0;
    std::int64_t tp = 0;
    std::int64_t substitutions = 0;  ///< The right time under the wrong label.

    void add(const EventCounts& other) {
        truths += other.truths;
        detections += other.detections;
        tp += other.tp;
        substitutions += other.substitutions;
    }

    [[nodiscard]] std::int64_t deletions() const { return truths - tp - substitutions; }
    [[nodiscard]] std::int64_t insertions() const { return detections - tp - substitutions; }
    [[nodiscard]] Figure precision() const { return detail::ratio(tp, detections); }
    [[nodiscard]] Figure recall() const { return detail::ratio(tp, truths); }
    [[nodiscard]] Figure f1() const { return detail::ratio(2 * tp, truths + detections); }
    [[nodiscard]] Figure error_rate() const {
        return detail::ratio(substitutions + deletions() + insertions(), truths);
    }
};

namespace detail {

struct EventTally {
    EventCounts overall;
    std::map<Index, EventCounts> labels;
};

/// The numbers of the segments that `span` touches.
inline TimeSpan in_segments(const TimeSpan& span, double segment) {
    return {std::floor(span.start / segment), std::ceil(span.end / segment)};
}

inline TimeSpans touched_segments(TimeSpans spans, double segment) {
    for (TimeSpan& span : spans) span = in_segments(span, segment);
    return united(std::move(spans));
}

inline EventTally count_segments(const Turns& truths, const Turns& detections,
                                 const TimeSpans& scored, double segment) {
    const auto segments_of = [&](const Turns& track) {
        Turns turns = trimmed(track, scored);
        for (Turn& turn : turns) turn.time = in_segments(turn.time, segment);
        return united(std::move(turns));
    };
    const auto counts_of = [](const TimeErrors& errors) {
        return EventCounts{std::llround(errors.total), std::llround(errors.detected()),
                           std::llround(errors.correct), std::llround(errors.confusion)};
    };
    const Overlay sums =
        overlay(segments_of(truths), segments_of(detections), touched_segments(scored, segment));
    EventTally tally{counts_of(sums.errors), {}};
    for (const auto& [label, own] : sums.labels) tally.labels[label] = counts_of(own.errors);
    return tally;
}

/// Pairs as many events as it can under their own label, and then what is left under any.
inline EventTally count_events(Turns truths, Turns detections, const EventRules& rules) {
    std::ranges::sort(truths);
    std::ranges::sort(detections);
    Graph same{.truths = every_row(truths.size()), .contenders = {}, .pairs = {}};
    Graph other = same;
    Index first = 0;
    for (Index row = 0; row < detections.size(); ++row) {
        const auto& [time, label] = detections[row];
        const auto lead = [&, start = time.start](Index i) { return truths[i].time.start - start; };
        while (first < truths.size() && -lead(first) > rules.event_collar) ++first;
        for (Graph* graph : {&same, &other})
            graph->contenders.push_back({row, size_of(graph->pairs)});
        for (Index i = first; i < truths.size() && lead(i) <= rules.event_collar; ++i) {
            const TimeSpan& truth = truths[i].time;
            const double slack =
                std::max(rules.event_collar, rules.event_share * (truth.end - truth.start));
            if (!rules.onset_only && std::abs(truth.end - time.end) > slack) continue;
            (truths[i].label == label ? same : other).pairs.push_back({0, i, in_force});
        }
        for (Graph* graph : {&same, &other}) graph->contenders.back().end = size_of(graph->pairs);
    }

    EventTally tally;
    for (const Turn& turn : truths) ++tally.labels[turn.label].truths;
    for (const Turn& turn : detections) ++tally.labels[turn.label].detections;
    std::vector<Capacity> capacity(truths.size(), Capacity::one);
    Assignment assignment{std::vector(detections.size(), in_force), {}};
    assign(same, Method::largest, capacity, assignment);
    for (const Index truth : assignment.partner) {
        if (truth == none) continue;
        capacity[truth] = Capacity::zero;
        ++tally.labels[truths[truth].label].tp;
    }
    for (const auto& entry : tally.labels) tally.overall.add(entry.second);
    assign(other, Method::greedy, capacity, assignment);
    tally.overall.substitutions =
        std::ssize(detections) - std::ranges::count(assignment.partner, none);
    return tally;
}

}  // namespace detail

}  // namespace detmetrics
