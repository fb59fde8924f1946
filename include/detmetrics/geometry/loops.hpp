// Cuts an outline that crosses itself, as hand-drawn ones do, into loops that do not.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/geometry/ring.hpp"

namespace detmetrics::detail {

/// The search for crossings takes the square of this.
inline constexpr std::size_t most_tangled_corners = 20'000;

/// How far from `from` towards `to`, as a share above 0, that segment meets the one from a to b.
inline std::optional<double> meeting(Point from, Point to, Point a, Point b) {
    const auto cross = [](Point origin, Point one, Point other) {
        return product(one.x - origin.x, other.y - origin.y) -
               product(one.y - origin.y, other.x - origin.x);
    };
    if (cross(from, to, a) * cross(from, to, b) > 0) return std::nullopt;
    const double before = cross(a, b, from);
    const double after = cross(a, b, to);
    if (before == 0 || before * after > 0) return std::nullopt;
    return before / (before - after);
}

/// To 1/4096 of a pixel. Boost.Geometry's overlay is sound on such a grid.
inline Point snapped(Point point) {
    return {std::round(point.x * 4096) / 4096, std::round(point.y * 4096) / 4096};
}

/// Follows the outline, and cuts off a loop each time that it meets its own trail.
inline std::vector<Ring> simple_loops(const Ring& ring) {
    if (ring.size() > most_tangled_corners) {
        throw Error("an outline that needs repair may have ", most_tangled_corners,
                    " corners, but this has ", ring.size());
    }
    std::vector<Ring> loops;
    Ring trail;
    for (std::size_t corner = 0; !ring.empty() && corner <= ring.size();) {
        const Point next = snapped(ring[corner % ring.size()]);
        double nearest = HUGE_VAL;
        std::size_t met = 0;
        for (std::size_t i = 0; i + 2 < trail.size(); ++i) {
            const auto share = meeting(trail.back(), next, trail[i], trail[i + 1]);
            if (!share || *share >= nearest) continue;
            nearest = *share;
            met = i;
        }
        Point reached = next;
        if (nearest <= 1) {
            reached = snapped({std::lerp(trail.back().x, next.x, nearest),
                               std::lerp(trail.back().y, next.y, nearest)});
            loops.emplace_back(trail.begin() + static_cast<std::ptrdiff_t>(met) + 1, trail.end())
                .push_back(reached);
            trail.resize(met + 1);
        }
        if (trail.empty() || trail.back() != reached) trail.push_back(reached);
        if (reached == next) ++corner;
    }
    loops.push_back(trail);
    return loops;
}

}  // namespace detmetrics::detail
