// Detections in order of falling score. They are sorted once; every curve walks this order.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"

namespace detmetrics::detail {

/// Sorts `rows` by falling score, keeping the order of ties. A radix sort on the scores rounded to
/// single precision does nearly all of it, several times faster than comparisons would.
inline void sort_by_score(std::vector<Index>& rows, std::span<const double> scores) {
    struct Entry {
        std::uint32_t key;
        Index row;
    };
    constexpr unsigned digit_bits = 11;
    const auto digit = [](const Entry& entry, unsigned place) {
        return (entry.key >> (place * digit_bits)) & ((1U << digit_bits) - 1);
    };
    std::vector<std::array<Index, 1U << digit_bits>> starts(3);
    std::vector<Entry> entries;
    entries.reserve(rows.size());
    for (const Index row : rows) {
        constexpr double largest = std::numeric_limits<float>::max();
        const auto rounded = static_cast<float>(std::clamp(scores[row], -largest, largest));
        const auto bits = std::bit_cast<std::uint32_t>(rounded + 0.0F);  // The sum turns -0 into 0.
        entries.push_back({rounded < 0 ? bits : bits ^ 0x7FFF'FFFFU, row});
        for (unsigned place = 0; place < 3; ++place) ++starts[place][digit(entries.back(), place)];
    }
    std::vector<Entry> sorted(rows.size());
    for (unsigned place = 0; place < 3; ++place) {
        auto& start = starts[place];
        std::exclusive_scan(start.begin(), start.end(), start.begin(), Index{0});
        for (const Entry& entry : entries) sorted[start[digit(entry, place)]++] = entry;
        std::swap(entries, sorted);
    }
    const auto higher = [&](Index a, Index b) { return scores[a] > scores[b]; };
    for (Index begin = 0, end = 0; begin < rows.size(); begin = end) {
        for (; end < rows.size() && entries[end].key == entries[begin].key; ++end) {
            rows[end] = entries[end].row;
        }
        const std::span<Index> run = std::span(rows).subspan(begin, end - begin);
        if (!std::ranges::is_sorted(run, higher)) std::ranges::stable_sort(run, higher);
    }
}

/// Rows of detections by falling score: all together, and class by class.
struct Ranking {
    std::vector<Index> pooled;
    Groups<> by_class;

    Ranking() = default;
    /// `rows` must be in order already.
    Ranking(const Dataset& data, std::vector<Index> rows) : pooled(std::move(rows)) {
        by_class = group_by(
            pooled.size(), data.classes.size(),
            [&](Index i) { return data.detections.label[pooled[i]]; },
            [&](Index i) { return pooled[i]; });
    }
};

/// For each detection, how many of its image and class are ranked above it.
inline std::vector<Index> depths(const Dataset& data, const Ranking& ranking) {
    std::vector<Index> depth(data.detections.size());
    struct Seen {
        Index label = none;
        Index count = 0;
    };
    std::vector<Seen> images(data.images.size());
    for (Index label = 0; label < ranking.by_class.size(); ++label) {
        for (const Index row : ranking.by_class[label]) {
            Seen& seen = images[data.detections.image[row]];
            depth[row] = seen.label == label ? seen.count : 0;
            seen = {label, depth[row] + 1};
        }
    }
    return depth;
}

}  // namespace detmetrics::detail
