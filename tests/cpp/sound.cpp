#include <doctest/doctest.h>

#include <random>

#include "detmetrics/detmetrics.hpp"
#include "internal.hpp"
#include "shape_laws.hpp"

using namespace detmetrics;

TEST_CASE("spans and boxes of sound obey the laws of shapes") {
    const auto sound = [](unsigned seed, double dx, double dy) {
        std::mt19937 random(seed);
        const Box box = testing::random_box(random, 20, 30);
        return TimeFrequencyBox{{box.x + dx, box.right() + dx}, box.y + dy, box.bottom() + dy};
    };
    testing::check_shape_laws<TimeFrequencyBox>(sound);
    testing::check_shape_laws<TimeSpan>(
        [&](unsigned seed, double dx, double dy) { return sound(seed, dx, dy).time; });
}

TEST_CASE("holes are cut out of spans") {
    const TimeSpans holes = united(TimeSpans{{9, 21}, {2, 3}, {2.5, 4}, {-1, 0}, {29, 40}});
    CHECK(without({{0, 10}, {20, 30}}, holes) == TimeSpans{{0, 2}, {4, 9}, {21, 29}});
}

TEST_CASE("spans are scored against boxes of sound by time alone") {
    Evaluator<TimeFrequencyBox, TimeSpan> evaluator({"owl", "wren"},
                                                    {.by = {"band"}, .sound = {.song_gap = 0.1}});
    evaluator.add("dawn", {{{{0, 2}, 300, 900}, "owl"}, {{{4, 6}, 4000, 6000}, "wren"}},
                  {{{0, 1}, "owl", 0.9}, {{1.05, 2}, "owl", 0.6}, {{4, 5}, "owl", 0.7}});
    const Result result = evaluator.compute();
    CHECK(result.overall.tp == 1);
    CHECK(result.overall.fp == 1);
    CHECK(result.strata.at("band").at("4000-6000Hz").overall.fn == 1);
    REQUIRE(result.timeline);
    CHECK(result.timeline->identification.confusion == 1);
    CHECK(result.timeline->ier() == 0.5);
}
