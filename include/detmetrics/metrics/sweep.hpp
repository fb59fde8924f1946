// The one accumulation: walks ranked detections and counts hits and false alarms at every
// threshold. A stratum is a selection of rows; a cap or a resample is a weight on each.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/match/graph.hpp"
#include "detmetrics/match/matcher.hpp"

namespace detmetrics::detail {

struct SweepPlan {
    Lanes lanes = in_force;
    bool merge_ties = true;
    /// Record every score, not only those of hits. Recall rises only at hits, so they alone decide
    /// AP and the best F1, and they are few.
    bool every_score = false;
};

inline constexpr auto unweighted = [](Index /*row*/) { return 1; };

class Sweep {
public:
    /// Counts each of `rows`, which are in order of falling score, `weight(row)` times.
    template <class Weight>
    void run(std::span<const Index> rows, std::span<const Outcome> outcomes,
             std::span<const double> scores, const SweepPlan& plan, const Weight& weight) {
        for (auto& steps : steps_) steps.clear();
        Running running{.plan = plan};
        for (std::size_t first = 0; first < rows.size(); first += chunk_.size()) {
            // Fetched in loops of their own, the scattered rows' cache misses overlap. In a stratum
            // most rows are ignored, and need no more than the first.
            std::size_t count = 0;
            for (const Index row :
                 rows.subspan(first, std::min(chunk_.size(), rows.size() - first))) {
                const Outcome outcome = outcomes[row];
                chunk_[count].outcome = outcome;
                chunk_[count].row = row;
                count += static_cast<std::size_t>((outcome.hit | outcome.false_alarm) != 0);
            }
            for (Entry& entry : std::span(chunk_).first(count)) {
                entry.times = static_cast<std::int32_t>(weight(entry.row));
                entry.score = scores[entry.row];
            }
            for (std::size_t i = 0; i < count; ++i) add(running, chunk_[i]);
        }
        record(running);
    }

    [[nodiscard]] std::span<const Step> steps(Index lane) const { return steps_[lane]; }

private:
    struct Entry {
        Outcome outcome;
        Index row = 0;
        std::int32_t times = 0;
        double score = 0;
    };

    struct Running {
        SweepPlan plan;
        std::array<std::int64_t, most_lanes> tp{};
        std::array<std::int64_t, most_lanes> fp{};
        std::int64_t common_fp = 0;  ///< Most detections are false in every lane: one addition.
        Lanes pending = 0;           ///< The lanes that take a step at `score`.
        double score = 0;
    };

    void add(Running& running, const Entry& entry) {
        const SweepPlan& plan = running.plan;
        if (running.pending != 0 && (!plan.merge_ties || entry.score != running.score))
            record(running);
        const Lanes hit = entry.outcome.hit & plan.lanes;
        const Lanes false_alarm = entry.outcome.false_alarm & plan.lanes;
        const int common =
            static_cast<int>(false_alarm == plan.lanes);  // Arithmetic, not a branch.
        const auto uncommon = static_cast<Lanes>(false_alarm & (common - 1));
        const Lanes notable = plan.every_score ? hit | false_alarm : hit;
        running.common_fp += std::int64_t{entry.times} * common;
        if ((notable | uncommon) == 0 || entry.times == 0) return;
        for_each_lane(hit, [&](Index lane) { running.tp[lane] += entry.times; });
        for_each_lane(uncommon, [&](Index lane) { running.fp[lane] += entry.times; });
        running.pending |= notable;
        running.score = entry.score;
    }

    void record(Running& running) {
        for_each_lane(std::exchange(running.pending, 0), [&](Index lane) {
            steps_[lane].push_back(
                {running.score, running.tp[lane], running.fp[lane] + running.common_fp});
        });
    }

    std::array<Entry, 256> chunk_;
    std::array<std::vector<Step>, most_lanes> steps_;
};

}  // namespace detmetrics::detail
