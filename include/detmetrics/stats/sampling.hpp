// What counts as one observation. Frames of a burst, or of a site, succeed and fail together, so
// they are one. An orthomosaic is many.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/stats/blocks.hpp"
#include "detmetrics/stats/linear.hpp"
#include "detmetrics/strata/axis.hpp"

namespace detmetrics {

struct Resampling {
    /// A condition whose images are drawn together, or "image". By default it is the site,
    /// location, video or sequence, if the data name one.
    std::string group_by{};
    std::int64_t resamples = 1000;
    std::uint64_t seed = 0;

    void validate() const {
        if (resamples < 20 || resamples > 100'000)
            throw Error("give from 20 to 100000 resamples, not ", resamples);
    }
};

namespace detail {

/// Runs of blocks that are taken as independent of each other.
struct Units {
    std::vector<Index> of_block{};

    [[nodiscard]] Index size() const { return of_block.empty() ? 0 : of_block.back() + 1; }

    /// The terms of each unit.
    template <class AnyTerm>
    [[nodiscard]] std::vector<AnyTerm> sum(const std::vector<AnyTerm>& terms) const {
        return sum_runs(terms, [&](const AnyTerm& term) { return of_block[term.block]; });
    }

    /// A key for `sum_runs` that cuts the units into 6 to 20 runs of equal weight, with 25 of the
    /// `trials` each if it can. Shorter runs would take less account of what neighbours share.
    [[nodiscard]] auto cutter(double trials) const {
        const double most = 1 / std::clamp(trials / 25, 6.0, 20.0);
        return [this, most, run = none, held = 0.0](const auto& term) mutable {
            const bool full = held > 0 && term.weight > 0 && held + term.weight / 2 > most;
            if (run == none || full || of_block[term.block] != of_block[run]) {
                run = term.block;
                held = 0;
            }
            held += term.weight;
            return run;
        };
    }
};

/// Starts a new unit wherever `key(block)` changes.
template <class Key>
Units units_by(Index blocks, Key key) {
    Units units{std::vector<Index>(blocks)};
    Index last = 0;
    for (Index block = 0; block < blocks; ++block) {
        const Index own = key(block);
        if (block > 0) units.of_block[block] = units.of_block[block - 1] + (own == last ? 0 : 1);
        last = own;
    }
    return units;
}

struct Sampling {
    /// With effectively fewer groups than the first, or images than the second, a t test can show
    /// next to nothing.
    static constexpr double least_groups = 2.5;
    static constexpr double least_images = 4.5;

    Blocks blocks{};
    Units units{};   ///< What is resampled: groups, images, or runs within them if they are few.
    Units scenes{};  ///< What is resampled within a group: bursts, stretches of video, or images.
    Units cells{};   ///< The least that can be lost on its own: the scenes, or an image's blocks.
    std::string group_by{};
    bool stated = false;        ///< The caller chose `group_by`.
    bool in_sequences = false;  ///< Scenes are of several images.
    std::string description{};  ///< Of the units: "12 groups by site".

