// The figures reported for a class, or for all classes together. docs/definitions.md has the
// formulas.
#pragma once

#include <cstdint>
#include <optional>

#include "detmetrics/core/dictionary.hpp"

namespace detmetrics {

/// A figure that is undefined is empty, never 0 or -1.
using Figure = std::optional<double>;

struct Metrics {
    std::int64_t images = 0;
    std::int64_t truths = 0;      ///< tp + fn
    std::int64_t detections = 0;  ///< tp + fp + ignored
    std::int64_t tp = 0;
    std::int64_t fp = 0;
    std::int64_t fn = 0;
    std::int64_t ignored = 0;
    std::int64_t found = 0;  ///< Truths matched under any class.
    Figure precision{};
    Figure recall{};
    Figure f1{};
    Figure ap{};
    Figure ap50{};
    Figure ap75{};
    Figure ar{};
    Figure ap_at_threshold{};
    Figure best_f1{};
    Figure best_score{};
    Figure location_rmse{};
    Figure count_mae{};
    Figure count_rmse{};
    Figure count_bias{};
    std::int64_t empty_images = 0;
    std::int64_t empty_images_clean = 0;
    std::optional<std::int64_t> tn{};  ///< These three are for presence.
    Figure specificity{};
    Figure roc_auc{};
    std::int64_t too_vague = 0;  ///< Of the ignored detections, those right at a higher rank.

    bool operator==(const Metrics&) const = default;
};

namespace detail {

/// Calls `visit(name, pointer to member)` for each of the Metrics, in the order of every report.
template <class Visit>
void for_each_metric(Visit visit) {
    visit("images", &Metrics::images);
    visit("truths", &Metrics::truths);
    visit("detections", &Metrics::detections);
    visit("tp", &Metrics::tp);
    visit("fp", &Metrics::fp);
    visit("fn", &Metrics::fn);
    visit("ignored", &Metrics::ignored);
    visit("found", &Metrics::found);
    visit("precision", &Metrics::precision);
    visit("recall", &Metrics::recall);
    visit("f1", &Metrics::f1);
    visit("ap", &Metrics::ap);
    visit("ap50", &Metrics::ap50);
    visit("ap75", &Metrics::ap75);
    visit("ar", &Metrics::ar);
    visit("ap_at_threshold", &Metrics::ap_at_threshold);
    visit("best_f1", &Metrics::best_f1);
    visit("best_score", &Metrics::best_score);
    visit("location_rmse", &Metrics::location_rmse);
    visit("count_mae", &Metrics::count_mae);
    visit("count_rmse", &Metrics::count_rmse);
    visit("count_bias", &Metrics::count_bias);
    visit("empty_images", &Metrics::empty_images);
    visit("empty_images_clean", &Metrics::empty_images_clean);
    visit("tn", &Metrics::tn);
    visit("specificity", &Metrics::specificity);
    visit("roc_auc", &Metrics::roc_auc);
    visit("too_vague", &Metrics::too_vague);
}

}  // namespace detail

/// The figures of a whole set, or of one stratum.
struct Breakdown {
    Metrics overall{};  ///< Counts are pooled. APs are means over the classes that have truths.
    Named<Metrics> classes{};

    bool operator==(const Breakdown&) const = default;
};

}  // namespace detmetrics
