// The pixels of a polygon, exactly as pycocotools finds them. It snaps the corners to fifths of a
// pixel and traces each edge on that grid. Here only the places where an edge crosses the middle
// of a column are computed, so the time follows the polygon's width, not its perimeter.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>
#include <vector>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/core/index.hpp"
#include "detmetrics/geometry/ring.hpp"
#include "detmetrics/geometry/run_length.hpp"

namespace detmetrics::detail {

inline constexpr std::int64_t fifths = 5;

/// An edge on the fine grid, traced one step at a time along its longer side.
class TracedEdge {
public:
    TracedEdge(Point from, Point to) {
        const auto fine = [](double value) { return rounded(product<double>(fifths, value)); };
        Cell first{fine(from.x), fine(from.y)};
        Cell last{fine(to.x), fine(to.y)};
        steep_ = std::abs(last.second - first.second) > std::abs(last.first - first.first);
        if (steep_) {
            std::swap(first.first, first.second);
            std::swap(last.first, last.second);
        }
        if (last.first < first.first) std::swap(first, last);
        start_ = first;
        steps_ = last.first - first.first;
        slope_ = ratio(last.second - first.second, steps_).value_or(0);
    }

    /// The fine columns at its two ends, left first.
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> span() const {
        if (!steep_) return {start_.first, start_.first + steps_};
        return std::minmax({across(0), across(steps_)});
    }

    /// The fine row in which it passes from the fine column `left` to the next.
    [[nodiscard]] std::int64_t crossing(std::int64_t left) const {
        if (!steep_) return std::min(across(left - start_.first), across(left - start_.first + 1));
        // The line's equation comes within a step of it, and the trace's own rounding decides.
        const auto passed = [&](std::int64_t step) {
            return (across(step) > left) == (slope_ > 0);
        };
        const double guess = (static_cast<double>(left - start_.second) + 0.5) / slope_;
        auto before =
            static_cast<std::int64_t>(std::clamp(guess, 0.0, static_cast<double>(steps_ - 1)));
        while (before > 0 && passed(before)) --before;
        while (before + 1 < steps_ && !passed(before + 1)) ++before;
        return start_.first + before;
    }

private:
    using Cell = std::pair<std::int64_t, std::int64_t>;  ///< Along the longer side, and across.

    static std::int64_t rounded(double value) {
        return static_cast<std::int64_t>(value + 0.5);  // NOLINT(bugprone-incorrect-roundings)
    }
    [[nodiscard]] std::int64_t across(std::int64_t step) const {
        return rounded(static_cast<double>(start_.second) +
                       product(slope_, static_cast<double>(step)));
    }

    bool steep_ = false;
    Cell start_;
    std::int64_t steps_ = 0;
    double slope_ = 0;
};

/// Appends the runs of pixels inside `ring`, in an image of that size.
inline void rasterise(const Ring& ring, std::int64_t height, std::int64_t width,
                      std::vector<PixelRun>& runs) {
    // The first pixel whose middle, between fine cells 2 and 3, is at or after `fine`.
    const auto pixel = [](std::int64_t fine, std::int64_t most) {
        return std::clamp<std::int64_t>((fine + 2) / fifths, 0, most);
    };
    struct Crossing {
        std::int64_t column;
        std::int64_t pixel;
    };
    std::vector<Crossing> crossings;
    crossings.reserve(32 * ring.size());
    std::int64_t first = width;
    std::int64_t last = 0;
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const TracedEdge edge(ring[i], ring[(i + 1) % ring.size()]);
        const auto [left, right] = edge.span();
        const std::int64_t begin = pixel(left, width);
        const std::int64_t end = pixel(right, width);
        first = std::min(first, begin);
        last = std::max(last, end);
        for (std::int64_t column = begin; column < end; ++column) {
            crossings.push_back(
                {column, column * height + pixel(edge.crossing(column * fifths + 2), height)});
        }
    }
    if (crossings.empty()) return;
    // Most columns are crossed twice, so a counting sort by column leaves little to compare.
    auto [starts, borders] = group_by(
        crossings.size(), static_cast<std::size_t>(last - first),
        [&](Index i) { return static_cast<Index>(crossings[i].column - first); },
        [&](Index i) { return crossings[i].pixel; });
    for (std::size_t column = 1; column < starts.size(); ++column) {
        if (starts[column] - starts[column - 1] > 2)
            std::sort(borders.begin() + starts[column - 1], borders.begin() + starts[column]);
    }
    for (std::size_t i = 1; i < borders.size(); i += 2)
        runs.push_back(
            {std::min(borders[i - 1], borders[i]), std::max(borders[i - 1], borders[i])});
}

}  // namespace detmetrics::detail