    [[nodiscard]] Index unit_of(Index image) const {
        return units.of_block[blocks.first_on(image)];
    }
};

inline constexpr std::array<std::string_view, 3> words_for_sites{"site", "location", "deployment"};
inline constexpr std::array<std::string_view, 5> words_for_sequences{"recording", "video", "seq",
                                                                     "sequence", "burst"};

/// The conditions that are called by one of `words`, as in "Site", "seq_id" or "locationName".
inline std::vector<std::string> conditions_called(const Dataset& data,
                                                  std::span<const std::string_view> words) {
    std::vector<std::string> names;
    for (const std::string_view word : words) {
        for (const auto& [name, factor] : data.images.conditions) {
            for (const char* ending : {"", "id", "name", "code"}) {
                if (spelt_alike(name, concat(word, ending)) && factor.levels.size() > 0)
                    names.push_back(name);
            }
        }
    }
    return names;
}

/// The group of each image. One with no value is with the others that have none, or else `alone`.
inline std::vector<Index> groups_of(const Dataset& data, const std::string& condition, bool alone) {
    if (condition.empty()) return std::vector<Index>(data.images.size());
    Axis axis = condition_axis(data.images, condition);
    for (Index next = size_of(axis.levels) - 1; Index& level : axis.images) {
        if (level == none) level = alone ? next++ : next;
    }
    return std::move(axis.images);
}

/// How many equal groups would hold the truths as evenly, or the images if there are none.
inline double effective_groups(const Dataset& data, const std::vector<Index>& group_of) {
    std::vector<Term> truths;
    for (const Index image :
         data.truths.size() > 0 ? data.truths.image : every_row(group_of.size()))
        truths.push_back({group_of[image], 1});
    return effective_count(sum_by_block(std::move(truths)));
}

/// The widest grouping that the data name and that has enough groups. Failing that, a sequence.
inline std::string default_grouping(const Dataset& data,
                                    const std::vector<std::string>& sequences) {
    for (const bool of_frames : {false, true}) {
        for (const std::string& name :
             of_frames ? sequences : conditions_called(data, words_for_sites)) {
            if (effective_groups(data, groups_of(data, name, of_frames)) >= Sampling::least_groups)
                return name;
        }
    }
    return sequences.empty() ? "" : sequences.back();
}

inline std::string stated_grouping(const Dataset& data, const std::string& name) {
    if (name == "image" || (name == data.image_noun() && !has_condition(data.images, name)))
        return "";
    const auto levels = condition_axis(data.images, name, "column to group by").levels;
    if (levels.size() > 1) return name;
    throw Error("cannot group by ", name, ": every image has the same value (", examples(levels),
                "), and resampling needs two groups or more");
}

/// The images by name, so that the order of a file's records changes nothing.
inline std::vector<Index> images_by_name(const Images& images) {
    std::vector<std::string> names;
    names.reserve(images.size());
    for (Index image = 0; image < images.size(); ++image) names.push_back(images.name(image));
    return natural_order(names);
}

/// Cuts the units into runs of blocks if they are fewer than `least`. Says whether that made more.
inline bool cut_if_few(Sampling& sampling, const Dataset& data, double least) {
    std::vector<Term> truths(sampling.blocks.size());
    for (Index block = 0; block < truths.size(); ++block) truths[block].block = block;
    for (Index row = 0; row < data.truths.size(); ++row)
        truths[sampling.blocks.of_truth(row)].weight += 1.0 / data.truths.size();
    if (effective_count(sampling.units.sum(truths)) >= least) return false;
    Units runs =
        units_by(size_of(truths), [&, run_of = sampling.units.cutter(data.truths.size())](
                                      Index block) mutable { return run_of(truths[block]); });
    return std::exchange(sampling.units, runs).size() < runs.size();
}

inline Sampling sampling_of(const Matcher& matcher, const Resampling& plan) {
    constexpr Index frames_per_scene = 30;  // More than a burst has.
    plan.validate();
    const Dataset& data = matcher.data();
    const std::vector<std::string> sequences = conditions_called(data, words_for_sequences);
    Sampling sampling{.stated = !plan.group_by.empty()};
    const std::string& group_by = sampling.group_by =
        sampling.stated ? stated_grouping(data, plan.group_by) : default_grouping(data, sequences);
    const bool by_sequence = std::ranges::any_of(
        sequences, [&](const std::string& name) { return spelt_alike(name, group_by); });
    const bool in_sequences = sampling.in_sequences = !sequences.empty() && !group_by.empty();
    const std::vector<Index> group = groups_of(data, group_by, by_sequence);
    const std::vector<Index> sequence = groups_of(data, in_sequences ? sequences.back() : "", true);

    // Within a sequence, frame9 comes before frame10. Windows are in order already.
    std::vector<Index> order = images_by_name(data.images);
    std::ranges::stable_sort(order, {}, [&](Index image) {
        return std::tuple(group[image], sequence[image],
                          data.unit == "window" ? image
                          : in_sequences        ? data.images.name(image).size()
                                                : 0);
    });
    std::vector<Index> scene(order.size());
    for (Index i = 1, start = 0; i < order.size(); ++i) {
        const Index image = order[i];
        if (!in_sequences || i - start == frames_per_scene || group[image] != group[order[start]] ||
            sequence[image] != sequence[order[start]])
            start = i;
        scene[image] = start;
    }
    const Blocks& blocks = sampling.blocks = Blocks(matcher, order);
    const auto by = [&](const std::vector<Index>& code) {
        return units_by(blocks.size(), [&](Index block) { return code[blocks.image_of(block)]; });
    };
    sampling.scenes = by(scene);
    sampling.cells = in_sequences ? sampling.scenes : Units{every_row(blocks.size())};
    sampling.units = group_by.empty() ? sampling.scenes : by(group);
    sampling.description = group_by.empty()
                               ? counted(order.size(), data.image_noun())
                               : concat(counted(sampling.units.size(), "group"), " by ", group_by);
    const double least_groups = sampling.stated ? 0 : Sampling::least_groups;
    if (cut_if_few(sampling, data, group_by.empty() ? Sampling::least_images : least_groups)) {
        sampling.description =
            concat(counted(sampling.units.size(), "block"), " of ", sampling.description);
    }
    return sampling;
}

}  // namespace detail

}  // namespace detmetrics
