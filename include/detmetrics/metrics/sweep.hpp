// The one accumulation: walks ranked detections and counts hits and false alarms at every
// threshold. A stratum is a selection of rows; a cap or a resample is a weight on each.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "detmetrics/match/graph.hpp"
#include "detmetrics/match/matcher.hpp"

namespace detmetrics {

/// The counts of the detections that score at least `score`.
struct Step {
    double score = 0;
    std::int64_t tp = 0;
    std::int64_t fp = 0;
};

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
        std::array<std::int64_t, most_lanes> tp{};
        std::array<std::int64_t, most_lanes> fp{};
        std::int64_t common_fp = 0;  // Most detections are false in every lane: one addition.
        Lanes pending = 0;
        double score = 0;
        const auto record = [&] {
            for_each_lane(pending, [&](Index lane) {
                steps_[lane].push_back({score, tp[lane], fp[lane] + common_fp});
            });
            pending = 0;
        };
        for (const Index row : rows) {
            if (pending != 0 && (!plan.merge_ties || scores[row] != score)) record();
            const std::int64_t times = weight(row);
            const Lanes hit = outcomes[row].hit & plan.lanes;
            const Lanes false_alarm = outcomes[row].false_alarm & plan.lanes;
            const Lanes uncommon = false_alarm == plan.lanes ? Lanes{0} : false_alarm;
            const Lanes notable = plan.every_score ? hit | false_alarm : hit;
            common_fp += times * static_cast<std::int64_t>(false_alarm == plan.lanes);
            if ((notable | uncommon) == 0 || times == 0) continue;
            for_each_lane(hit, [&](Index lane) { tp[lane] += times; });
            for_each_lane(uncommon, [&](Index lane) { fp[lane] += times; });
            pending |= notable;
            score = scores[row];
        }
        record();
    }

    [[nodiscard]] std::span<const Step> steps(Index lane) const { return steps_[lane]; }

private:
    std::array<std::vector<Step>, most_lanes> steps_;
};

}  // namespace detmetrics
