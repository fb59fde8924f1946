// A dataset with its candidate pairs and its ranking, found once. Matching it again, at another
// score or within a stratum, needs no geometry.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/core/parallel.hpp"
#include "detmetrics/core/tables.hpp"
#include "detmetrics/match/assign.hpp"
#include "detmetrics/match/candidates.hpp"
#include "detmetrics/match/ranking.hpp"

namespace detmetrics::detail {

/// Whether an object belongs to a stratum. Nobody can tell if a false alarm was "occluded":
/// `maybe`.
enum class Member : std::uint8_t { no, maybe, yes };

/// The objects of a stratum, by row. Left empty, it holds them all.
struct Scope {
    std::vector<Member> truths{};
    std::vector<Member> detections{};

    [[nodiscard]] bool has_truth(Index row) const {
        return truths.empty() || truths[row] == Member::yes;
    }
    [[nodiscard]] Member detection(Index row) const {
        return detections.empty() ? Member::yes : detections[row];
    }
};

/// What a detection is at each threshold. In a lane where it is neither of these, it is ignored.
struct Outcome {
    Lanes hit = 0;
    Lanes false_alarm = 0;
};

enum class Fate : std::uint8_t { below_score, hit, false_alarm, ignored };

/// The one match at the operating point, which all counts come from.
struct Matches {
    std::optional<double> score;  ///< Detections under it were left out.
    std::vector<Fate> fate;       ///< Of each detection.
    std::vector<Index> hit_by;    ///< For each truth, the detection that matched it, or `none`.
    std::vector<Index>
        misnamed_by;  ///< For each missed truth, a false alarm of another class on it.
};

class Matcher {
public:
    Matcher(Dataset data, Rules rules, unsigned threads)
        : data_(std::move(data)),
          rules_(std::move(rules)),
          threads_(data_.truths.size() + data_.detections.size() < objects_per_block ? 1 : threads),
          truths_on_(group_rows(data_.truths.image, data_.images.size())),
          detections_on_(group_rows(data_.detections.image, data_.images.size())) {
        const std::vector<Index> starts = block_starts();
        blocks_.resize(starts.size() - 1);
        parallel_for(starts.size(), threads_, [&](Index task) {
            if (task == 0) return rank();
            CandidateSearch search(data_, rules_);
            for (Index image = starts[task - 1]; image < starts[task]; ++image) {
                search.add_image(truths_on_[image], detections_on_[image]);
            }
            blocks_[task - 1] = std::move(search).finish();
        });
    }

    [[nodiscard]] const Dataset& data() const { return data_; }
    [[nodiscard]] const Rules& rules() const { return rules_; }
    [[nodiscard]] unsigned threads() const { return threads_; }
    [[nodiscard]] std::span<const Index> truths_on(Index image) const { return truths_on_[image]; }
    [[nodiscard]] std::span<const Index> detections_on(Index image) const {
        return detections_on_[image];
    }
    [[nodiscard]] const std::vector<Candidates>& candidates() const { return blocks_; }
    /// Empty if the detections have no scores.
    [[nodiscard]] const Ranking& ranking() const { return ranking_; }
    /// How many detections of its image and class outrank one. Known if the protocol has a cap.
    [[nodiscard]] Index depth(Index detection) const { return depths_[detection]; }
    /// How many detections the protocol's cap keeps out of AP.
    [[nodiscard]] Index capped() const { return capped_; }

    [[nodiscard]] Treatment treatment(Index truth) const {
        return rules_.protocol.treatment(data_.truths.role[truth]);
    }
    [[nodiscard]] bool counted(Index truth) const { return treatment(truth) == Treatment::counted; }

    /// Each detection's outcome at every threshold, for curves. Within a scope this is COCO's rule:
    /// a detection that matches a truth outside it, or that is outside it and unmatched, is
    /// ignored.
    [[nodiscard]] std::vector<Outcome> outcomes(const Scope& scope = {}) const {
        const Lanes all = rules_.lanes();
        std::vector<Outcome> result(data_.detections.size(), {.false_alarm = all});
        std::ranges::transform(scope.detections, result.begin(), [all](Member member) {
            return Outcome{.false_alarm = member == Member::no ? Lanes{0} : all};
        });
        const Method method =
            rules_.matching == Matching::greedy ? Method::greedy : Method::largest;
        parallel_for(blocks_.size(), threads_, [&](Index block) {
            const Graph& graph = blocks_[block].same_class;
            const auto wanted = [&](Index truth) {
                return counted(truth) && scope.has_truth(truth);
            };
            const auto [hits, rest] = match(graph, method, wanted, [&](Index) { return all; });
            for (Index i = 0; i < graph.contenders.size(); ++i) {
                Outcome& outcome = result[graph.contenders[i].detection];
                outcome.hit = without(all, hits.open[i]);
                outcome.false_alarm &= rest.open[i];
            }
        });
        return result;
    }

