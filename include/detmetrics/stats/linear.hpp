// A figure as a sum over blocks: the delta method. To first order, a sample that counts each block
// w times has the figure `value + sum((w - 1) * shift)`. So the spread over any resampling of any
// grouping of the blocks follows from one pass over the matches.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/core/index.hpp"

namespace detmetrics::detail {

struct Term {
    Index block = 0;
    double weight = 0;  ///< The block's share of the figure's trials.
    double shift = 0;

    void add(const Term& other) {
        weight += other.weight;
        shift += other.shift;
    }
};

struct Linear {
    /// The figure per trial. For AP it is the whole area, without the steps of sampled recall.
    double value = 0;
    std::vector<Term> terms{};  ///< In order of block.
};

/// Adds up each run of terms that have the same `key(term)`, which becomes the sum's `block`.
template <class AnyTerm, class Key>
std::vector<AnyTerm> sum_runs(const std::vector<AnyTerm>& terms, Key key) {
    std::vector<AnyTerm> sums;
    for (const AnyTerm& term : terms) {
        const Index own = key(term);
        if (sums.empty() || sums.back().block != own) sums.push_back({.block = own});
        sums.back().add(term);
    }
    return sums;
}

/// One term for each block, in order.
template <class AnyTerm>
std::vector<AnyTerm> sum_by_block(std::vector<AnyTerm> terms) {
    if (!std::ranges::is_sorted(terms, {}, &AnyTerm::block))
        std::ranges::sort(terms, {}, &AnyTerm::block);
    return sum_runs(terms, [](const AnyTerm& term) { return term.block; });
}

/// Rounds to a multiple of 2^-45, so that terms add up to the same in any order.
inline double on_grid(double term) { return (term + 192) - 192; }

/// As many equal terms as would weigh the same (Kish).
template <class AnyTerm>
double effective_count(const std::vector<AnyTerm>& terms) {
    double sum = 0;
    double squares = 0;
    for (const AnyTerm& term : terms) {
        sum += term.weight;
        squares += term.weight * term.weight;
    }
    return ratio(sum * sum, squares).value_or(0);
}

}  // namespace detmetrics::detail
