// The largest matching, grown one detection at a time along augmenting paths (Kuhn's algorithm).
// A matched detection stays matched, so adding them by falling score gives the largest matching at
// every score threshold in one pass.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "detmetrics/core/interrupt.hpp"
#include "detmetrics/match/graph.hpp"

namespace detmetrics::detail {

class LargestMatching {
public:
    /// Matches in one lane, to the truths of capacity one.
    LargestMatching(const Graph& graph, std::span<const Capacity> capacity, Lanes lane)
        : graph_(graph),
          capacity_(capacity),
          lane_(lane),
          truths_(graph.truths.size()),
          partner_(graph.contenders.size(), none),
          surplus_(graph.contenders.size()) {}

    /// Matches one more contender if any chain of swaps allows it, by breadth-first search.
    void add(Index contender) {
        check_interrupt(contender);
        queue_.assign(1, contender);
        for (Index head = 0; head < queue_.size(); ++head) {
            for (const Pair& pair : graph_.pairs_of(graph_.contenders[queue_[head]])) {
                Truth& truth = truths_[pair.truth];
                if (!usable(pair) || truth.search == contender || truth.scarce) continue;
                truth.search = contender;
                truth.wanted_by = queue_[head];
                if (truth.owner == none) return augment(pair.truth);
                queue_.push_back(truth.owner);
            }
        }
        // No later search can get out of what this one reached, so none need enter it.
        for (const Index stuck : queue_) {
            surplus_[stuck] = true;
            if (partner_[stuck] != none) truths_[partner_[stuck]].scarce = true;
        }
    }

    [[nodiscard]] bool usable(const Pair& pair) const {
        return (pair.lanes & lane_) != 0 && capacity_[pair.truth] == Capacity::one;
    }
    /// For each contender, its truth or `none`.
    [[nodiscard]] const std::vector<Index>& partners() const { return partner_; }

    /// The Dulmage-Mendelsohn split. Every largest matching pairs each scarce truth with a surplus
    /// contender, and each other contender with a truth that is not scarce.
    [[nodiscard]] bool scarce(Index truth) const { return truths_[truth].scarce; }
    [[nodiscard]] bool surplus(Index contender) const { return surplus_[contender]; }

private:
    struct Truth {
        Index owner = none;
        Index search = none;  ///< The contender whose search last reached it,
        Index wanted_by = 0;  ///< and through which contender.
        bool scarce = false;
    };

    void augment(Index truth) {
        while (truth != none) {
            const Index contender = truths_[truth].wanted_by;
            truths_[truth].owner = contender;
            std::swap(truth, partner_[contender]);
        }
    }

    const Graph& graph_;
    std::span<const Capacity> capacity_;
    Lanes lane_;
    std::vector<Truth> truths_;
    std::vector<Index> partner_;
    std::vector<bool> surplus_;
    std::vector<Index> queue_;
};

}  // namespace detmetrics::detail
