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
#include "detmetrics/geometry/ring.hpp"
#include "detmetrics/geometry/run_length.hpp"

namespace detmetrics {
namespace detail {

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
        std::int64_t before = 0;
        for (std::int64_t after = steps_; after - before > 1;) {
            const std::int64_t middle = before + (after - before) / 2;
            ((across(middle) > left) == (slope_ > 0) ? after : before) = middle;
        }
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

}  // namespace detail

/// Appends the runs of pixels inside `ring`, in an image of that size.
inline void rasterise(const Ring& ring, std::int64_t height, std::int64_t width,
                      std::vector<PixelRun>& runs) {
    using detail::fifths;
    // The first pixel whose middle, between fine cells 2 and 3, is at or after `fine`.
    const auto pixel = [](std::int64_t fine, std::int64_t most) {
        return std::clamp<std::int64_t>((fine + 2) / fifths, 0, most);
    };
    std::vector<std::int64_t> borders;
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const detail::TracedEdge edge(ring[i], ring[(i + 1) % ring.size()]);
        const auto [left, right] = edge.span();
        for (std::int64_t column = pixel(left, width); column < pixel(right, width); ++column) {
            borders.push_back(column * height + pixel(edge.crossing(column * fifths + 2), height));
        }
    }
    std::ranges::sort(borders);
    for (std::size_t i = 1; i < borders.size(); i += 2)
        runs.push_back({borders[i - 1], borders[i]});
}

}  // namespace detmetrics
