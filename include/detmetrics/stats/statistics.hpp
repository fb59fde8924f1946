// The figures that can have an interval or a rule, with what inference needs to know of each.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/metrics/metrics.hpp"

namespace detmetrics::detail {

/// What must be recomputed in a resample to know a figure.
struct Needs {
    bool counts = false;
    bool curves = false;  ///< The APs and AR. Those of all classes together are their means.
    bool best_f1 = false;

    [[nodiscard]] bool any() const { return counts || curves || best_f1; }
    void add(const Needs& other) {
        counts = counts || other.counts;
        curves = curves || other.curves;
        best_f1 = best_f1 || other.best_f1;
    }
};

struct Statistic {
    enum class Better : std::int8_t { lower = -1, neither = 0, higher = 1 };
    /// What the figure is an average over: its trials.
    enum class Over : std::uint8_t { truths, hits, detections, objects, images, empty_images };
    enum class Form : std::uint8_t {
        proportion,  ///< The share of the trials that succeeded.
        share,       ///< Some other figure from 0 to 1.
        rate,        ///< Events per trial.
        size,        ///< A measurement that cannot be negative.
        number,
        given,  ///< It describes the test set, so it has no uncertainty.
    };

    std::string_view name;
    Figure (*value)(const Metrics&);
    Better better;
    Over over;
    Form form;
    /// About the least by which one trial can move the figure, times the number of trials.
    double grain = 1;
    Needs needs{.counts = true};
    bool total = false;  ///< The figure is the sum over the trials, not their average.

    [[nodiscard]] double trials(const Metrics& metrics) const {
        const std::array counts{metrics.truths,          metrics.tp,
                                metrics.tp + metrics.fp, metrics.truths + metrics.fp,
                                metrics.images,          metrics.empty_images};
        return static_cast<double>(counts.at(static_cast<std::size_t>(over)));
    }

    /// The figure per trial. Resamples differ in size, so totals are compared in this form.
    [[nodiscard]] Figure average(const Metrics& metrics) const {
        return total ? ratio(*value(metrics), trials(metrics)) : value(metrics);
    }

    [[nodiscard]] bool bounded() const { return form == Form::proportion || form == Form::share; }
    [[nodiscard]] bool of_objects() const { return over < Over::images; }
};

template <auto Member>
Figure figure_of(const Metrics& metrics) {
    return Figure(metrics.*Member);
}

inline constexpr auto statistics = [] {
    using enum Statistic::Better;
    using enum Statistic::Over;
    using enum Statistic::Form;
    using Read = Figure (*)(const Metrics&);
    constexpr Read alarm_rate = [](const Metrics& m) {
        return ratio(m.empty_images - m.empty_images_clean, m.empty_images);
    };
    constexpr Read fp_per_image = [](const Metrics& m) { return ratio(m.fp, m.images); };
    constexpr Read absolute_bias = [](const Metrics& m) {
        return m.count_bias ? Figure(std::abs(*m.count_bias)) : Figure();
    };
    constexpr Needs counts{.counts = true};
    constexpr Needs curves{.curves = true};
    constexpr Needs best{.best_f1 = true};
    return std::to_array<Statistic>({
        {"images", figure_of<&Metrics::images>, neither, images, given},
        {"truths", figure_of<&Metrics::truths>, neither, images, given},
        {"detections", figure_of<&Metrics::detections>, neither, images, rate, 1, counts, true},
        {"tp", figure_of<&Metrics::tp>, higher, truths, proportion, 1, counts, true},
        {"fp", figure_of<&Metrics::fp>, lower, images, rate, 1, counts, true},
        {"fn", figure_of<&Metrics::fn>, lower, truths, proportion, 1, counts, true},
        {"ignored", figure_of<&Metrics::ignored>, neither, images, rate, 1, counts, true},
        {"found", figure_of<&Metrics::found>, higher, truths, proportion, 1, counts, true},
        {"precision", figure_of<&Metrics::precision>, higher, detections, proportion},
        {"recall", figure_of<&Metrics::recall>, higher, truths, proportion},
        {"f1", figure_of<&Metrics::f1>, higher, objects, share, 0.5},
        {"ap", figure_of<&Metrics::ap>, higher, truths, share, 0.1, curves},
        {"ap50", figure_of<&Metrics::ap50>, higher, truths, share, 0.5, curves},
        {"ap75", figure_of<&Metrics::ap75>, higher, truths, share, 0.5, curves},
        {"ar", figure_of<&Metrics::ar>, higher, truths, share, 0.1, curves},
        {"ap_at_threshold", figure_of<&Metrics::ap_at_threshold>, higher, truths, share, 0.5,
         curves},
        {"best_f1", figure_of<&Metrics::best_f1>, higher, truths, share, 0.4, best},
        {"best_score", figure_of<&Metrics::best_score>, neither, truths, number, 0, best},
        {"location_rmse", figure_of<&Metrics::location_rmse>, lower, hits, size, 0},
        {"count_mae", figure_of<&Metrics::count_mae>, lower, images, rate},
        {"count_rmse", figure_of<&Metrics::count_rmse>, lower, images, size, 0},
        {"count_bias", figure_of<&Metrics::count_bias>, neither, images, number},
        {"empty_images", figure_of<&Metrics::empty_images>, neither, images, given},
        {"empty_images_clean", figure_of<&Metrics::empty_images_clean>, higher, empty_images,
         proportion, 1, counts, true},
        {"empty_alarm_rate", alarm_rate, lower, empty_images, proportion},
        {"fp_per_image", fp_per_image, lower, images, rate},
        {"abs_count_bias", absolute_bias, lower, images, size},
    });
}();

/// The statistic called `name`, or null.
inline const Statistic* find_statistic(std::string_view name) {
    const auto found = std::ranges::find(statistics, name, &Statistic::name);
    return found == statistics.end() ? nullptr : &*found;
}

}  // namespace detmetrics::detail
