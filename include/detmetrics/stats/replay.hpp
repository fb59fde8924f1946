// A ranking cut down to what AP depends on, to be swept once for each resample.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "detmetrics/match/matcher.hpp"
#include "detmetrics/metrics/sweep.hpp"
#include "detmetrics/stats/resamples.hpp"

namespace detmetrics::detail {

/// Most detections are false at every threshold. Each run of those becomes one row, which weighs
/// what its detections weigh together, and all that follows the last hit is dropped.
class Replay {
public:
    /// One thread's working memory.
    struct Scratch {
        std::vector<PerResample<std::uint32_t>> weights;
        Sweep sweep;
    };

    Replay() = default;

    /// Keeps `cap` detections of each image and class.
    Replay(const Matcher& matcher, std::span<const Index> ranked, std::span<const Outcome> outcomes,
           const SweepPlan& plan, Index cap, const Resamples& resamples)
        : plan_(plan) {
        const Objects& detections = matcher.data().detections;
        std::size_t needed = 0;
        bool in_run = false;
        for (const Index row : ranked) {
            const Outcome outcome{static_cast<Lanes>(outcomes[row].hit & plan.lanes),
                                  static_cast<Lanes>(outcomes[row].false_alarm & plan.lanes)};
            if ((outcome.hit | outcome.false_alarm) == 0) continue;
            if (cap != none && matcher.depth(row) >= cap) continue;
            const double score = detections.score[row];
            const bool always_false = outcome.false_alarm == plan.lanes;
            // What ties with a hit is part of its step, so no run may reach across that tie's end.
            const bool in_step = outcome.hit != 0 || (needed > 0 && scores_[needed - 1] == score);
            const bool extends = in_run && always_false && in_step == (needed == scores_.size());
            if (extends) {
                units_.starts.pop_back();
            } else {
                outcomes_.push_back(outcome);
                scores_.push_back(score);
            }
            units_.items.push_back(resamples.unit_of(detections.image[row]));
            units_.close();
            if (in_step) needed = scores_.size();
            in_run = always_false;
        }
        rows_ = every_row(needed);
    }

    [[nodiscard]] Index size() const { return size_of(rows_); }

    /// Calls `visit(i, sweep)` for the first `count` resamples of a batch.
    template <class Visit>
    void run(std::span<const PerResample<std::uint8_t>> batch, Index count, Scratch& scratch,
             const Visit& visit) const {
        scratch.weights.resize(size());
        for (const Index row : rows_) {
            PerResample<std::uint32_t> sum{};
            for (const Index unit : units_[row]) {
                for (Index i = 0; i < resamples_per_batch; ++i) sum[i] += batch[unit][i];
            }
            scratch.weights[row] = sum;
        }
        for (Index i = 0; i < count; ++i) {
            scratch.sweep.run(rows_, outcomes_, scores_, plan_,
                              [&](Index row) { return scratch.weights[row][i]; });
            visit(i, scratch.sweep);
        }
    }

private:
    SweepPlan plan_;
    std::vector<Index> rows_;
    std::vector<Outcome> outcomes_;
    std::vector<double> scores_;
    Groups<> units_;  ///< Of the detections in each row.
};

}  // namespace detmetrics::detail
