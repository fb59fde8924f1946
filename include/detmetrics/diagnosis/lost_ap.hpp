// The AP that each kind of fault costs: what would be gained by mending that kind alone, as in
// TIDE. Each mending is a lane of the one sweep.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "detmetrics/diagnosis/error_types.hpp"
#include "detmetrics/metrics/average_precision.hpp"
#include "detmetrics/strata/strata.hpp"

namespace detmetrics {

struct LostAp {
    Figure ap{};  ///< At the threshold in force, with nothing mended.
    std::array<std::int64_t, detail::error_type_names.size()> counts{};  ///< By ErrorType.
    std::array<Figure, detail::error_type_names.size()> lost{};
};

namespace detail {

/// The detections of one stratum, with what each is when each kind of fault is mended.
class Mendings {
public:
    /// Hits go by their truth's stratum, and false alarms by their own.
    Mendings(const Matcher& matcher, const TypedErrors& errors, std::span<const Index> images,
             std::span<const Index> ranked, const Scope& scope)
        : matcher_(matcher),
          errors_(errors),
          scope_(scope),
          truths_(matcher.data().classes.size()),
          missed_(truths_.size()) {
        for (const Index image : images) {
            for (const Index truth : matcher.truths_on(image)) add_truth(truth);
            for (const Index row : matcher.detections_on(image)) {
                if (false_alarm(row)) ++counts_.at(lane_of(errors.detection(row).type));
            }
        }
        for (const Index row : ranked) add_detection(row);
    }

    [[nodiscard]] LostAp lost_ap() const {
        LostAp result{.counts = counts_};
        if (!matcher_.data().detections.scored()) return result;
        const Protocol& protocol = matcher_.rules().protocol;
        const Groups<> by_class = group_rows(labels_, truths_.size());
        std::array<Mean, as_it_is + 1> means;
        Sweep sweep;
        for (Index label = 0; label < truths_.size(); ++label) {
            if (truths_[label] == 0) continue;
            sweep.run(by_class[label], outcomes_, scores_,
                      {every_lane, protocol.ties == Ties::one_step}, unweighted);
            for (Index lane = 0; lane <= as_it_is; ++lane) {
                const std::int64_t truths =
                    truths_[label] - (lane == lane_of(ErrorType::missed) ? missed_[label] : 0);
                const auto alarmed = [&](Index row) {
                    return (outcomes_[row].false_alarm & bit(lane)) != 0;
                };
                // As in TIDE, a class that has no truth left still pays for its false alarms.
                if (truths > 0) {
                    means.at(lane).add(average_precision(sweep.steps(lane), truths, protocol));
                } else if (std::ranges::any_of(by_class[label], alarmed)) {
                    means.at(lane).add(0.0);
                }
            }
        }
        result.ap = means[as_it_is].value();
        for (Index lane = 0; result.ap && lane < as_it_is; ++lane)
            result.lost.at(lane) = std::max(0.0, means.at(lane).value().value_or(1) - *result.ap);
        return result;
    }

private:
    static constexpr Index as_it_is = error_type_names.size();
    static constexpr Lanes every_lane = (2U << as_it_is) - 1;
    static Index lane_of(ErrorType type) { return static_cast<Index>(type); }
    static Lanes bit(Index lane) { return static_cast<Lanes>(1U << lane); }

    [[nodiscard]] bool false_alarm(Index row) const {
        return errors_.detection(row).outcome.false_alarm != 0 &&
               scope_.detection(row) != Member::no;
    }

    void add_truth(Index truth) {
        if (!matcher_.counted(truth) || !scope_.has_truth(truth)) return;
        const Index label = matcher_.data().truths.label[truth];
        ++truths_[label];
        if (errors_.found(truth) || errors_.mended_by(truth) != none) return;
        ++missed_[label];
        ++counts_.at(lane_of(ErrorType::missed));
    }

    void add_detection(Index row) {
        const Dataset& data = matcher_.data();
        const auto add = [&](Index label, Outcome outcome) {
            labels_.push_back(label);
            outcomes_.push_back(outcome);
            scores_.push_back(data.detections.score[row]);
        };
        const auto& [outcome, type, truth] = errors_.detection(row);
        const Lanes mended = bit(lane_of(type));
        if (false_alarm(row))
            add(data.detections.label[row], {.false_alarm = without(every_lane, mended)});
        if (truth == none || !scope_.has_truth(truth)) return;
        if (outcome.hit != 0) add(data.truths.label[truth], {.hit = every_lane});
        if (errors_.mended_by(truth) == row) add(data.truths.label[truth], {.hit = mended});
    }

    const Matcher& matcher_;
    const TypedErrors& errors_;
    const Scope& scope_;
    std::vector<std::int64_t> truths_;  ///< By class.
    std::vector<std::int64_t> missed_;
    std::array<std::int64_t, error_type_names.size()> counts_{};
    std::vector<Index> labels_;
    std::vector<Outcome> outcomes_;
    std::vector<double> scores_;
};

inline Named<LostAp> lost_ap_by_stratum(const Matcher& matcher, const TypedErrors& errors,
                                        const Strata& strata) {
    Named<LostAp> result;
    result.resize(std::size_t{strata.image_sets()} * strata.scopes());
    for (Index number = 0; !result.empty() && number < strata.scopes(); ++number) {
        const Scope scope = strata.scope(number);
        parallel_for(strata.image_sets(), matcher.threads(), [&](Index set) {
            result[set * strata.scopes() + number] = {
                strata.name(set, number),
                Mendings(matcher, errors, strata.images(set), strata.ranking(set).pooled, scope)
                    .lost_ap()};
        });
    }
    return result;
}

}  // namespace detail

}  // namespace detmetrics
