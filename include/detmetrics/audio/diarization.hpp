// Who sang when, in one recording: the identification, diarization and Jaccard error rates.
// DER and JER first rename the detected labels, one to one, to suit the truth. IER does not.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/audio/turns.hpp"
#include "detmetrics/match/cheapest.hpp"

namespace detmetrics {

/// Whose rules to follow. docs/sound.md sets them side by side.
enum class Convention : std::uint8_t {
    standard,  ///< pyannote's, after joining the overlapping turns of each label.
    pyannote,
    dscore,
};

namespace detail {

template <>
inline constexpr std::array<std::string_view, 3> names_of<Convention>{"default", "pyannote",
                                                                      "dscore"};

}  // namespace detail

struct DiarizationRules {
    Convention convention = Convention::standard;
    double collar =
        0;  ///< Unscored seconds around a true boundary: in all, or for dscore each side.
    bool skip_overlap = false;  ///< Leaves out the time in which there are two truths or more.
};

/// Sums over true labels of the shares of the union that were missed and that were false.
struct JaccardErrors {
    std::int64_t labels = 0;
    double missed = 0;
    double false_alarm = 0;

    static JaccardErrors of(double truth, double detected, double shared) {
        const double either = truth + detected - shared;
        return {1, (truth - shared) / either, (detected - shared) / either};
    }
    void add(const JaccardErrors& other) {
        labels += other.labels;
        missed += other.missed;
        false_alarm += other.false_alarm;
    }
    [[nodiscard]] Figure rate() const { return detail::ratio(missed + false_alarm, labels); }
    [[nodiscard]] Figure missed_share() const { return detail::ratio(missed, labels); }
    [[nodiscard]] Figure false_alarm_share() const { return detail::ratio(false_alarm, labels); }
};

namespace detail {

struct Diarization {
    TimeErrors identified;
    TimeErrors renamed;
    JaccardErrors jaccard;
    std::map<Index, TimeErrors> label_errors;
    std::map<Index, JaccardErrors> label_jaccards;  ///< Each against the detections of its name.
};

using LabelPair = std::pair<Index, Index>;

/// The detected label for each true one that gets the most `gain(pair, shared time)` in all.
template <class Gain>
std::map<Index, Index> best_renaming(const Overlay& overlay, const Gain& gain) {
    std::vector<Index> labels;
    labels.reserve(overlay.labels.size());
    for (const auto& entry : overlay.labels) labels.push_back(entry.first);
    const Index count = size_of(labels);
    Groups<Edge> rows;
    auto pair = overlay.shared.begin();
    for (Index row = 0; row < count; ++row) {
        for (; pair != overlay.shared.end() && pair->first.first == labels[row]; ++pair) {
            const auto column = std::ranges::lower_bound(labels, pair->first.second);
            rows.items.push_back(
                {-gain(pair->first, pair->second), static_cast<Index>(column - labels.begin())});
        }
        rows.items.push_back({0, count + row});  // It may stay unpaired.
        rows.close();
    }
    const CheapestAssignment assignment(rows, 2 * count);
    std::map<Index, Index> renaming;
    for (Index row = 0; row < count; ++row) {
        if (assignment.column_of(row) < count)
            renaming[labels[row]] = labels[assignment.column_of(row)];
    }
    return renaming;
}

inline Overlay::Shared shared_by(const Overlay& overlay, const LabelPair& pair) {
    const auto found = overlay.shared.find(pair);
    return found == overlay.shared.end() ? Overlay::Shared{} : found->second;
}

inline JaccardErrors jaccard_of(const Overlay& overlay, const LabelPair& pair) {
    const double detected =
        pair.second == none ? 0 : overlay.labels.at(pair.second).detected_seconds;
    return JaccardErrors::of(overlay.labels.at(pair.first).true_seconds, detected,
                             shared_by(overlay, pair).seconds);
}

inline TimeSpans unscored_time(Turns truths, const DiarizationRules& rules) {
    const double reach = rules.convention == Convention::dscore ? rules.collar : rules.collar / 2;
    if (reach == 0 && !rules.skip_overlap) return {};
    std::ranges::sort(truths);
    std::vector<TimeSpan> spans;
    double furthest = -HUGE_VAL;
    for (const auto& [time, label] : truths) {
        spans.push_back({time.start - reach, time.start + reach});
        spans.push_back({time.end - reach, time.end + reach});
        if (rules.skip_overlap) spans.push_back({time.start, std::min(time.end, furthest)});
        furthest = std::max(furthest, time.end);
    }
    return united(std::move(spans));
}

/// dscore looks at the tracks every 10 ms. Here a second stands for one such look.
inline Overlay sampled_overlay(Turns truths, Turns detections, TimeSpans scored) {
    constexpr double step = 0.01;
    const double looks = scored.empty() ? 0 : std::floor(scored.back().end / step);
    const auto sample = [looks](TimeSpan& span) {
        for (double* time : {&span.start, &span.end}) {
            const double nearest = std::round(*time / step);
            *time = std::min(nearest * step < *time ? nearest + 1 : nearest, looks);
        }
    };
    for (Turns* track : {&truths, &detections}) {
        for (Turn& turn : *track) sample(turn.time);
    }
    std::ranges::for_each(scored, sample);
    return overlay(truths, detections, scored);
}

/// dscore hands each start and duration to md-eval in whole milliseconds.
inline void round_to_milliseconds(Turns& track) {
    for (auto& [time, label] : track) {
        const double start = std::round(time.start * 1000);
        time = {start / 1000, (start + std::round((time.end - time.start) * 1000)) / 1000};
    }
}

inline void add_jaccards(Diarization& result, const Overlay& overlay,
                         const std::map<Index, Index>& renaming) {
    for (const auto& [label, sums] : overlay.labels) {
        if (sums.true_seconds <= instant) continue;
        const auto partner = renaming.find(label);
        result.jaccard.add(
            jaccard_of(overlay, {label, partner == renaming.end() ? none : partner->second}));
        result.label_jaccards[label] = jaccard_of(overlay, {label, label});
    }
}

inline Diarization diarize(Turns truths, Turns detections, const TimeSpans& scored,
                           const DiarizationRules& rules) {
    const bool dscore = rules.convention == Convention::dscore;
    for (Turns* track : {&truths, &detections}) {
        std::erase_if(*track,
                      [](const Turn& turn) { return turn.time.end - turn.time.start <= instant; });
        if (dscore) *track = united(trimmed(*track, scored), -instant);
        if (rules.convention == Convention::standard) *track = united(std::move(*track));
    }
    Diarization result;
    if (dscore) {
        const Overlay sampled = detail::sampled_overlay(truths, detections, scored);
        const auto by_jaccard = [&](const detail::LabelPair& pair, const Overlay::Shared&) {
            return 1 - detail::jaccard_of(sampled, pair).rate().value_or(1);
        };
        detail::add_jaccards(result, sampled, detail::best_renaming(sampled, by_jaccard));
        for (Turns* track : {&truths, &detections}) detail::round_to_milliseconds(*track);
    }

    const TimeSpans unscored = detail::unscored_time(truths, rules);
    const Overlay kept = overlay(truths, detections, without(scored, unscored));
    const auto by_time = [](const detail::LabelPair&, const Overlay::Shared& shared) {
        return shared.all_pairs;
    };
    const auto renaming = dscore && !unscored.empty()
                              ? detail::best_renaming(overlay(truths, detections, scored), by_time)
                              : detail::best_renaming(kept, by_time);

    if (!dscore) detail::add_jaccards(result, kept, renaming);
    result.identified = result.renamed = kept.errors;
    result.renamed.correct = 0;
    for (const auto& pair : renaming)
        result.renamed.correct += detail::shared_by(kept, pair).paired;
    result.renamed.confusion =
        std::max(0.0, kept.errors.confusion + (kept.errors.correct - result.renamed.correct));
    for (const auto& [label, sums] : kept.labels) result.label_errors[label] = sums.errors;
    return result;
}

}  // namespace detail

}  // namespace detmetrics
