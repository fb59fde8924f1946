// Finds the pairs that could match, image by image, and puts them in matching order.
// Time and memory follow the number of such pairs, never truths x detections.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/core/interrupt.hpp"
#include "detmetrics/core/tables.hpp"
#include "detmetrics/match/box_tree.hpp"
#include "detmetrics/match/criterion.hpp"
#include "detmetrics/match/graph.hpp"

namespace detmetrics::detail {

/// The limit on candidate pairs in one image: 2 GB of them.
inline constexpr std::size_t most_pairs = std::size_t{1} << 27U;

/// The candidates of a run of images.
struct Candidates {
    Graph same_class;
    Graph other_class;  ///< For the confusion matrix.
};

/// Orders objects by what they are, so that their order in a file can never change a result.
inline bool content_less(const Objects& objects, const Dictionary& classes, Index a, Index b) {
    const auto content = [&](Index row) {
        return std::tie(objects.box[row], objects.stated_area[row], objects.role[row],
                        classes[objects.label[row]]);
    };
    if (const auto order = content(a) <=> content(b); order != 0) return order < 0;
    for (const auto& [name, attribute] : objects.attributes) {
        if (attribute[a] != attribute[b]) return attribute[a] < attribute[b];
    }
    return false;
}

/// Sorts by a number that is fetched once for each item. The slower `less` only parts ties.
template <class Item, class Key, class Less>
void sort_by_key(std::span<Item> items, const Key& key, const Less& less) {
    using Keyed = std::pair<double, Item>;
    if (items.size() < 2) return;
    std::vector<Keyed> keyed;
    keyed.reserve(items.size());
    for (const Item& item : items) keyed.emplace_back(key(item), item);
    std::ranges::sort(keyed, [&](const Keyed& a, const Keyed& b) {
        return a.first != b.first ? a.first < b.first : less(a.second, b.second);
    });
    std::ranges::transform(keyed, items.begin(), &Keyed::second);
}

class CandidateSearch {
public:
    CandidateSearch(const Dataset& data, const Rules& rules)
        : data_(data),
          protocol_(rules.protocol),
          confusions_(rules.confusions),
          criterion_(data, rules) {}

    /// Adds the pairs among one image's truths and detections, given as rows in rising order.
    void add_image(std::span<const Index> truths, std::span<const Index> detections) {
        if (truths.empty() || detections.empty()) return;
        Graph& same = found_.same_class;
        Graph& other = found_.other_class;
        const Index first_truth = size_of(same.truths);
        const std::span<const Index> rows = add_truths(truths);
        tree_.build(size_of(rows), [&](Index i) { return criterion_.reach(rows[i]); });

        const Index first_same = size_of(same.contenders);
        const Index first_other = size_of(other.contenders);
        std::size_t count_at = same.pairs.size() + other.pairs.size() + most_pairs / 32;
        for (const Index detection : detections) {
            check_interrupt(++searches_);
            const Index same_begin = size_of(same.pairs);
            const Index other_begin = size_of(other.pairs);
            bool paired = false;
            tree_.search(criterion_.probe(detection), [&](Index i) {
                if (!confusions_ && !shares_class(detection, rows[i])) return;
                Pair pair = criterion_.compare(detection, rows[i]);
                if (pair.lanes == 0) return;
                pair.truth = first_truth + i;
                (shares_class(detection, rows[i]) ? same : other).pairs.push_back(pair);
                paired = true;
            });
            if (!paired) continue;
            add_contender(same, detection, same_begin, protocol_.first_choice_only);
            add_contender(other, detection, other_begin, false);
            if (same.pairs.size() + other.pairs.size() <= count_at) continue;
            require_few_pairs(rows, detections);
            count_at = SIZE_MAX;
        }
        rank_contenders(same, first_same);
        rank_contenders(other, first_other);
    }

    Candidates finish() && {
        found_.other_class.truths = found_.same_class.truths;
        return std::move(found_);
    }

private:
    [[nodiscard]] bool shares_class(Index detection, Index truth) const {
        return data_.detections.label[detection] == data_.truths.label[truth] ||
               data_.truths.role[truth] == Role::anything;
    }

    /// Appends the truths in the order in which they win ties, and returns them.
    std::span<const Index> add_truths(std::span<const Index> truths) {
        std::vector<Index>& all = found_.same_class.truths;
        const std::size_t first = all.size();
        for (const Index row : truths) {
            if (protocol_.treatment(data_.truths.role[row]) != Treatment::absent)
                all.push_back(row);
        }
        const std::span<Index> added = std::span(all).subspan(first);
        if (protocol_.last_truth_wins) std::ranges::reverse(added);
        if (protocol_.ties == Ties::one_step) {
            sort_by_key(
                added, [&](Index row) { return data_.truths.box[row].x; },
                [&](Index a, Index b) { return content_less(data_.truths, data_.classes, a, b); });
        }
        return added;
    }

    /// Gives `detection` the pairs from `begin` on, if there are any.
    void add_contender(Graph& graph, Index detection, Index begin, bool first_choice_only) const {
        const std::span<Pair> pairs = std::span(graph.pairs).subspan(begin);
        if (pairs.empty()) return;
        graph.contenders.push_back({detection, begin, size_of(graph.pairs)});
        if (pairs.size() == 1) return;
        std::ranges::sort(pairs, {},
                          [](const Pair& pair) { return std::pair(-pair.similarity, pair.truth); });
        if (!first_choice_only) return;
        bool chosen = false;
        for (Pair& pair : pairs) {
            if (criterion_.is_region(graph.truths[pair.truth])) continue;
            if (std::exchange(chosen, true)) pair.lanes = 0;
        }
    }

    /// By falling score. Where the protocol leaves ties open, the closest detection goes first.
    void rank_contenders(Graph& graph, Index first) const {
        const Objects& detections = data_.detections;
        const auto closeness = [&](const Contender& one) {
            return graph.pairs[one.begin].similarity;
        };
        const bool scored = detections.scored();
        sort_by_key(
            std::span(graph.contenders).subspan(first),
            [&](const Contender& one) {
                return scored ? -detections.score[one.detection] : -closeness(one);
            },
            [&](const Contender& a, const Contender& b) {
                if (scored && protocol_.ties != Ties::one_step) return a.detection < b.detection;
                if (closeness(a) != closeness(b)) return closeness(a) > closeness(b);
                return content_less(detections, data_.classes, a.detection, b.detection);
            });
    }

    /// Counts a dense image's pairs without storing them, so that a refusal is quick and cheap.
    void require_few_pairs(std::span<const Index> truths, std::span<const Index> detections) {
        std::size_t pairs = 0;
        for (const Index detection : detections) {
            check_interrupt(++searches_);
            tree_.search(criterion_.probe(detection), [&](Index i) {
                if (criterion_.compare(detection, truths[i]).lanes != 0) ++pairs;
            });
            if (pairs <= most_pairs) continue;
            throw Error("image ", data_.images.name(data_.detections.image[detection]),
                        " has more than ", most_pairs,
                        " pairs of a truth and a detection that could match. ",
                        "Look for repeated boxes, or use a tighter threshold");
        }
    }

    const Dataset& data_;
    const Protocol& protocol_;
    bool confusions_;
    Criterion criterion_;
    BoxTree tree_;
    Candidates found_;
    std::size_t searches_ = 0;
};

}  // namespace detmetrics::detail
