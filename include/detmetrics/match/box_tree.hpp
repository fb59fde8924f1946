// A static tree of bounding boxes, split at the median: the search that keeps pairs sparse.
// Unlike a grid it needs no cell size, so one huge box among thousands of tiny ones costs nothing.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "detmetrics/core/coordinates.hpp"
#include "detmetrics/core/index.hpp"
#include "detmetrics/geometry/point.hpp"

namespace detmetrics::detail {

/// A rectangle by its edges. With left past right, it meets only what spans the gap between them.
struct Extent {
    double left = HUGE_VAL;
    double top = HUGE_VAL;
    double right = -HUGE_VAL;
    double bottom = -HUGE_VAL;

    static Extent of(const Box& box) { return {box.x, box.y, box.right(), box.bottom()}; }

    [[nodiscard]] Extent grown(double dx, double dy) const {
        return {left - dx, top - dy, right + dx, bottom + dy};
    }
    [[nodiscard]] Extent joined(const Extent& other) const {
        return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
                std::max(bottom, other.bottom)};
    }
    /// One comparison for four, because each of them would be an unpredictable branch.
    [[nodiscard]] bool meets(const Extent& other) const {
        return std::max(std::max(left - other.right, other.left - right),
                        std::max(top - other.bottom, other.top - bottom)) <= 0;
    }
    [[nodiscard]] double squared_distance_to(const Point& point) const {
        return squared_distance(
            point, {std::clamp(point.x, left, right), std::clamp(point.y, top, bottom)});
    }
};

class BoxTree {
public:
    /// Indexes `extent(0)` ... `extent(count - 1)`, in place of what the tree held.
    template <class ExtentOf>
    void build(Index count, const ExtentOf& extent) {
        items_.clear();
        nodes_.clear();
        for (Index i = 0; i < count; ++i) items_.push_back({extent(i), i});
        split(0, count);
    }

    /// Calls `visit(i)` for each item that `probe` meets.
    template <class Visit>
    void search(const Extent& probe, const Visit& visit) const {
        for (Index at = 0; at < nodes_.size();) {
            const Node& node = nodes_[at];
            const bool leaf = node.next == at + 1;
            const bool enter = at == 0 || node.extent.meets(probe);
            at = enter ? at + 1 : node.next;
            if (!enter || !leaf) continue;
            std::uint32_t met = 0;
            for (Index i = node.begin; i < node.end; ++i) {
                met |= static_cast<std::uint32_t>(items_[i].extent.meets(probe))
                       << (i - node.begin);
            }
            for (; met != 0; met &= met - 1) {
                visit(items_[node.begin + static_cast<Index>(std::countr_zero(met))].number);
            }
        }
    }

    /// The distance from `point` to the nearest item. There must be one.
    [[nodiscard]] double distance_to(const Point& point) const {
        return std::sqrt(nearest(0, point, HUGE_VAL));
    }

private:
    struct Item {
        Extent extent;
        Index number = 0;
    };
    /// Nodes are in depth-first order, and `next` is the first node after this one's subtree.
    struct Node {
        Extent extent;
        Index begin = 0;
        Index end = 0;
        Index next = 0;
    };
    static constexpr Index leaf_size = 16;

    void split(Index begin, Index end) {
        Extent extent;
        for (Index i = begin; i < end; ++i) extent = extent.joined(items_[i].extent);
        const Index at = size_of(nodes_);
        nodes_.push_back({extent, begin, end});
        if (end - begin > leaf_size) {
            const bool wide = extent.right - extent.left > extent.bottom - extent.top;
            const Index middle = begin + (end - begin) / 2;
            const auto position = [wide](const Item& item) {
                const Extent& e = item.extent;
                return wide ? e.left + e.right : e.top + e.bottom;
            };
            const auto first = items_.begin();
            std::ranges::nth_element(first + begin, first + middle, first + end, {}, position);
            split(begin, middle);
            split(middle, end);
        }
        nodes_[at].next = size_of(nodes_);
    }

    [[nodiscard]] double nearest(Index at, const Point& point, double best) const {
        const Node& node = nodes_[at];
        if (node.next == at + 1) {
            for (Index i = node.begin; i < node.end; ++i) {
                best = std::min(best, items_[i].extent.squared_distance_to(point));
            }
            return best;
        }
        const auto child = [&](Index number) {
            return std::pair(nodes_[number].extent.squared_distance_to(point), number);
        };
        const auto [near, far] = std::minmax({child(at + 1), child(nodes_[at + 1].next)});
        if (near.first < best) best = nearest(near.second, point, best);
        return far.first < best ? nearest(far.second, point, best) : best;
    }

    std::vector<Item> items_;
    std::vector<Node> nodes_;
};

}  // namespace detmetrics::detail
