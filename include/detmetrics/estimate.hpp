// How many animals a survey holds, when the model has seen all of it and a person only a part.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/decisions/survey.hpp"
#include "detmetrics/evaluate.hpp"

namespace detmetrics {

/// For each labelled image, by its id, the chance that it had of being drawn.
using Chances = std::map<std::string, double, std::less<>>;

struct Totals : TotalBreakdown {
    Named<Named<TotalBreakdown>> strata{};  ///< By entry of `Options::by`, then by level.
    Figure score{};                         ///< The threshold that `detected` counts from, if any.
    ClassScores class_scores{};
    std::string image_noun{};
    std::string assumption{};  ///< About how the labelled images were chosen. Empty if it is known.
    std::vector<std::string> notes{};
    std::vector<std::string> warnings{};
};

namespace detail {

/// Leaves only truths that say how many animals they are. Throws Error where leaving out an image
/// would leave out just those with animals.
inline void settle_uncounted(Dataset& data) {
    Objects& truths = data.truths;
    const Factor* const counts = truths.attributes.named("count");
    const auto uncounted = [&](Index image) {
        return Error("the truth says that ", data.images.name(image),
                     " holds animals, but not how many. Mark each, or give a count");
    };
    std::vector<bool> counted_there(data.images.size());
    std::size_t crowds = 0;
    for (Index row = 0; row < truths.size(); ++row) {
        const Role role = truths.role[row];
        if (data.images.state[truths.image[row]] == ImageState::unlabelled) continue;
        if (role != Role::present && role != Role::crowd) continue;
        if (counts != nullptr && !(*counts)[row].empty()) {
            truths.role.set(row, Role::object);
            counted_there[truths.image[row]] = true;
        } else if (role == Role::present) {
            throw uncounted(truths.image[row]);
        } else {
            ++crowds;
        }
    }
    for (Index image = 0; image < data.images.size(); ++image) {
        if (data.images.state[image] != ImageState::unboxed) continue;
        if (!counted_there[image]) throw uncounted(image);
        data.images.state.set(image, ImageState::complete);
    }
    if (crowds == 0) return;
    data.warnings.push_back(
        concat("the totals leave out the animals in crowds, of which the truth "
               "marks ",
               crowds, " without a count"));
}

/// Replaces a score rule by the thresholds that it gives on the labelled images.
inline void fix_thresholds(const Dataset& data, Options& options) {
    if (!options.per_class && (!options.score || options.score->goal == ScoreRule::Goal::fixed))
        return;
    Options scoring = options;
    scoring.by.clear();
    const Result result = evaluate_joined(data, scoring);
    options.score.reset();
    if (result.score) options.score = std::min(*result.score, std::numeric_limits<double>::max());
    options.class_score = result.class_scores;
    options.per_class = false;
}

/// The images at each level of a condition, or of several as in "site:month".
inline Named<std::vector<Index>> images_by(const Images& images, const std::string& by) {
    std::vector<Axis> axes;
    for (const std::string& name : split(by, ':')) axes.push_back(condition_axis(images, name));
    std::map<std::vector<Index>, std::vector<Index>> cells;
    std::vector<Index> key(axes.size());
    for (Index image = 0; image < images.size(); ++image) {
        for (Index i = 0; i < axes.size(); ++i) key[i] = axes[i].level_of_image(image);
        cells[key].push_back(image);
    }
    if (cells.size() > most_strata)
        throw Error("--by ", by, " makes more than ", most_strata, " strata");
    Named<std::vector<Index>> levels;
    for (auto& [codes, rows] : cells) {
        std::string name;
        for (Index i = 0; i < axes.size(); ++i)
            name += concat(i == 0 ? "" : ":", axes[i].levels[codes[i]]);
        levels.emplace_back(name, std::move(rows));
    }
    return levels;
}

/// The images that are `assumed_empty` are the unlabelled ones.
inline Design design_of(const Dataset& data, const Options& options, const Chances& chances) {
    const Images& images = data.images;
    Design design;
    for (Index image = 0; image < images.size(); ++image)
        design.labelled.push_back(images.assumed_empty[image] == 0);
    if (design.size() == 0) throw Error("no ", data.image_noun(), " of the survey has labels");
    std::vector<std::string> shown;
    for (const std::string& by : options.by)
        std::ranges::move(split(by, ':'), std::back_inserter(shown));
    const std::string group_by =
        options.group_by.empty() ? "" : stated_grouping(data, options.group_by);
    for (const auto& names : {shown, std::vector(group_by.empty() ? 0 : 1, group_by)}) {
        for (const std::string& name : names) {
            if (!covers_survey(images, name, design))
                throw Error("only the labelled ", data.image_noun(), "s have a value of ", name);
        }
    }
    if (chances.empty()) {
        infer_design(design, data, detected_by_image(data), group_by, shown);
        return design;
    }
    // An image that was labelled without being drawn speaks only for itself.
    design.chance.assign(images.size(), 1);
    for (const auto& [id, chance] : chances) {
        if (!(chance > 0 && chance <= 1)) throw Error("the chance of ", id, " is ", chance);
        if (const Index image = images.ids.find(id); image != none) design.chance[image] = chance;
    }
    return design;
}

/// As `estimate`, on a dataset whose classes have their final names.
inline Totals estimate_joined(Dataset data, Options options, const Chances& chances) {
    require_applicable(options, data.is_sound());
    if (!options.presence.empty() || options.sound.window)
        throw Error("totals are of animals, so they take no presence or window");
    settle_uncounted(data);
    fix_thresholds(data, options);
    // Unlabelled images must outlive `prepare`.
    for (Index image = 0; image < data.images.size(); ++image) {
        const bool unlabelled = data.images.state[image] == ImageState::unlabelled;
        data.images.assumed_empty.set(image, unlabelled ? 1 : 0);
        if (unlabelled) data.images.state.set(image, ImageState::complete);
    }
    data = prepare(std::move(data), options);
    drop_low_scores(data, options);
    data.truths.keep_if([&](Index row) {
        const Role role = data.truths.role[row];
        return data.images.assumed_empty[data.truths.image[row]] == 0 && role != Role::crowd &&
               role != Role::ignore && role != Role::anything;
    });

    const Design design = design_of(data, options, chances);
    const Survey survey(data, design);
    Totals totals;
    static_cast<TotalBreakdown&>(totals) = survey.totals(every_row(data.images.size()));
    for (const std::string& by : options.by) {
        if (totals.strata.find(by) != nullptr) continue;
        auto& levels = totals.strata.emplace_back(by, Named<TotalBreakdown>()).second;
        for (auto& [level, images] : images_by(data.images, by))
            levels.emplace_back(level, survey.totals(std::move(images)));
    }
    if (options.score) totals.score = options.score->value;
    totals.class_scores = known_scores(options.class_score, data.classes);
    totals.image_noun = data.image_noun();
    totals.assumption = design.assumption;
    totals.notes = data.notes;
    totals.warnings = data.warnings;
    std::ranges::copy(design.warnings, std::back_inserter(totals.warnings));
    return totals;
}

}  // namespace detail

/// `survey` lists every image, and those that nobody looked at are `ImageState::unlabelled`.
/// Without `chances` the others are taken for a random sample, and Error is thrown if they plainly
/// are not.
inline Totals estimate(Dataset survey, const Options& options = {}, const Chances& chances = {}) {
    detail::rules_of(options);
    detail::map_classes(survey, options.map);
    return detail::estimate_joined(std::move(survey), options, chances);
}

}  // namespace detmetrics
