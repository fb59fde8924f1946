// Westfall and Young's correction for many checks. Between equal models, each unit's two outputs
// could as well be swapped, which turns its part of every drop into a gain. So a drop is held
// against the worst that any check shows under random swaps. Checks that did not change, that rest
// on few units, or that move together, then cost the others little or nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "detmetrics/core/parallel.hpp"
#include "detmetrics/gate/paired_difference.hpp"

namespace detmetrics::detail {

/// The standard deviation of a drop under random swaps.
inline double swapped_deviation(const PairedDifference& paired) {
    double squares = 0;
    for (const UnitDrop& unit : paired.drops) squares += unit.drop * unit.drop;
    return std::sqrt(squares);
}

/// For each of the plan's random swaps, the largest drop of any of `checks`, in its deviations.
inline std::vector<double> worst_swapped_drops(std::span<const PairedDifference* const> checks,
                                               const Resampling& plan, unsigned threads) {
    constexpr std::size_t per_word = 64;  // A random word swaps a unit or not in this many draws.
    static constexpr auto signs = [] {
        std::array<std::array<float, 8>, 256> table{};
        for (unsigned byte = 0; byte < 256; ++byte) {
            for (unsigned bit = 0; bit < 8; ++bit)
                table[byte][bit] = (byte >> bit & 1U) != 0 ? -1 : 1;
        }
        return table;
    }();
    Index units = 0;
    std::vector<double> deviations;
    for (const PairedDifference* check : checks) {
        units = std::max(units, check->drops.back().unit + 1);
        deviations.push_back(swapped_deviation(*check));
    }
    const auto count = static_cast<std::size_t>(plan.resamples);
    std::vector<double> worst(count, -HUGE_VAL);
    parallel_for((count - 1) / per_word + 1, threads, [&](Index number) {
        std::mt19937_64 engine(plan.seed + (std::uint64_t{number} << 32U));
        std::vector<std::uint64_t> words(units);
        for (std::uint64_t& word : words) word = engine();
        for (std::size_t check = 0; check < checks.size(); ++check) {
            std::array<std::array<float, 8>, 8> sums{};
            for (const auto& [unit, drop] : checks[check]->drops) {
                const auto size = static_cast<float>(drop / deviations[check]);
                for (unsigned byte = 0; byte < 8; ++byte) {
                    const std::array<float, 8> sign = signs[words[unit] >> (8 * byte) & 255U];
                    for (unsigned bit = 0; bit < 8; ++bit) sums[byte][bit] += size * sign[bit];
                }
            }
            for (std::size_t i = 0, at = number * per_word; i < per_word && at < count; ++i, ++at)
                worst[at] = std::max<double>(worst[at], sums[i / 8][i % 8]);
        }
    });
    return worst;
}

/// The corrected p-value of one drop. One large part and many tiny ones of the same sign are hardly
/// more evidence than the one, which the normal tail holds it to.
inline double swapped_p_value(const PairedDifference& paired, std::span<const double> worst) {
    if (paired.drop() <= 0 || paired.drops.empty() || !paired.testable()) return 1;
    const double z = paired.drop() / swapped_deviation(paired);
    const auto as_bad =
        std::ranges::count_if(worst, [z](double other) { return other > z - 1e-4; });
    return std::max(*ratio(as_bad + 1, worst.size() + 1), normal_tail(z));
}

}  // namespace detmetrics::detail
