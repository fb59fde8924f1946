// Exact polygons with holes, and rotated boxes. This header needs Boost.Geometry and is slow to
// compile, so the umbrella header leaves it out.
//
// Boost.Geometry checks, repairs and joins outlines. It does not measure overlap, because its
// overlay returns wrong areas where edges nearly coincide, which is what a good detection's do.
#pragma once

#include <algorithm>
#include <boost/geometry/algorithms/area.hpp>
#include <boost/geometry/algorithms/correct.hpp>
#include <boost/geometry/algorithms/difference.hpp>
#include <boost/geometry/algorithms/is_valid.hpp>
#include <boost/geometry/algorithms/remove_spikes.hpp>
#include <boost/geometry/algorithms/union.hpp>
#include <boost/geometry/geometries/geometries.hpp>
#include <boost/geometry/geometries/register/point.hpp>
#include <boost/geometry/strategies/strategies.hpp>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/edges.hpp"
#include "detmetrics/geometry/loops.hpp"
#include "detmetrics/geometry/shape.hpp"

BOOST_GEOMETRY_REGISTER_POINT_2D(detmetrics::Point, double, boost::geometry::cs::cartesian, x, y)

namespace detmetrics {

class Polygon {
public:
    static constexpr ShapeKind kind = ShapeKind::polygon;
    static constexpr std::string_view measure = "polygon IoU";

    Polygon() = default;

    /// All that lies in one of `parts` and in none of `holes`. Outlines may run either way round.
    /// One that crosses itself is repaired: it covers what its loops enclose.
    explicit Polygon(std::span<const Ring> parts, std::span<const Ring> holes = {}) {
        Region region;
        for (const Ring& ring : parts) region.push_back(piece_of(ring));
        if (region.size() == 1) {
            for (const Ring& ring : holes)
                region[0].inners().emplace_back(ring.begin(), ring.end());
            boost::geometry::correct(region);
        }
        if ((region.size() > 1 && !holes.empty()) || !boost::geometry::is_valid(region)) {
            region.clear();
            for (const Ring& ring : parts) overlay(region, untangled(ring), true);
            for (const Ring& ring : holes) overlay(region, untangled(ring), false);
        }
        adopt(rings_of(region));
    }

    explicit Polygon(const Ring& outline, const std::vector<Ring>& holes = {})
        : Polygon(std::span(&outline, 1), holes) {}

    /// `box` after a clockwise turn about its centre.
    static Polygon rotated(const Box& box, double degrees) {
        return Polygon(detail::turned(detail::ring_of(box), degrees, box.centre()));
    }

    /// From what `rings()` gave.
    static Polygon from_rings(std::vector<Ring> rings) {
        Polygon polygon;
        polygon.adopt(std::move(rings));
        return polygon;
    }

    /// Outlines and holes, which run opposite ways.
    [[nodiscard]] const std::vector<Ring>& rings() const { return rings_; }

    /// Whether an outline crossed or touched itself.
    [[nodiscard]] bool repaired() const { return repaired_; }

    friend Box bounds(const Polygon& polygon) { return polygon.bounds_; }
    friend double area(const Polygon& polygon) { return polygon.area_; }
    friend double intersection(const Polygon& a, const Polygon& b) {
        return std::clamp(a.edges_.shared_area(b.edges_), 0.0, std::min(a.area_, b.area_));
    }

private:
    using Piece = boost::geometry::model::polygon<Point>;
    using Region = boost::geometry::model::multi_polygon<Piece>;

    void adopt(std::vector<Ring> rings) {
        rings_ = std::move(rings);
        bounds_ = detail::bounds_of(rings_);
        edges_ = detail::Edges(rings_);
        area_ = std::max(edges_.area(), 0.0);
    }

    static Piece piece_of(const Ring& ring) {
        Piece piece;
        piece.outer().assign(ring.begin(), ring.end());
        boost::geometry::correct(piece);
        return piece;
    }

    static std::vector<Ring> rings_of(const Region& region) {
        std::vector<Ring> rings;
        for (const Piece& piece : region) {
            rings.push_back(piece.outer());
            rings.insert(rings.end(), piece.inners().begin(), piece.inners().end());
        }
        return rings;
    }

    static void overlay(Region& region, const Region& other, bool add) try {
        Region result;
        if (add) {
            boost::geometry::union_(region, other, result);
        } else {
            boost::geometry::difference(region, other, result);
        }
        region = std::move(result);
    } catch (const boost::geometry::exception&) {
        throw Error("the outline is too tangled to repair");
    }

    /// A loop is a hole if it runs against the largest one and lies inside the others.
    Region untangled(const Ring& ring) {
        std::vector<std::pair<double, Ring>> loops;
        for (Ring& loop : detail::simple_loops(ring)) {
            const double signed_area = detail::Edges(std::span(&loop, 1)).area();
            if (signed_area != 0) loops.emplace_back(signed_area, std::move(loop));
        }
        repaired_ = repaired_ || loops.size() > 1;
        std::ranges::stable_sort(loops, {}, [](const auto& loop) { return -std::abs(loop.first); });
        Region region;
        for (const auto& [signed_area, loop] : loops) {
            Region piece{piece_of(loop)};
            boost::geometry::remove_spikes(piece);
            const bool hole =
                signed_area * loops[0].first < 0 &&
                detail::Edges(rings_of(region)).shared_area(detail::Edges(rings_of(piece))) >
                    0.999 * std::abs(signed_area);
            overlay(region, piece, !hole);
        }
        return region;
    }

    std::vector<Ring> rings_;
    detail::Edges edges_;
    Box bounds_{};
    double area_ = 0;
    bool repaired_ = false;
};

}  // namespace detmetrics
