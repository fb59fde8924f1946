// What an evaluation gives. The figures are plain data; curves and tables are made when asked for.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/decisions/certifier.hpp"
#include "detmetrics/metrics/confusion.hpp"
#include "detmetrics/metrics/curve.hpp"
#include "detmetrics/metrics/hausdorff.hpp"
#include "detmetrics/metrics/match_table.hpp"
#include "detmetrics/metrics/metrics.hpp"
#include "detmetrics/metrics/score_rule.hpp"
#include "detmetrics/options.hpp"
#include "detmetrics/prepare/selection.hpp"
#include "detmetrics/protocols/summaries.hpp"

namespace detmetrics {

namespace detail {

/// The cached matches that every analysis starts from.
class Evaluation {
public:
    Evaluation(Dataset data, Rules rules, const Options& options)
        : matcher_(std::move(data), std::move(rules), options.threads),
          outcomes_(matcher_.outcomes()),
          point_(choose_point(
              matcher_.data(), options, [this](Index label) { return steps(label); },
              [this]() -> const Matcher& { return matcher_; }, outcomes_)),
          matches_(matcher_.matches(point_.score, point_.by_label(matcher_.data().classes))) {}

    [[nodiscard]] const OperatingPoint& point() const { return point_; }

    [[nodiscard]] const Dataset& data() const { return matcher_.data(); }
    [[nodiscard]] const Matcher& matcher() const { return matcher_; }
    [[nodiscard]] const std::vector<Outcome>& outcomes() const { return outcomes_; }
    [[nodiscard]] const Matches& matches() const { return matches_; }

    /// The curve of one class, or with `none` of all together.
    [[nodiscard]] Curve curve(Index label, double beta) const {
        const ScoreRule checked(ScoreRule::Goal::best, beta);
        std::vector<Step> falling = steps(label);
        if (!data().remade_curves.empty()) std::ranges::reverse(falling);
        return {falling, truths(label), checked.value};
    }

    [[nodiscard]] std::optional<double> choose_score(const ScoreRule& rule,
                                                     Index label = none) const {
        return detail::choose_score(rule, steps(label), truths(label), data().images.size());
    }

private:
    /// In the order in which equally good thresholds are preferred.
    [[nodiscard]] std::vector<Step> steps(Index label) const {
        if (!data().detections.scored())
            throw Error("the detections have no scores to put a threshold on");
        if (const auto& curves = data().remade_curves; !curves.empty())
            return label == none ? curves.back() : curves[label];
        const Ranking& ranking = matcher_.ranking();
        Sweep sweep;
        sweep.run(label == none ? std::span(ranking.pooled) : ranking.by_class[label], outcomes_,
                  data().detections.score, {.every_score = true}, unweighted);
        return {sweep.steps(0).begin(), sweep.steps(0).end()};
    }

    [[nodiscard]] std::int64_t truths(Index label) const {
        const std::vector<std::int64_t> counts = counted_truths(data(), matcher_.rules().protocol);
        return label == none ? counts.back() : counts[label];
    }

    Matcher matcher_;
    std::vector<Outcome> outcomes_;
    OperatingPoint point_;
    Matches matches_;
};

}  // namespace detail

struct Result : Breakdown {
    Options settings{};
    Figure score{};              ///< The threshold that the counts use, if any.
    ClassScores class_scores{};  ///< Those of the classes that have their own.
    Confusion confusion{};
    Named<Named<Breakdown>> strata{};  ///< By entry of `settings.by`, then by level.
    std::optional<CocoFigures> coco{};
    std::optional<UltralyticsFigures> ultralytics{};
    std::optional<Timeline> timeline{};  ///< Of sound.

    std::vector<std::string> warnings{};
    std::shared_ptr<const detail::Evaluation> evaluation{};

    /// The scored images, classes and objects, which the rows of `matches()` refer to.
    [[nodiscard]] const Dataset& data() const { return evaluation->data(); }

    /// Precision, recall and F-beta at every score: of a class, or of all together.
    [[nodiscard]] Curve curve(std::optional<std::string_view> class_name = {},
                              double beta = 1) const {
        return evaluation->curve(label_of(class_name), beta);
    }

    /// The threshold that meets `rule` here, to be applied to another set.
    [[nodiscard]] Figure choose_score(const ScoreRule& rule,
                                      std::optional<std::string_view> class_name = {}) const {
        return evaluation->choose_score(rule, label_of(class_name));
    }

    [[nodiscard]] std::vector<MatchRow> matches() const {
        return detail::match_table(evaluation->matcher(), evaluation->matches());
    }

    [[nodiscard]] Hausdorff hausdorff() const {
        return detail::mean_hausdorff(evaluation->matcher(), evaluation->matches());
    }

private:
    [[nodiscard]] Index label_of(std::optional<std::string_view> class_name) const {
        return class_name ? detail::class_named(data().classes, *class_name) : detail::none;
    }
};

}  // namespace detmetrics