    /// The match at the threshold in force, of the detections that score at least `score`, or the
    /// entry of their class in `class_scores` if that is not empty.
    [[nodiscard]] Matches matches(std::optional<double> score,
                                  std::span<const double> class_scores = {}) const {
        Matches result{.score = score,
                       .fate = std::vector(data_.detections.size(), Fate::false_alarm),
                       .hit_by = std::vector(data_.truths.size(), none),
                       .misnamed_by = std::vector(data_.truths.size(), none)};
        for (Index row = 0; (score || !class_scores.empty()) && row < data_.detections.size();
             ++row) {
            const double least =
                class_scores.empty() ? *score : class_scores[data_.detections.label[row]];
            if (data_.detections.score[row] < least) result.fate[row] = Fate::below_score;
        }
        parallel_for(blocks_.size(), threads_,
                     [&](Index block) { match_block(blocks_[block], result); });
        return result;
    }

private:
    /// Blocks are the unit of parallel work. They depend on the data alone, never on the threads.
    static constexpr Index objects_per_block = 16'384;

    [[nodiscard]] std::vector<Index> block_starts() const {
        std::vector<Index> starts{0};
        std::size_t objects = 0;
        for (Index image = 0; image < data_.images.size(); ++image) {
            objects += truths_on_[image].size() + detections_on_[image].size();
            if (objects < objects_per_block && image + 1 < data_.images.size()) continue;
            starts.push_back(image + 1);
            objects = 0;
        }
        return starts;
    }

    void rank() {
        std::vector<Index> rows;
        if (data_.detections.scored() && rules_.protocol.ties == Ties::by_image) {
            rows.reserve(data_.detections.size());
            for (const Index image : natural_order(data_.images.ids.names())) {
                rows.insert(rows.end(), detections_on_[image].begin(), detections_on_[image].end());
            }
        } else {
            rows = every_row(data_.detections.score.size());
        }
        sort_by_score(rows, data_.detections.score);
        ranking_ = Ranking(data_, std::move(rows));
        const Index cap = rules_.protocol.cap;
        if (cap == none) return;
        depths_ = depths(data_, ranking_);
        capped_ = static_cast<Index>(
            std::ranges::count_if(depths_, [cap](Index depth) { return depth >= cap; }));
    }

    /// Matches to the `wanted` truths, and then matches what is left to the others.
    template <class Wanted, class Open>
    [[nodiscard]] std::pair<Assignment, Assignment> match(const Graph& graph, Method method,
                                                          const Wanted& wanted,
                                                          const Open& open) const {
        std::vector<Capacity> first(graph.truths.size());
        std::vector<Capacity> second(graph.truths.size());
        for (Index i = 0; i < graph.truths.size(); ++i) {
            const Index truth = graph.truths[i];
            const bool single = counted(truth) || data_.truths.role[truth] == Role::blank ||
                                data_.truths.role[truth] == Role::vague;
            (wanted(truth) ? first : second)[i] = single ? Capacity::one : Capacity::any;
        }
        Assignment hits;
        hits.open.reserve(graph.contenders.size());
        for (const Contender& contender : graph.contenders)
            hits.open.push_back(open(contender.detection));
        assign(graph, method, first, hits);
        Assignment rest = hits;
        const bool others =
            std::ranges::any_of(second, [](Capacity c) { return c != Capacity::zero; });
        if (others) assign(graph, method, second, rest);
        return {std::move(hits), std::move(rest)};
    }

    void match_block(const Candidates& block, Matches& result) const {
        const Method method =
            rules_.matching == Matching::greedy ? Method::greedy : Method::closest;
        const auto missed = [&](Index truth) {
            return counted(truth) && result.hit_by[truth] == none;
        };
        const auto unmatched = [&](Index detection) {
            return result.fate[detection] == Fate::false_alarm ? in_force : Lanes{0};
        };
        const auto record = [](const Graph& graph, const Assignment& found,
                               std::vector<Index>& by_truth) {
            for (Index i = 0; i < graph.contenders.size(); ++i) {
                if (found.partner[i] == none) continue;
                by_truth[graph.truths[found.partner[i]]] = graph.contenders[i].detection;
            }
        };

        const Graph& graph = block.same_class;
        const auto [hits, rest] = match(graph, method, missed, unmatched);
        record(graph, hits, result.hit_by);
        for (Index i = 0; i < graph.contenders.size(); ++i) {
            Fate& fate = result.fate[graph.contenders[i].detection];
            if (fate == Fate::below_score || rest.open[i] != 0) continue;
            fate = hits.open[i] == 0 ? Fate::hit : Fate::ignored;
        }
        record(block.other_class, match(block.other_class, method, missed, unmatched).first,
               result.misnamed_by);
    }

    Dataset data_;
    Rules rules_;
    unsigned threads_;
    Groups<> truths_on_;
    Groups<> detections_on_;
    std::vector<Candidates> blocks_;
    Ranking ranking_;
    std::vector<Index> depths_;
    Index capped_ = 0;
};

}  // namespace detmetrics::detail
