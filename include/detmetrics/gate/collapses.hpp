// A class, a stratum or a site that the candidate has all but lost. It may rest on too few units
// for any test of its own. But the other classes or sites show how often these two models disagree
// about a cell (an image, a burst or a block), and so how likely it is to lose so many by chance.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "detmetrics/gate/paired_difference.hpp"

namespace detmetrics::detail {

/// With fewer truths, or a lower figure for the baseline, there was too little to lose.
inline constexpr double least_truths_to_lose = 5;
inline constexpr double least_figure_to_lose = 0.1;

/// The cells of one class, stratum or site in which either model has something.
struct Losses {
    Index cells = 0;
    Index lost = 0;    ///< The candidate has next to nothing of what the baseline has.
    Index gained = 0;  ///< The other way round.
    bool collapsed = false;

    /// A cell is lost if no more than the share `kept` is left of it.
    void add(const PairedTerm& cell, double kept) {
        const double slight = cell.weight * 1e-3;
        if (cell.weight == 0 || std::max(cell.before, cell.after) < 10 * slight) return;
        ++cells;
        if (cell.after < kept * cell.before + slight) ++lost;
        if (cell.before < kept * cell.after + slight) ++gained;
    }
};

struct CollapseChance {
    double own = 1;
    double others = 0;  ///< That any other would collapse as surely.

    /// A collapse gets a fifth of the chance that a false failure is allowed.
    [[nodiscard]] double p_value() const { return std::min(1.0, 5 * (own + others)); }
};

/// The chance of each of the collapses among `parts` between equal models, where a collapse takes
/// the `share` of the cells. Cells are taken to be lost `caution` times as often as elsewhere.
inline std::vector<CollapseChance> collapse_chances(std::span<const Losses> parts, double share,
                                                    double caution) {
    double cells = 2;
    double disagreements = 1;
    std::map<Index, double> sizes;
    for (const Losses& part : parts) {
        if (part.cells > 0) ++sizes[part.cells];
        if (part.collapsed) continue;
        cells += 2.0 * part.cells;
        disagreements += part.lost + part.gained;
    }
    const double rate = std::min(0.5, caution * disagreements / cells);
    struct Size {
        Index cells;
        double parts;
        double of_losing_all;
        double of_collapsing;
    };
    std::vector<Size> rivals;
    rivals.reserve(sizes.size());
    for (const auto& [size, count] : sizes) {
        rivals.push_back({size, count, std::pow(rate, size),
                          binomial_tail(std::ceil(share * size - 1e-9), size, rate)});
    }
    std::vector<CollapseChance> chances(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (!parts[i].collapsed || parts[i].lost == 0) continue;
        auto& [own, others] = chances[i];
        own = binomial_tail(parts[i].lost, parts[i].cells, rate);
        for (const Size& rival : rivals) {
            if (rival.of_losing_all > own * (1 + 1e-6)) continue;
            others += (rival.parts - (rival.cells == parts[i].cells ? 1 : 0)) *
                      std::min(own, rival.of_collapsing);
        }
    }
    return chances;
}

}  // namespace detmetrics::detail
