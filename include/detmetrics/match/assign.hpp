// The one entry point to matching: pairs contenders with truths, one to one, by a given method.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/match/cheapest.hpp"
#include "detmetrics/match/graph.hpp"
#include "detmetrics/match/greedy.hpp"
#include "detmetrics/match/largest.hpp"

namespace detmetrics::detail {

enum class Method : std::uint8_t {
    greedy,
    largest,  ///< The most pairs at every score threshold at once. Curves need no more.
    closest,  ///< The most pairs, and of such matchings the one of most total similarity.
};

/// Each contender's truth in the most similar of the largest matchings.
/// The rows of the assignment are the side that every largest matching covers. So no search fails,
/// which would walk a whole colony, and no large penalty for being unmatched blurs the costs.
inline std::vector<Index> closest_partners(const Graph& graph, const LargestMatching& largest,
                                           std::span<const Index> entrants) {
    const Index truths = size_of(graph.truths);  // Nodes are the truths, then the contenders.
    const Index nodes = truths + size_of(graph.contenders);
    std::vector<std::pair<Index, Edge>> edges;
    for (const Index contender : entrants) {
        for (const Pair& pair : graph.pairs_of(graph.contenders[contender])) {
            if (!largest.usable(pair)) continue;
            if (largest.surplus(contender)) {
                edges.emplace_back(pair.truth, Edge{-pair.similarity, truths + contender});
            } else if (!largest.scarce(pair.truth)) {
                edges.emplace_back(truths + contender, Edge{-pair.similarity, pair.truth});
            }
        }
    }
    const auto rows = group_by(
        edges.size(), nodes, [&](Index i) { return edges[i].first; },
        [&](Index i) { return edges[i].second; });
    edges = {};

    const CheapestAssignment cheapest(rows, nodes);
    std::vector<Index> partners(graph.contenders.size(), none);
    for (Index row = 0; row < nodes; ++row) {
        const Index column = cheapest.column_of(row);
        if (column != none) partners[std::max(row, column) - truths] = std::min(row, column);
    }
    return partners;
}

/// Matches the contenders in the lanes where `assignment` has them open.
inline void assign(const Graph& graph, Method method, std::span<const Capacity> capacity,
                   Assignment& assignment) {
    assignment.partner.assign(graph.contenders.size(), none);
    if (method == Method::greedy) return match_greedily(graph, capacity, assignment);

    // Truths without a limit cost nobody anything, so they are given out first.
    std::vector<Capacity> unlimited(capacity.begin(), capacity.end());
    std::ranges::replace(unlimited, Capacity::one, Capacity::zero);
    match_greedily(graph, unlimited, assignment);

    Lanes open = 0;
    for (const Lanes lanes : assignment.open) open |= lanes;
    for_each_lane(open, [&](Index number) {
        const auto lane = static_cast<Lanes>(1U << number);
        LargestMatching largest(graph, capacity, lane);
        std::vector<Index> entrants;
        for (Index contender = 0; contender < graph.contenders.size(); ++contender) {
            if ((assignment.open[contender] & lane) == 0) continue;
            entrants.push_back(contender);
            largest.add(contender);
        }
        const std::vector<Index> partners = method == Method::closest
                                                ? closest_partners(graph, largest, entrants)
                                                : largest.partners();
        for (const Index contender : entrants) {
            if (partners[contender] != none) assignment.take(contender, partners[contender], lane);
        }
    });
}

}  // namespace detmetrics::detail
