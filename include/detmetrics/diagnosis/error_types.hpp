// Why each detection that is not a hit went wrong, in the six kinds of TIDE (Bolya et al. 2020).
// Every detection is judged, whatever its score, as it is for AP.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/match/matcher.hpp"

namespace detmetrics {

enum class ErrorType : std::uint8_t {
    wrong_class,  ///< Close enough to a truth of another class.
    location,     ///< Near a truth of its class, but not close enough.
    both,         ///< Near a truth of another class, but not close enough.
    duplicate,    ///< Close enough to a truth that another detection took.
    background,   ///< Near no truth.
    missed,       ///< A truth that no mended class or location would find.
};

namespace detail {

inline constexpr std::array<std::string_view, 6> error_type_names{
    "class", "location", "both", "duplicate", "background", "missed"};

class TypedErrors {
public:
    struct Judged {
        Outcome outcome{};  ///< At the threshold in force.
        ErrorType type = ErrorType::background;
        Index truth =
            none;  ///< What it hit, or what it would hit if its class or place were right.
    };

    TypedErrors(const Matcher& matcher, std::span<const Outcome> outcomes)
        : matcher_(matcher),
          hit_by_(matcher.matches({}).hit_by),
          mended_by_(hit_by_.size(), none),
          detections_(outcomes.size()) {
        // Near means an IoU of 0.1, or twice the radius.
        Rules near = matcher.rules();
        const double limit = near.thresholds[0];
        near.thresholds = {near.measure == Measure::iou ? std::min(0.1, limit / 2) : 2 * limit};
        const Criterion strict(matcher.data(), matcher.rules());
        std::vector<std::array<Nearest, 2>> nearest(outcomes.size());
        parallel_for(matcher.data().images.size(), matcher.threads(), [&](Index image) {
            CandidateSearch search(matcher.data(), near);
            search.add_image(matcher.truths_on(image), matcher.detections_on(image));
            const Candidates found = std::move(search).finish();
            record(found.same_class, strict,
                   [&](Index row) -> Nearest& { return nearest[row][0]; });
            record(found.other_class, strict,
                   [&](Index row) -> Nearest& { return nearest[row][1]; });
            for (const Index row : matcher.detections_on(image)) judge(row, outcomes[row], nearest);
        });
        for (Index truth = 0; truth < hit_by_.size(); ++truth) {
            if (hit_by_[truth] != none && detections_[hit_by_[truth]].outcome.hit != 0)
                detections_[hit_by_[truth]].truth = truth;
        }
    }

    [[nodiscard]] const Judged& detection(Index row) const { return detections_[row]; }
    [[nodiscard]] bool found(Index truth) const { return hit_by_[truth] != none; }

    /// The detection that would find an unfound truth if its class or place were right, or `none`.
    [[nodiscard]] Index mended_by(Index truth) const { return mended_by_[truth]; }

private:
    struct Nearest {
        Index truth = none;
        bool close = false;
        double similarity = 0;
    };

    template <class Slot>
    void record(const Graph& graph, const Criterion& strict, const Slot& slot) const {
        for (const Contender& contender : graph.contenders) {
            for (const Pair& pair : graph.pairs_of(contender)) {
                const Index truth = graph.truths[pair.truth];
                if (!matcher_.counted(truth)) continue;
                const bool close =
                    (strict.compare(contender.detection, truth).lanes & in_force) != 0;
                slot(contender.detection) = {truth, close, pair.similarity};
                break;
            }
        }
    }

    void judge(Index row, Outcome outcome, const std::vector<std::array<Nearest, 2>>& nearest) {
        const Index cap = matcher_.rules().protocol.cap;
        if (matcher_.capped() > 0 && matcher_.depth(row) >= cap) return;
        const auto& [same, other] = nearest[row];
        Judged& judged = detections_[row];
        judged.outcome = {static_cast<Lanes>(outcome.hit & in_force),
                          static_cast<Lanes>(outcome.false_alarm & in_force)};
        if (judged.outcome.hit != 0) {
            judged.truth = same.truth;
        } else if (same.truth != none && !same.close) {
            offer(row, ErrorType::location, same.truth, nearest);
        } else if (other.close) {
            offer(row, ErrorType::wrong_class, other.truth, nearest);
        } else if (same.close || other.truth != none) {
            judged.type = same.close ? ErrorType::duplicate : ErrorType::both;
        }
    }

    /// Only one detection can find a truth: the highest scored, and of those the closest.
    void offer(Index row, ErrorType type, Index truth,
               const std::vector<std::array<Nearest, 2>>& nearest) {
        detections_[row].type = type;
        detections_[row].truth = truth;
        const Objects& objects = matcher_.data().detections;
        const auto merit = [&](Index each) {
            const std::size_t side = detections_[each].type == ErrorType::location ? 0 : 1;
            return std::pair(objects.scored() ? objects.score[each] : 0,
                             nearest[each][side].similarity);
        };
        Index& best = mended_by_[truth];
        if (!found(truth) && (best == none || merit(row) > merit(best))) best = row;
    }

    const Matcher& matcher_;
    std::vector<Index> hit_by_;
    std::vector<Index> mended_by_;
    std::vector<Judged> detections_;
};

}  // namespace detail

}  // namespace detmetrics
