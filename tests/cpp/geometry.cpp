#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "detmetrics/detmetrics.hpp"
#include "internal.hpp"
#include "shape_laws.hpp"

namespace user {

/// A shape that the library has never heard of: the part of a box under its diagonal.
/// Two are compared on a grid of pixels.
struct Wedge {
    detmetrics::Box box;
    bool flipped = false;

    [[nodiscard]] bool covers(int x, int y) const {
        const double u = (x + 0.5 - box.x) / box.width;
        const double v = (y + 0.5 - box.y) / box.height;
        return u > 0 && u < 1 && v > 0 && v < 1 && (v > u) != flipped;
    }
};

double shared_pixels(const Wedge& a, const Wedge& b) {
    double count = 0;
    for (auto y = static_cast<int>(a.box.y); y < a.box.bottom(); ++y) {
        for (auto x = static_cast<int>(a.box.x); x < a.box.right(); ++x)
            count += a.covers(x, y) && b.covers(x, y) ? 1 : 0;
    }
    return count;
}
detmetrics::Box bounds(const Wedge& wedge) { return wedge.box; }
double area(const Wedge& wedge) { return shared_pixels(wedge, wedge); }
double share_inside(const Wedge& a, const Wedge& b) { return shared_pixels(a, b) / area(a); }
double similarity(const Wedge& a, const Wedge& b) {
    return shared_pixels(a, b) / (area(a) + area(b) - shared_pixels(a, b));
}

}  // namespace user

namespace detmetrics::testing {

TEST_CASE("boxes obey the shape laws") {
    check_shape_laws<Box>([](unsigned seed, double dx, double dy) {
        std::mt19937 random(seed);
        const Box box = random_box(random, 40, 30);
        return Box{box.x + dx, box.y + dy, box.width, box.height};
    });
}

TEST_CASE("a user's own shape obeys the laws and is matched by its outline") {
    check_shape_laws<user::Wedge>([](unsigned seed, double dx, double dy) {
        std::mt19937 random(seed);
        const auto pixels = [&] { return static_cast<double>(random() % 12); };
        return user::Wedge{{dx + pixels(), dy + pixels(), 8 + pixels(), 8 + pixels()}};
    });
    const Box box{0, 0, 40, 40};
    Evaluator<user::Wedge> evaluator({"wing"}, {.by = {"size"}});
    evaluator.add("same", {{{box}, 0}}, {{{box}, 0, 0.9}});
    evaluator.add("same bounds only", {{{box}, 0}}, {{{box, true}, 0, 0.8}});
    const Result result = evaluator.compute();
    CHECK(result.overall.tp == 1);
    CHECK(result.overall.fp == 1);
    CHECK(result.strata.at("size").at("small").overall.truths == 2);  // By area, not by bounds.
}

TEST_CASE("box IoU has its textbook values") {
    CHECK(similarity(Box{0, 0, 10, 10}, Box{5, 0, 10, 10}) == 50.0 / 150);
    CHECK(similarity(Box{0, 0, 10, 10}, Box{10, 0, 10, 10}) == 0);
    CHECK(similarity(Box{3, 3, 0, 0}, Box{3, 3, 0, 0}) == 0);
    CHECK(share_inside(Box{0, 0, 10, 10}, Box{5, -50, 100, 100}) == 0.5);
    CHECK_THROWS_WITH_AS(Box::from_corners(204, 0, 180, 9), "xmax (180) is left of xmin (204)",
                         Error);
}

TEST_CASE("the box tree finds what brute force finds") {
    for (const Index count : {1U, 16U, 17U, 700U}) {
        std::mt19937 random(count);
        std::vector<Extent> extents;
        extents.reserve(count);
        for (Index i = 0; i < count; ++i)
            extents.push_back(Extent::of(random_box(random, 300, i % 50 == 0 ? 300 : 15)));
        BoxTree tree;
        tree.build(count, [&](Index i) { return extents[i]; });
        for (int query = 0; query < 100; ++query) {
            const Box box = random_box(random, 320, 40);
            std::vector<Index> expected;
            double nearest = HUGE_VAL;
            for (Index i = 0; i < count; ++i) {
                const Extent& e = extents[i];
                if (e.left <= box.right() && box.x <= e.right && e.top <= box.bottom() &&
                    box.y <= e.bottom)
                    expected.push_back(i);
                nearest =
                    std::min(nearest, std::hypot(std::max({e.left - box.x, box.x - e.right, 0.0}),
                                                 std::max({e.top - box.y, box.y - e.bottom, 0.0})));
            }
            std::vector<Index> found;
            tree.search(Extent::of(box), [&](Index i) { found.push_back(i); });
            std::ranges::sort(found);
            CHECK(found == expected);
            CHECK(tree.distance_to({box.x, box.y}) == doctest::Approx(nearest));
        }
    }
}

}  // namespace detmetrics::testing
