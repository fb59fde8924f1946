// Built on its own with -O3 -march=native, as a user might build the headers.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include "detmetrics/geometry/box.hpp"
#include "internal.hpp"

TEST_CASE("IoU on a threshold is that of separately rounded operations") {
    for (int i = 1; i < 200; ++i) {
        for (int j = 1; j < 200; ++j) {
            const double width = i * 0.1;
            const double height = j * 0.1;
            const volatile double half = width * height;
            const volatile double whole = width * (2 * height);
            const double expected = half / (half + whole - half);
            REQUIRE(similarity(detmetrics::Box{0, 0, width, height}, {0, 0, width, 2 * height}) ==
                    expected);
        }
    }
}
