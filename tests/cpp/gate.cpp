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

/// Each image so many `times`. AP is the whole area, which is smooth in those.
Result repeated_images(const std::vector<unsigned>& times) {
    Options options{.score = 10.0};
    options.protocol.interpolation = Interpolation::all_points;
    Evaluator<Box> evaluator({"a", "b"}, options);
    for (unsigned image = 0; image < times.size(); ++image) {
        for (unsigned copy = 0; copy < times[image]; ++copy)
            add_resampled_image(evaluator, image, copy);
    }
    return evaluator.compute();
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
    const Result result = repeated_images(std::vector<unsigned>(images, 1));
    const Sampling sampling = sampling_of(result.evaluation->matcher(), {});
    const Resamples resamples(sampling.units, {.resamples = 20});
    const std::vector<Result> expected =
        resamples.map(std::vector<Result>(20), 1, [&](Batch batch, std::span<Result> drawn) {
            for (Index i = 0; i < drawn.size(); ++i) {
                std::vector<unsigned> times(images);
                for (Index image = 0; image < images; ++image)
                    times[image] = batch[sampling.unit_of(image)][i];
                drawn[i] = repeated_images(times);
            }
        });
    std::size_t checked = 0;
    const PlacedModel model{result, sampling.blocks};
    for_each_stratum({&model, 1}, sampling, "", [&](Stratum& whole) {
        whole.models[0].resample(every_row(3), resamples, [&](const Resampled& resampled) {
            std::vector<Metrics> figures;
            figures.reserve(expected.size());
            for (const Result& each : expected)
                figures.push_back(resampled.label == 2 ? each.overall
                                                       : each.classes[resampled.label].second);
            const auto& row = static_cast<const Definition<Metrics>&>(resampled.statistic);
            CHECK(resampled.averages == averages_of(row, figures));
            ++checked;
        });
    });
    CHECK(checked == 3 * (count_statistics.size() + curve_statistics.size()));
}

TEST_CASE("an image's shift is what one more copy of it does to a set of many copies") {
    constexpr unsigned images = 12;
    constexpr unsigned copies = 40;
    const Result result = repeated_images(std::vector<unsigned>(images, 1));
    const Sampling sampling = sampling_of(result.evaluation->matcher(), {});
    const PlacedModel model{result, sampling.blocks};
    for (const Index image : {1U, 4U, 9U}) {
        std::vector<unsigned> times(images, copies);
        ++times[image];
        const Result more = repeated_images(times);
        for_each_stratum({&model, 1}, sampling, "", [&](Stratum& whole) {
            for (const std::string_view name :
                 {"ap", "ap75", "ar", "best_f1", "f1", "count_rmse"}) {
                const auto& row = static_cast<const Definition<Metrics>&>(*find_statistic(name));
                for (const ClassChoice& own : {ClassChoice(), ClassChoice("b")}) {
                    const Linear linear = whole.models[0].linearise(own, row);
                    const auto term = std::ranges::find(
                        linear.terms, sampling.blocks.first_on(image), &Term::block);
                    const double moved =
                        *row.value(own ? more.classes.at(*own) : more.overall) - linear.value;
                    const double shift = term == linear.terms.end() ? 0 : term->shift;
                    CAPTURE(name);
                    CHECK(std::abs(moved * copies - shift) < 0.002);
                }
            }
        });
    }
}

TEST_CASE("the gate compares two results") {
    const Comparison worse = compare(bird_result(40, 0), bird_result(20, 0));
    CHECK(worse.exit_code() == 1);
    CHECK(worse.checks.at(0).metric == "ap");
    CHECK(worse.checks.at(0).difference == *worse.checks.at(0).candidate - 1);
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
