// The laws that every shape must obey: see geometry/shape.hpp.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "detmetrics/geometry/shape.hpp"
#include "detmetrics/match/box_tree.hpp"
#include "internal.hpp"

namespace detmetrics::testing {

/// `make(seed, dx, dy)` gives a random shape moved by whole pixels. Different seeds must overlap
/// often.
template <Overlapping S, class Make>
void check_shape_laws(const Make& make) {
    int overlaps = 0;
    for (unsigned seed = 0; seed < 500; seed += 2) {
        const S a = make(seed, 0, 0);
        const S b = make(seed + 1, 0, 0);
        const double value = similarity(a, b);
        overlaps += value > 0 ? 1 : 0;
        CHECK(value >= 0);
        CHECK(value <= 1 + 1e-12);
        CHECK(similarity(b, a) == doctest::Approx(value).epsilon(1e-12));
        CHECK(similarity(a, a) == doctest::Approx(1).epsilon(1e-12));
        CHECK(similarity(make(seed, 37, 11), make(seed + 1, 37, 11)) ==
              doctest::Approx(value).epsilon(1e-9));
        CHECK(share_inside(a, a) == doctest::Approx(1).epsilon(1e-12));
        CHECK(area(a) <= area(bounds(a)) * (1 + 1e-12));
        Box reach = bounds(b);
        if constexpr (requires { margin(b, value); }) {
            const double more = margin(b, std::max(value, 1e-9));
            reach = {reach.x - more, reach.y - more, reach.width + 2 * more,
                     reach.height + 2 * more};
        } else {
            CHECK(share_inside(a, b) >= value - 1e-12);
        }
        if (!Extent::of(bounds(a)).meets(Extent::of(reach))) CHECK(value < 1e-9);
    }
    CHECK(overlaps > 25);
}

inline Box random_box(std::mt19937& random, double field, double largest) {
    std::uniform_real_distribution<double> share(0, 1);
    return {share(random) * field, share(random) * field, 1 + share(random) * largest,
            1 + share(random) * largest};
}

}  // namespace detmetrics::testing
