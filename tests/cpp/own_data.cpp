// A detector's own types and buffers.
#include <doctest/doctest.h>

#include <array>
#include <list>
#include <sstream>

#include "detmetrics/detmetrics.hpp"

namespace own {

struct Rect {
    int x, y, width, height;
};

struct Sides {
    float left, top, right, bottom;
};

enum class Species : std::uint8_t { crow, gull };

}  // namespace own

template <>
struct detmetrics::RectangleTraits<own::Sides> {
    static Box box(const own::Sides& s) {
        return Box::from_corners(s.left, s.top, s.right, s.bottom);
    }
};

namespace detmetrics::testing {

TEST_CASE("every way to hand over a frame gives one result") {
    Evaluator<Box> plain({"0", "1"});
    plain.add("7", {{{10, 20, 30, 40}, "1"}},
              {{{12, 20, 30, 40}, "1", 0.5}, {{0, 0, 5, 5}, "0", 0.25}});
    const Breakdown wanted = plain.compute();
    REQUIRE(wanted.overall.tp == 1);
    const auto gives = [](auto&& truths, auto&& detections) -> Breakdown {
        Evaluator<Box> evaluator(2);
        evaluator.add(std::size_t{7}, truths, detections);
        return evaluator.compute();
    };
    const std::array<Truth<own::Rect>, 1> rects{{{{10, 20, 30, 40}, own::Species::gull}}};
    const std::list<Detection<own::Sides>> sides{{{12, 20, 42, 60}, 1U, 0.5F},
                                                 {{0, 0, 5, 5}, std::size_t{0}, 0.25F}};
    CHECK(gives(std::span(rects), sides) == wanted);
    CHECK(gives(rects, sides | std::views::filter([](const auto& one) { return one.score > 0; })) ==
          wanted);

    const std::array<float, 5> labels{10, 20, 40, 60, 1};
    const std::vector<double> centres{1, 0.5, 27, 40, 30, 40, 0, 0.25, 2.5, 2.5, 5, 5};
    const RowLayout layout{.format = BoxFormat::cxcywh, .box = 2, .score = 1, .label = 0};
    CHECK(gives(truth_rows(labels), detection_rows(centres, layout)) == wanted);
    CHECK_THROWS_WITH(gives(rects, detection_rows(labels)), "5 numbers do not make rows of 6");
    CHECK_THROWS_WITH(gives(rects, detection_rows(centres, {.box = 2, .score = 0, .label = 1})),
                      "7, detection 1: the label 0.5 is not a whole number");
}

TEST_CASE("a classifier's scores are scored by presence") {
    Evaluator<Presence> evaluator({"crow", "gull"}, {.score = 0.5});
    evaluator.add_scores(1, {{.label = "gull"}}, std::array{0.1F, 0.8F});
    evaluator.add_scores(2, {}, std::array{0.7F, 0.9F});
    const Result result = evaluator.compute();
    CHECK(result.overall.tn == 1);
    CHECK(result.classes.at("gull").ap == 0.5);
    CHECK(result.classes.at("gull").roc_auc == 0);
}

TEST_CASE("the core prints a result and a comparison") {
    Evaluator<own::Rect> evaluator(1);
    evaluator.add(0, {{{0, 0, 9, 9}}}, {{{0, 0, 9, 9}, 0, 0.5}});
    std::ostringstream text;
    text << evaluator.compute() << compare(evaluator.compute(), evaluator.compute());
    CHECK(text.str().find("Best F1: 1.000 at score >= 0.5") != std::string::npos);
    CHECK(text.str().find("pass") != std::string::npos);
}

}  // namespace detmetrics::testing
