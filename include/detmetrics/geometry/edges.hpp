// The area that two regions share, from their edges alone.
//
// A region is a signed sum of the strips under its edges, so the shared area is a signed sum, over
// pairs of edges, of the strip under both. No outline is ever built. The sum is continuous in the
// corners, so edges that coincide, or nearly do, are no special case.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/geometry/ring.hpp"

namespace detmetrics::detail {

class Edges {
public:
    Edges() = default;

    /// Areas are positive if outlines run clockwise, with y upwards, and holes the other way.
    explicit Edges(std::span<const Ring> rings) {
        for (const Ring& ring : rings) {
            for (std::size_t i = 0; i < ring.size(); ++i) {
                const Point& from = ring[i];
                const Point& to = ring[(i + 1) % ring.size()];
                if (from.x < to.x) edges_.push_back({from, to, 1});
                if (from.x > to.x) edges_.push_back({to, from, -1});
            }
        }
        std::ranges::sort(edges_);
    }

    [[nodiscard]] double area() const {
        double sum = 0;
        for (const Edge& edge : edges_) sum += edge.sign * strip(edge, edge, edges_[0].left.y);
        return sum;
    }

    /// Sweeps from left to right, so that only edges which share some x are paired.
    [[nodiscard]] double shared_area(const Edges& other) const {
        double sum = 0;
        std::span<const Edge> first = edges_;
        std::span<const Edge> second = other.edges_;
        while (!first.empty() && !second.empty()) {
            if (second[0].left.x < first[0].left.x) std::swap(first, second);
            const Edge& edge = first[0];
            for (const Edge& later : second) {
                if (later.left.x >= edge.right.x) break;
                sum += edge.sign * later.sign * strip(edge, later, edges_[0].left.y);
            }
            first = first.subspan(1);
        }
        return sum;
    }

private:
    struct Edge {
        Point left;
        Point right;
        double sign;

        [[nodiscard]] double y_at(double x) const {
            return left.y + product(right.y - left.y, (x - left.x) / (right.x - left.x));
        }
        auto operator<=>(const Edge&) const = default;
    };

    /// The integral of the lower edge's height over `floor`, where both edges have one. Any floor
    /// gives the same sum, and a near one keeps its digits.
    static double strip(const Edge& a, const Edge& b, double floor) {
        const double left = std::max(a.left.x, b.left.x);
        const double right = std::min(a.right.x, b.right.x);
        const double gap_left = a.y_at(left) - b.y_at(left);
        const double gap_right = a.y_at(right) - b.y_at(right);
        double heights = (std::min(a.y_at(left), b.y_at(left)) - floor) +
                         (std::min(a.y_at(right), b.y_at(right)) - floor);
        // Where the edges cross, the lower one rises to a peak between its two ends.
        const double crossing = product(gap_left, gap_right);
        if (crossing < 0) heights -= crossing / std::abs(gap_left - gap_right);
        return product(heights / 2, right - left);
    }

    std::vector<Edge> edges_;
};

}  // namespace detmetrics::detail
