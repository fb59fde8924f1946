#include <doctest/doctest.h>

#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "detmetrics/detmetrics.hpp"
#include "internal.hpp"
#include "shape_laws.hpp"

namespace detmetrics::testing {
namespace {

/// Adds an image that depends only on its number, with many tied scores.
void add_generated_image(Evaluator<Box>& evaluator, unsigned number) {
    std::mt19937 random(number);
    const auto label = [&] { return static_cast<std::int64_t>(random() % 2); };
    std::vector<Truth<Box>> truths(random() % 30);
    std::vector<Detection<Box>> detections(random() % 60);
    for (auto& truth : truths)
        truth = {random_box(random, 60, 60), label(),
                 random() % 20 == 0 ? Role::crowd : Role::object};
    for (auto& detection : detections)
        detection = {random_box(random, 60, 60), label(), static_cast<double>(random() % 50)};
    evaluator.add(concat(number, ".jpg"), truths, detections,
                  {{"lighting", number % 3 == 0 ? "dusk" : "day"}});
}

}  // namespace

TEST_CASE("the evaluator scores an image") {
    Evaluator<Box> evaluator({"corvid", "pigeon"}, {.iou = 0.35, .by = {"lighting"}});
    evaluator.add("plot7/0412.jpg", {{{0, 0, 10, 10}, "corvid"}, {{50, 50, 10, 10}, 1}},
                  {{{3, 0, 10, 10}, 0, 0.9}, {{50, 50, 10, 10}, "corvid", 0.8}},
                  {{"lighting", "dusk"}});
    const Result result = evaluator.compute();
    CHECK(result.classes.at("corvid").precision == 0.5);
    CHECK(result.classes.at("pigeon").found == 1);
    CHECK(!result.classes.at("pigeon").precision);
    CHECK(result.overall.location_rmse == 3);
    CHECK(result.confusion.counts()(1, 0) == 1);
    CHECK(result.strata.at("lighting").at("dusk").overall == result.overall);
    CHECK(result.curve("corvid").precision[1] == 0.5);
    CHECK(result.choose_score(ScoreRule::parse("precision=1")) == 0.9);
}

TEST_CASE("a point detector is scored against boxes") {
    Evaluator<Box, Point> evaluator({"sheep"}, {.inside = true});
    evaluator.add("a", {{{0, 0, 20, 10}, 0}}, {{{19, 5}, 0}, {{11, 5}, 0}, {{30, 5}, 0}});
    const Metrics overall = evaluator.compute().overall;
    CHECK(overall.tp == 1);
    CHECK(overall.fp == 2);
    CHECK(overall.location_rmse == 1);
    CHECK(!overall.ap_at_threshold);
}

TEST_CASE("threads, the order of images and merging change nothing") {
    for (Options options : {Options{}, Options{.distance = 6}}) {
        options.by = {"lighting:size"};
        options.threads = 1;
        Evaluator<Box> whole({"a", "b"}, options);
        options.threads = 4;
        Evaluator<Box> even({"a", "b"}, options);
        Evaluator<Box> odd({"a", "b"}, options);
        for (unsigned number = 0; number < 900; ++number) {
            add_generated_image(whole, number);
            add_generated_image(number % 2 == 0 ? even : odd, 899 - number);
        }
        add_generated_image(odd, 899);  // Both have this one.
        even.merge(odd);
        const Result expected = whole.compute();
        const Result merged = even.compute();
        CHECK(expected.overall.tp > 500);
        CHECK(merged.evaluation->matcher().candidates().size() > 1);
        CHECK(merged.overall == expected.overall);
        CHECK(merged.classes == expected.classes);
        CHECK(merged.strata == expected.strata);
        CHECK(merged.confusion.cells == expected.confusion.cells);
    }
}

TEST_CASE("a refused image leaves the evaluator as it was") {
    Evaluator<Box> evaluator({"gull"});
    const Box box{0, 0, 9, 9};
    evaluator.add("a", {{box, 0}}, {{box, 0, 0.5}});
    CHECK_THROWS_WITH_AS(evaluator.add("b", {{box, 0}}, {{box, 0, 0.5}, {box, 0, NAN}}),
                         "b, detection 2: the score is nan", Error);
    CHECK_THROWS_WITH_AS(evaluator.add("b", {{box, 1}}, {}),
                         "b, truth 1: the label 1 is not a class. The classes are 0 (gull)", Error);
    CHECK_THROWS_AS(evaluator.add("b", {}, {{box, 0}}), Error);
    CHECK_THROWS_AS(evaluator.add("a", {}, {}), Error);
    CHECK_THROWS_AS(Evaluator<Box>({"gull"}, {.iou = 35}), Error);
    CHECK(evaluator.compute().overall.images == 1);
    CHECK(evaluator.compute().overall.f1 == 1);
}

TEST_CASE("parallel_for rethrows the first failure") {
    const auto task = [](Index i) {
        if (i >= 40) throw std::runtime_error(concat(i));
    };
    CHECK_THROWS_WITH(parallel_for(1000, 4, task), "40");
}

}  // namespace detmetrics::testing

TEST_CASE("a host can stop work on every thread") {
    const detmetrics::StopWhen stop([] { return true; });
    const auto endless = [](detmetrics::Index /*task*/) {
        for (;;) detmetrics::check_interrupt();
    };
    CHECK_THROWS_AS(detmetrics::parallel_for(3, 3, endless), detmetrics::Interrupted);
}
