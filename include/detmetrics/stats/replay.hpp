// A ranking cut down to what AP depends on, to be swept once for each resample.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "detmetrics/match/matcher.hpp"
#include "detmetrics/metrics/sweep.hpp"
#include "detmetrics/stats/resamples.hpp"

namespace detmetrics::detail {

/// Most detections are false at every threshold. Each run of those becomes one row, which weighs
/// what its detections weigh together, and all that follows the last hit is dropped unless the plan
/// is for every score.
class Replay {
public:
    /// One thread's working memory.
    struct Scratch {
        std::vector<PerResample<std::uint32_t>> weights;
        Sweep sweep;
    };

    /// Keeps `cap` detections of each image and class. `unit_of` takes a detection's row.
    template <class UnitOf>
    Replay(const Matcher& matcher, std::span<const Index> ranked, std::span<const Outcome> outcomes,
           const SweepPlan& plan, Index cap, const UnitOf& unit_of)
        : plan_(plan) {
        const Objects& detections = matcher.data().detections;
        std::size_t needed = 0;
        bool in_run = false;
        bool was_tied = false;
        double last_hit = HUGE_VAL;
        auto next_hit = ranked.begin();
        for (auto at = ranked.begin(); at != ranked.end(); ++at) {
            const Index row = *at;
            const Outcome outcome{static_cast<Lanes>(outcomes[row].hit & plan.lanes),
                                  static_cast<Lanes>(outcomes[row].false_alarm & plan.lanes)};
            if ((outcome.hit | outcome.false_alarm) == 0) continue;
            if (cap != none && matcher.depth(row) >= cap) continue;
            const double score = detections.score[row];
            if (outcome.hit != 0) last_hit = score;
            while (plan.every_score && next_hit != ranked.end() &&
                   (next_hit < at || outcomes[*next_hit].hit == 0))
                ++next_hit;
            // What ties with a hit is part of its step, so no run may reach across that tie's ends.
            const bool tied = score == last_hit || (plan.every_score && next_hit != ranked.end() &&
                                                    score == detections.score[*next_hit]);
            const bool always_false = outcome.false_alarm == plan.lanes;
            if (in_run && always_false && (tied ? score == scores_.back() : !was_tied)) {
                units_.starts.pop_back();
            } else {
                outcomes_.push_back(outcome);
                scores_.push_back(score);
            }
            units_.items.push_back(unit_of(row));
            units_.close();
            if (tied || plan.every_score) needed = scores_.size();
            in_run = always_false;
            was_tied = tied;
        }
        rows_ = every_row(needed);
    }

    [[nodiscard]] Index size() const { return size_of(rows_); }

    /// Calls `visit(i, sweep)` for the first `count` resamples of a batch.
    template <class Visit>
    void run(Batch batch, Index count, Scratch& scratch, const Visit& visit) const {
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
