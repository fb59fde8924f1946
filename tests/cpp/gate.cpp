#include <doctest/doctest.h>

#include <random>
#include <string>
#include <vector>

#include "detmetrics/compare.hpp"
#include "detmetrics/detmetrics.hpp"
#include "internal.hpp"
#include "shape_laws.hpp"

namespace detmetrics::testing {
namespace {

/// Adds the image called `number` under another name, with many tied scores.
void add_resampled_image(Evaluator<Box>& evaluator, unsigned number, unsigned copy) {
    std::mt19937 random(number);
    const auto label = [&] { return static_cast<std::int64_t>(random() % 2); };
    std::vector<Truth<Box>> truths(random() % 8);
    std::vector<Detection<Box>> detections(random() % 12);
    for (auto& truth : truths)
        truth = {random_box(random, 40, 40), label(),
                 random() % 9 == 0 ? Role::crowd : Role::object};
    for (auto& found : detections)
        found = {random_box(random, 40, 40), label(), static_cast<double>(random() % 20)};
    for (const auto& truth : truths) {
        Box near = truth.shape;
        near.x += static_cast<double>(random() % 4);
        detections.push_back({near, truth.label, static_cast<double>(random() % 30)});
    }
    evaluator.add(concat(number, '-', copy), truths, detections);
}

/// One bird on each of 40 frames, of which the first `hits` are found and `failed` more crash.
Result bird_result(Index hits, Index alarms, Index failed = 0, double latency = 10) {
    Dataset data;
    data.classes.intern("bird");
    data.latency_ms.emplace_back("total_p95", latency);
    for (Index image = 0; image < 80; ++image) {
        data.images.ids.intern(concat(image));
        if (image < 40) data.truths.add(image, 0, {0, 0, 10, 10});
        if (image < hits || (image >= 40 && image < 40 + alarms))
            data.detections.add(image, 0, {0, 0, 10, 10}, 0.9);
        if (image >= 80 - failed) data.images.state.set(image, ImageState::failed);
    }
    return evaluate(data);
}

}  // namespace

TEST_CASE("a resample's figures are those of a set that repeats the images drawn") {
    constexpr unsigned images = 25;
    const Options options{.score = 10.0};
    Evaluator<Box> original({"a", "b"}, options);
    for (unsigned image = 0; image < images; ++image) add_resampled_image(original, image, 0);
    const Result result = original.compute();
    const Resamples resamples(result.data(), {.resamples = 20});
    std::vector<Result> expected;
    for (Index draw = 0; draw < resamples.count(); ++draw) {
        Evaluator<Box> repeated({"a", "b"}, options);
        for (unsigned image = 0; image < images; ++image) {
            const Index unit =
                resamples.unit_of(result.data().images.ids.find(concat(image, "-0")));
            const unsigned times =
                resamples.batch(draw / resamples_per_batch)[unit][draw % resamples_per_batch];
            for (unsigned copy = 0; copy < times; ++copy)
                add_resampled_image(repeated, image, copy);
        }
        expected.push_back(repeated.compute());
    }
    int checked = 0;
    const Bootstrap bootstrap{{matched(result)}, options.size_edges, resamples};
    bootstrap.for_each_stratum(
        "", [&](const std::string&, Index, std::span<ResampledStratum> model) {
            resample_classes(
                model, {"a", "b"}, [](const ClassChoice&) { return Needs{true, true, true}; },
                [&](const ClassChoice& name, const Resampled& resampled) {
                    for (Index draw = 0; draw < resamples.count(); ++draw, ++checked)
                        CHECK(resampled[0][draw] ==
                              (name ? expected[draw].classes.at(*name) : expected[draw].overall));
                });
        });
    CHECK(checked == 60);
}

TEST_CASE("the gate compares two results") {
    CHECK(compare(bird_result(40, 0), bird_result(20, 0)).exit_code() == 1);
    CHECK(compare(bird_result(20, 0), bird_result(40, 0)).verdict == Verdict::pass);
}

TEST_CASE("crashing is no way to shed false alarms") {
    const CompareOptions options{.gate = {.rules = {{.metric = "fp_per_image", .margin = 0.01}}}};
    CHECK(compare(bird_result(40, 40), bird_result(40, 10), options).verdict == Verdict::pass);
    const Comparison crashed = compare(bird_result(40, 40), bird_result(40, 10, 30), options);
    CHECK(crashed.checks.at(0).verdict == Verdict::fail);
    CHECK(crashed.checks.at(1).verdict == Verdict::inconclusive);
}

TEST_CASE("recorded latency has hard limits") {
    const CompareOptions options{
        .gate = {.rules = {{.metric = "latency_ms.total_p95", .max_drop = 5}}}};
    CHECK(compare(bird_result(40, 0), bird_result(40, 0, 0, 15), options).verdict == Verdict::pass);
    CHECK(compare(bird_result(40, 0), bird_result(40, 0, 0, 16), options).verdict == Verdict::fail);
}

}  // namespace detmetrics::testing
