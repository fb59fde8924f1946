// The largest matching, grown one detection at a time along augmenting paths (Kuhn's algorithm).
// A matched detection stays matched, so adding them by falling score gives the largest matching at
// every score threshold in one pass. Which paths are taken changes only who is paired with whom.
#pragma once

#include <algorithm>
#include <functional>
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

    /// Matches one more contender if any chain of swaps allows it. The search tries first the
    /// truths that were fewest swaps from a free one, and among those is breadth-first.
    void add(Index contender) {
        check_interrupt(contender);
        if (searched_ > graph_.pairs.size()) measure_swaps();
        queue_.assign(1, contender);
        frontier_.assign(1, {0, 0});
        while (!frontier_.empty()) {
            std::ranges::pop_heap(frontier_, std::greater{});
            const Index seeker = queue_[frontier_.back().second];
            frontier_.pop_back();
            const std::size_t reached = queue_.size();
            const std::span<const Pair> pairs = graph_.pairs_of(graph_.contenders[seeker]);
            if (reached > long_search) searched_ += pairs.size();
            for (const Pair& pair : pairs) {
                Truth& truth = truths_[pair.truth];
                if (truth.search == contender || truth.scarce || !usable(pair)) continue;
                truth.search = contender;
                truth.wanted_by = seeker;
                if (truth.owner == none) return augment(pair.truth);
                queue_.push_back(truth.owner);
            }
            for (auto i = static_cast<Index>(reached); i < queue_.size(); ++i) {
                frontier_.emplace_back(swaps_.empty() ? 0 : swaps_[queue_[i]], i);
                std::ranges::push_heap(frontier_, std::greater{});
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
    /// Until some search reaches this many contenders, all are plainly breadth-first.
    static constexpr std::size_t long_search = 256;

    struct Truth {
        Index owner = none;
        Index search = none;  ///< The contender whose search last reached it,
        Index wanted_by = 0;  ///< and through which contender.
        bool scarce = false;
    };

    /// In a colony whose free truths are far off, a blind search covers an area where a guided one
    /// follows a line. Measuring costs no more than the searches since it was last done.
    void measure_swaps() {
        searched_ = 0;
        if (seekers_.size() == 0) {
            std::vector<Index> of_pair(graph_.pairs.size());
            for (Index i = 0; i < graph_.contenders.size(); ++i) {
                const Contender& one = graph_.contenders[i];
                std::fill(of_pair.begin() + one.begin, of_pair.begin() + one.end, i);
            }
            seekers_ = group_by(
                of_pair.size(), truths_.size(),
                [&](Index i) { return usable(graph_.pairs[i]) ? graph_.pairs[i].truth : none; },
                [&](Index i) { return of_pair[i]; });
        }
        swaps_.assign(graph_.contenders.size(), none);
        std::vector<std::pair<Index, Index>> reached;  // Truths, and the swaps that free them.
        for (Index truth = 0; truth < truths_.size(); ++truth) {
            if (truths_[truth].owner == none) reached.emplace_back(truth, 0);
        }
        for (std::size_t head = 0; head < reached.size(); ++head) {
            const auto [truth, swaps] = reached[head];
            for (const Index seeker : seekers_[truth]) {
                if (swaps_[seeker] != none) continue;
                swaps_[seeker] = swaps + 1;
                if (partner_[seeker] != none) reached.emplace_back(partner_[seeker], swaps + 1);
            }
        }
    }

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
    std::vector<std::pair<Index, Index>> frontier_;  ///< A heap of swaps and places in the queue.
    std::size_t searched_ = 0;  ///< Pairs in long searches, since the last measure.
    Groups<> seekers_;          ///< The contenders of each truth.
    std::vector<Index> swaps_;  ///< From each contender to a free truth.
};

}  // namespace detmetrics::detail
