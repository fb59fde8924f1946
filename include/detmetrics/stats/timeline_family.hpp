// The figures of sound that go by time, as a family of sums.
#pragma once

#include <array>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "detmetrics/audio/timeline.hpp"
#include "detmetrics/stats/summed_figures.hpp"

namespace detmetrics::detail {

inline constexpr auto timeline_statistics = [] {
    using enum Statistic::Better;
    using enum Statistic::Form;
    using enum Statistic::Over;
    using T = TimelineFigures;
    using Read = Definition<T>::Read;
    constexpr Read sounds = [](const T& t) { return ratio(t.events.truths, 1); };
    constexpr Read voices = [](const T& t) { return ratio(t.named_jaccard.labels, 1); };
    return std::to_array<Definition<T>>({
        {{"ier", lower, error, objects, 0.1}, figure_of<&T::ier>, sounds},
        {{"der", lower, error, objects, 0.1}, figure_of<&T::der>, sounds},
        {{"jer", lower, share, objects_by_image, 0.01}, figure_of<&T::jer>, voices},
        {{"named_jer", lower, share, objects_by_image, 0.01}, figure_of<&T::named_jer>, voices},
        {{"segment_f1", higher, share, objects, 0.1}, figure_of<&T::segment_f1>, sounds},
        {{"event_f1", higher, share, objects, 0.5}, figure_of<&T::event_f1>, sounds},
        {{"false_alarms_per_hour", lower, size, images, 0},
         figure_of<&T::false_alarms_per_hour>,
         figure_of<&T::hours>},
    });
}();

struct TimelineFamily {
    using Sums = TimelineFigures;
    static constexpr auto table = timeline_statistics;

    /// Time cannot be shared out between strata of sounds, such as their durations.
    static bool applies(const Sample& sample) {
        return sample.model.result.timeline && sample.scope.truths.empty();
    }

    template <class Visit>
    static void sum(const Sample& sample, std::span<const Index> images, bool by_block,
                    const Visit& visit) {
        const PlacedModel& model = sample.model;
        const TimelineRules& rules = model.result.settings.sound.timeline;
        const auto add = [&](Index block, const TimelineSums& sums) {
            visit(block, sample.all(), sums.overall);
            for (const auto& [label, own] : sums.classes) visit(block, label, own);
        };
        for (const Index image : images) {
            const RecordedTurns whole = recorded_turns(model.matcher(), model.matches(), image);
            Index block = model.blocks.first_on(image);
            if (!by_block || model.blocks.count_on(image) == 1) {
                add(block, timeline_sums(whole, rules));
                continue;
            }
            const std::map<Index, Index> true_label = true_labels(whole);
            for (RecordedTurns& part : parts_of(whole, model.blocks, image, rules.collar)) {
                TimelineSums sums = timeline_sums(part, rules);
                for (Turn& turn : part.detections) {
                    const auto found = true_label.find(turn.label);
                    turn.label =
                        found == true_label.end() ? turn.label + sample.all() : found->second;
                }
                sums.overall.diarization =
                    diarize(part.truths, part.detections, part.scored, rules).identified;
                add(block++, sums);
            }
        }
    }

    static TimelineFigures reduce(const Sample& /*sample*/, Index /*label*/, TimelineFigures sums,
                                  const Effort& effort) {
        if (!std::isnan(effort.seconds)) sums.hours = effort.seconds / 3600;
        return sums;
    }

private:
    /// The true label that DER gives each detected one. It holds through the whole recording.
    static std::map<Index, Index> true_labels(const RecordedTurns& whole) {
        const auto by_time = [](const LabelPair&, const Overlay::Shared& shared) {
            return shared.all_pairs;
        };
        std::map<Index, Index> labels;
        for (const auto& [truth, detected] :
             best_renaming(overlay(whole.truths, whole.detections, whole.scored), by_time))
            labels[detected] = truth;
        return labels;
    }

    /// Each block's scored time, with the sounds that come within `reach` of it.
    static std::vector<RecordedTurns> parts_of(const RecordedTurns& whole, const Blocks& blocks,
                                               Index image, double reach) {
        const Index first = blocks.first_on(image);
        std::vector<RecordedTurns> parts(blocks.count_on(image));
        for (Index block = first; RecordedTurns& part : parts) {
            for_each_part(blocks.time_of(block++), whole.scored,
                          [&](const TimeSpan& span) { part.scored.push_back(span); });
        }
        for (const auto side : {&RecordedTurns::truths, &RecordedTurns::detections}) {
            for (const Turn& turn : whole.*side) {
                const Index last = blocks.at(image, {turn.time.end + reach, 0});
                for (Index i = blocks.at(image, {turn.time.start - reach, 0}); i <= last; ++i)
                    (parts[i - first].*side).push_back(turn);
            }
        }
        return parts;
    }
};

}  // namespace detmetrics::detail
