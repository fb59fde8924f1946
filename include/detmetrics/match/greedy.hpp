// Greedy matching, as in COCO and Pascal VOC: by falling score, each detection takes the most
// similar truth that is left. All thresholds are matched in the same pass, a bit each.
#pragma once

#include <span>
#include <vector>

#include "detmetrics/match/graph.hpp"

namespace detmetrics::detail {

inline void match_greedily(const Graph& graph, std::span<const Capacity> capacity,
                           Assignment& assignment) {
    std::vector<Lanes> taken(graph.truths.size());
    for (Index contender = 0; contender < graph.contenders.size(); ++contender) {
        for (const Pair& pair : graph.pairs_of(graph.contenders[contender])) {
            if (assignment.open[contender] == 0) break;
            if (capacity[pair.truth] == Capacity::zero) continue;
            const Lanes won = without(assignment.open[contender] & pair.lanes, taken[pair.truth]);
            if (capacity[pair.truth] == Capacity::one) taken[pair.truth] |= won;
            assignment.take(contender, pair.truth, won);
        }
    }
}

}  // namespace detmetrics::detail
