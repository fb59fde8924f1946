// The figures at the operating point, as a family of sums.
#pragma once

#include <array>
#include <cmath>
#include <span>

#include "detmetrics/metrics/summary.hpp"
#include "detmetrics/stats/summed_figures.hpp"

namespace detmetrics::detail {

inline constexpr auto count_statistics = [] {
    using enum Statistic::Better;
    using enum Statistic::Form;
    using enum Statistic::Over;
    using M = Metrics;
    using Read = Definition<M>::Read;
    constexpr Read frames = figure_of<&M::images>;
    constexpr Read truths = figure_of<&M::truths>;
    constexpr Read hits = figure_of<&M::tp>;
    constexpr Read empty = figure_of<&M::empty_images>;
    constexpr Read judged = [](const M& m) { return ratio(m.tp + m.fp, 1); };
    constexpr Read either = [](const M& m) { return ratio(m.truths + m.fp, 1); };
    constexpr Read negatives = [](const M& m) { return ratio(m.tn.value_or(-m.fp) + m.fp, 1); };
    constexpr Read alarm_rate = [](const M& m) {
        return ratio(m.empty_images - m.empty_images_clean, m.empty_images);
    };
    constexpr Read fp_per_image = [](const M& m) { return ratio(m.fp, m.images); };
    constexpr Read absolute_bias = [](const M& m) {
        return m.count_bias ? Figure(std::abs(*m.count_bias)) : Figure();
    };
    return std::to_array<Definition<M>>({
        {{"images", neither, given, images}, frames, frames},
        {{"truths", neither, given, images}, truths, frames},
        {{"detections", neither, rate, images, 1, true}, figure_of<&M::detections>, frames},
        {{"tp", higher, proportion, objects, 1, true}, hits, truths},
        {{"fp", lower, rate, images, 1, true}, figure_of<&M::fp>, frames},
        {{"fn", lower, proportion, objects, 1, true}, figure_of<&M::fn>, truths},
        {{"ignored", neither, rate, images, 1, true}, figure_of<&M::ignored>, frames},
        {{"found", higher, proportion, objects, 1, true}, figure_of<&M::found>, truths},
        {{"precision", higher, proportion, objects}, figure_of<&M::precision>, judged},
        {{"recall", higher, proportion, objects}, figure_of<&M::recall>, truths},
        {{"f1", higher, share, objects, 0.5}, figure_of<&M::f1>, either},
        {{"location_rmse", lower, size, objects, 0}, figure_of<&M::location_rmse>, hits},
        {{"count_mae", lower, rate, images}, figure_of<&M::count_mae>, frames},
        {{"count_rmse", lower, size, images, 0}, figure_of<&M::count_rmse>, frames},
        {{"count_bias", neither, number, images}, figure_of<&M::count_bias>, frames},
        {{"empty_images", neither, given, images}, empty, frames},
        {{"empty_images_clean", higher, proportion, images, 1, true},
         figure_of<&M::empty_images_clean>,
         empty},
        {{"tn", higher, proportion, images, 1, true}, figure_of<&M::tn>, negatives},
        {{"specificity", higher, proportion, images}, figure_of<&M::specificity>, negatives},
        {{"too_vague", neither, rate, images, 1, true}, figure_of<&M::too_vague>, frames},
        {{"empty_alarm_rate", lower, proportion, images}, alarm_rate, empty},
        {{"fp_per_image", lower, rate, images}, fp_per_image, frames},
        {{"abs_count_bias", lower, size, images}, absolute_bias, frames},
    });
}();

struct CountFamily {
    using Sums = Counts;
    static constexpr auto table = count_statistics;

    static bool applies(const Sample& /*sample*/) { return true; }

    template <class Visit>
    static void sum(const Sample& sample, std::span<const Index> images, bool by_block,
                    const Visit& visit) {
        const PlacedModel& model = sample.model;
        ImageCounter counter(model.matcher(), model.matches(), sample.scope);
        for (const Index image : images) {
            const auto count = [&](Index block, std::span<const Index> truths,
                                   std::span<const Index> detections) {
                if (truths.empty() && detections.empty()) return;
                const auto add = [&](Index label, const Counts& own) { visit(block, label, own); };
                add(sample.all(), counter.count(image, truths, detections, add));
            };
            const std::span<const Index> truths = model.matcher().truths_on(image);
            const std::span<const Index> detections = model.matcher().detections_on(image);
            const Index first = model.blocks.first_on(image);
            const Index blocks = by_block ? model.blocks.count_on(image) : 1;
            if (blocks == 1) {
                count(first, truths, detections);
                continue;
            }
            const auto deal = [&](std::span<const Index> rows, const auto& block_of) {
                return group_by(
                    rows.size(), blocks, [&](Index i) { return block_of(rows[i]) - first; },
                    [&](Index i) { return rows[i]; });
            };
            const Groups<> truths_in =
                deal(truths, [&](Index row) { return model.blocks.of_truth(row); });
            const Groups<> detections_in =
                deal(detections, [&](Index row) { return model.block_of_detection[row]; });
            for (Index i = 0; i < blocks; ++i) count(first + i, truths_in[i], detections_in[i]);
        }
    }

    static Metrics reduce(const Sample& sample, Index label, const Counts& counts,
                          const Effort& effort) {
        Tally tally;
        tally.images = effort.images;
        tally.failed_images = effort.failed_images;
        const Dataset& data = sample.model.data();
        Metrics metrics = count_metrics(counts, tally, data.in_pixels);
        add_negatives(metrics, counts, tally, data,
                      label == sample.all() ? data.classes.size() : 1);
        return metrics;
    }
};

}  // namespace detmetrics::detail
