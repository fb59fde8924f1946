// Strata: the levels of an axis, or every combination of several, as in "lighting:size".
// A stratum is a set of images and a scope of objects on them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/match/matcher.hpp"
#include "detmetrics/metrics/summary.hpp"
#include "detmetrics/strata/axis.hpp"
#include "detmetrics/strata/crowding.hpp"
#include "detmetrics/strata/size.hpp"

namespace detmetrics::detail {

inline constexpr Index most_strata = 10'000;

inline Axis axis_named(const Matcher& matcher, std::string_view name, const SizeEdges& edges) {
    const Dataset& data = matcher.data();
    const Factor* const attribute = data.truths.attributes.named(name);
    if (attribute != nullptr && attribute->ordered) return attribute_axis(data, name);
    if (!data.unit.empty() && !has_condition(data.images, name))
        throw unknown("condition to split presence by", name, condition_names(data.images));
    if (name == "size" && data.is_sound())
        throw Error("sounds have no size to split by. Use duration or band");
    if (name == "size") return size_axis(data, matcher.rules().protocol, edges);
    if (name == "crowding") return crowding_axis(matcher);
    if (has_condition(data.images, name)) return condition_axis(data.images, name);
    if (attribute != nullptr) return attribute_axis(data, name);
    std::vector<std::string> known = condition_names(data.images);
    known.insert(known.begin(), {"size", "crowding"});
    for (const auto& entry : data.truths.attributes) known.push_back(entry.first);
    throw unknown("stratum", name, known);
}

/// The strata of one entry of --by. Stratum (i, s) has image set i and scope s.
class Strata {
public:
    Strata(const Matcher& matcher, std::string_view by, const SizeEdges& edges)
        : matcher_(matcher) {
        for (const std::string& name : split(by, ':'))
            axes_.push_back(axis_named(matcher, name, edges));
        std::vector<Index> set_of(matcher.data().images.size());
        Index sets = set_of.empty() ? 0 : 1;
        for (const Axis& axis : axes_) {
            if (axis.of_images) sets = split_sets(set_of, axis);
            const double scopes =
                static_cast<double>(scopes_) * (axis.of_images ? 1 : size_of(axis.levels));
            if (scopes * sets > most_strata)
                throw Error("--by ", by, " makes more than ", most_strata, " strata");
            scopes_ = static_cast<Index>(scopes);
        }
        images_ = group_rows(set_of, sets);
        if (sets < 2) return;
        const std::vector<Index>& rows = matcher.ranking().pooled;
        ranked_ = group_by(
            rows.size(), sets,
            [&](Index i) { return set_of[matcher.data().detections.image[rows[i]]]; },
            [&](Index i) { return rows[i]; });
    }

    [[nodiscard]] Index image_sets() const { return images_.size(); }
    [[nodiscard]] std::span<const Index> images(Index set) const { return images_[set]; }
    [[nodiscard]] Index scopes() const { return scopes_; }

    /// The detections of an image set.
    [[nodiscard]] Ranking ranking(Index set) const {
        if (image_sets() == 1) return matcher_.ranking();
        return {matcher_.data(), {ranked_[set].begin(), ranked_[set].end()}};
    }

    [[nodiscard]] Scope scope(Index number) const {
        Scope scope;
        for_each_level(0, number, [&](const Axis& axis, Index level) {
            if (!axis.of_images) axis.narrow(scope, level);
        });
        return scope;
    }

    /// Such as "dusk:small".
    [[nodiscard]] std::string name(Index set, Index scope) const {
        std::string name;
        for_each_level(set, scope, [&](const Axis& axis, Index level) {
            name += concat(&axis == axes_.data() ? "" : ":", axis.levels[level]);
        });
        return name;
    }

private:
    /// Splits each set by the levels of `axis` that occur in it, and returns the new number of
    /// sets.
    static Index split_sets(std::vector<Index>& set_of, const Axis& axis) {
        std::map<std::pair<Index, Index>, Index> numbers;
        const auto key = [&](Index image) {
            return std::pair(set_of[image], axis.level_of_image(image));
        };
        for (Index image = 0; image < set_of.size(); ++image) numbers[key(image)];
        for (Index next = 0; auto& entry : numbers) entry.second = next++;
        for (Index image = 0; image < set_of.size(); ++image) set_of[image] = numbers[key(image)];
        return size_of(numbers);
    }

    /// A scope's number has one digit for each axis of objects.
    template <class Visit>
    void for_each_level(Index set, Index scope, const Visit& visit) const {
        Index place = scopes_;
        for (const Axis& axis : axes_) {
            if (axis.of_images) {
                visit(axis, axis.level_of_image(images_[set].front()));
            } else {
                place /= size_of(axis.levels);
                visit(axis, scope / place % size_of(axis.levels));
            }
        }
    }

    const Matcher& matcher_;
    std::vector<Axis> axes_;
    Groups<> images_;
    Groups<> ranked_;
    Index scopes_ = 1;
};

/// The figures of each stratum. Counts come from the one match, so the strata add up to the total.
/// `outcomes` are those of the whole set, which strata of images alone can reuse.
inline Named<Breakdown> summarise_strata(const Matcher& matcher, const Matches& matches,
                                         std::span<const Outcome> outcomes, const Strata& strata) {
    const Index sets = strata.image_sets();
    const bool every_class = matcher.data().classes.size() <= most_classes_listed;
    std::vector<Ranking> rankings(sets);
    parallel_for(sets, matcher.threads(), [&](Index set) { rankings[set] = strata.ranking(set); });
    Named<Breakdown> result;
    result.resize(std::size_t{sets} * strata.scopes());
    for (Index number = 0; sets > 0 && number < strata.scopes(); ++number) {
        const Scope scope = strata.scope(number);
        const std::vector<Outcome> own =
            strata.scopes() == 1 ? std::vector<Outcome>() : matcher.outcomes(scope);
        parallel_for(sets, matcher.threads(), [&](Index set) {
            result[set * strata.scopes() + number] = {
                strata.name(set, number),
                summarise(matcher, tally(matcher, matches, strata.images(set), scope),
                          rankings[set], strata.scopes() == 1 ? outcomes : own, every_class,
                          sets == 1 ? matcher.threads() : 1)};
        });
    }
    return result;
}

}  // namespace detmetrics::detail
