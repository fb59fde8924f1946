// Candidate pairs: all that is left of geometry. Everything after this is shape-free.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "detmetrics/core/index.hpp"

namespace detmetrics::detail {

/// A set of thresholds, a bit each, so that one pass over the pairs matches at all of them.
using Lanes = std::uint16_t;
inline constexpr Index most_lanes = 16;
/// Lane 0 is the threshold in force: the one that counts and curves use.
inline constexpr Lanes in_force = 1;

inline Lanes first_lanes(Index count) { return static_cast<Lanes>((1U << count) - 1); }
inline Lanes without(Lanes lanes, Lanes others) { return static_cast<Lanes>(lanes & ~others); }

template <class Visit>
void for_each_lane(unsigned lanes, const Visit& visit) {
    for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<Index>(std::countr_zero(lanes)));
}

struct Pair {
    double similarity = 0;  ///< IoU, or minus the squared distance between the centres.
    Index truth = 0;        ///< A position in Graph::truths.
    Lanes lanes = 0;        ///< The thresholds that the pair passes.
};

/// A detection that has candidates. Most have none, and the matcher never sees those.
struct Contender {
    Index detection = 0;  ///< Its row.
    Index begin = 0;      ///< Its pairs, from the most similar to the least.
    Index end = 0;
};

/// The candidate pairs of some images.
struct Graph {
    std::vector<Index> truths;          ///< Rows.
    std::vector<Contender> contenders;  ///< Those of each image in order of falling score.
    std::vector<Pair> pairs;

    [[nodiscard]] std::span<const Pair> pairs_of(const Contender& contender) const {
        return {pairs.data() + contender.begin, pairs.data() + contender.end};
    }
};

/// How many detections a truth accepts.
enum class Capacity : std::uint8_t { zero, one, any };

/// A matching under way on a Graph.
struct Assignment {
    std::vector<Lanes> open;     ///< For each contender, where it still needs a truth.
    std::vector<Index> partner;  ///< For each contender, the truth that it got in lane 0.

    void take(Index contender, Index truth, Lanes lanes) {
        open[contender] = without(open[contender], lanes);
        if ((lanes & in_force) != 0) partner[contender] = truth;
    }
};

}  // namespace detmetrics::detail
