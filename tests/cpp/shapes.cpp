#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <vector>

#include "detmetrics/detmetrics.hpp"
#include "detmetrics/geometry/keypoints.hpp"
#include "detmetrics/geometry/mask.hpp"
#include "detmetrics/geometry/polygon.hpp"
#include "internal.hpp"
#include "shape_laws.hpp"

namespace detmetrics::testing {
namespace {

Box moved_box(unsigned seed, double dx, double dy) {
    std::mt19937 random(seed);
    const Box box = random_box(random, 40, 30);
    return {box.x + dx, box.y + dy, box.width, box.height};
}

}  // namespace

TEST_CASE("masks obey the shape laws") {
    check_shape_laws<Mask>([](unsigned seed, double dx, double dy) {
        const Box box = moved_box(seed, 0, 0);
        return Mask::from_pixels(90, 120, [&](std::int64_t row, std::int64_t column) {
            const double x = static_cast<double>(column) - dx - std::floor(box.x);
            const double y = static_cast<double>(row) - dy - std::floor(box.y);
            return x >= 0 && y >= 0 && x / box.width + y / box.height < 1;
        });
    });
}

TEST_CASE("rotated boxes, and polygons with holes, obey the shape laws") {
    check_shape_laws<Polygon>([](unsigned seed, double dx, double dy) {
        const Box box = moved_box(seed, dx, dy);
        if (seed % 3 != 0) return Polygon::rotated(box, 7.0 * seed);
        const Box hole{box.x + 0.1, box.y + 0.1, box.width / 2, box.height / 2};
        return Polygon(ring_of(box), {ring_of(hole)});
    });
}

TEST_CASE("tiny boxes obey the shape laws") {
    check_shape_laws<TinyBox>(
        [](unsigned seed, double dx, double dy) { return TinyBox{moved_box(seed, dx, dy)}; });
}

TEST_CASE("keypoints of one size obey the shape laws") {
    check_shape_laws<Keypoints>([](unsigned seed, double dx, double dy) {
        const Box box = moved_box(seed, dx, dy);
        const std::vector<double> corners{box.x, box.y, 2, box.right(), box.bottom(), 2};
        return Keypoints::from_triples(corners, std::vector{2.0, 5.0}, true, box, 1);
    });
}

TEST_CASE("a bow tie is repaired, and scored as its two triangles") {
    const Polygon bow_tie(Ring{{0, 0}, {10, 10}, {10, 0}, {0, 10}});
    CHECK(bow_tie.repaired());
    Evaluator<Polygon> evaluator({"nest"}, {.iou = 0.4});
    evaluator.add("a", {{Polygon(ring_of(Box{0, 0, 10, 10})), "nest"}}, {{bow_tie, "nest", 0.9}});
    CHECK(evaluator.compute().matches().at(0).iou == doctest::Approx(0.5));
}

}  // namespace detmetrics::testing
