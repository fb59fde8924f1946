// Here the detections list the images, and the truth only some of them: the other way round from
// an evaluation.
#include "detmetrics/io/decisions.hpp"

#include <algorithm>
#include <utility>

#include "detmetrics/core/decide.hpp"
#include "io/formats/collector.hpp"
#include "io/formats/judged.hpp"
#include "io/join/join.hpp"
#include "io/metadata/class_scores.hpp"
#include "io/metadata/image_facts.hpp"

namespace detmetrics::io {
namespace {

Options with_class_scores(Options options, const InputOptions& inputs) {
    if (!inputs.class_scores.empty())
        options.class_score.merge(read_class_scores(inputs.class_scores));
    return options;
}

bool lists_an_empty_image(const Annotations& side) {
    std::vector<bool> empty(side.images.size());
    for (Index image = 0; image < empty.size(); ++image)
        empty[image] = side.images.state[image] == ImageState::complete &&
                       side.images.assumed_empty[image] == 0;
    for (const Index image : side.objects.image) empty[image] = false;
    return std::ranges::count(empty, true) > 0;
}

std::string how_to_list_all(const Annotations& survey) {
    return survey.objects.domain == Domain::picture
               ? "pass --images with the folder of all the survey's pictures"
               : "list every recording with its duration in --uem";
}

Annotations read_survey(const Source& source, const InputOptions& inputs, unsigned threads) {
    Annotations survey = read_detections(source, inputs, threads);
    add_image_facts(survey, inputs, threads);
    return survey;
}

/// Such a file may lack the images on which nothing was found.
void doubt_listing(Annotations& survey, const InputOptions& inputs) {
    if (survey.images.complete || !inputs.images.empty() || !inputs.uem.empty() ||
        lists_an_empty_image(survey))
        return;
    survey.warnings.push_back(concat("all that ", survey.source,
                                     " lists have a detection. If the survey has others, they are "
                                     "not counted: ",
                                     how_to_list_all(survey)));
}

/// Counts have no place, so they take whatever units the detections have. Those of no class are of
/// all the detections together.
void suit_counts(Annotations& counts, const Annotations& survey, Options& options) {
    counts.objects.domain = survey.objects.domain;
    counts.objects.normalised = survey.objects.normalised;
    if (counts.classes.find(unnamed_class) == none) return;
    if (survey.classes.size() != 1) {
        options.class_agnostic = true;
        return;
    }
    counts.classes = {};
    counts.classes.intern(survey.classes.name_of(0));
}

/// Moves the labels to the survey's own list of images, of which the others become unlabelled.
/// Returns where each of the truth's went. Throws Error if the survey lacks one.
Placement spread_labels(Annotations& truth, Annotations& survey, const Options& options,
                        const InputOptions& inputs) {
    merge_image_spellings(truth, survey);
    merge_image_spellings(survey, truth);
    // Only the longer list can tell apart pictures of one name in several folders.
    Join lists{{.source = survey.source, .images = survey.images},
               {.source = truth.source, .images = truth.images},
               options,
               inputs};
    const Placement rows = place_images(lists).first;
    Images& all = lists.truth.images;
    for (Index image = 0; image < all.size(); ++image) {
        all.state.set(image, ImageState::unlabelled);
        all.assumed_empty.set(image, 0);
    }
    std::vector<std::string> others;
    for (Index own = 0; own < rows.size(); ++own) {
        const Images& labelled = truth.images;
        if (rows[own] == none) {
            others.push_back(labelled.name(own));
            continue;
        }
        // A picture that lies beside the labels and has none may not have been looked at.
        if (labelled.assumed_empty[own] == 0) all.state.set(rows[own], labelled.state[own]);
        if (labelled.pixels[own].known()) all.pixels.set(rows[own], labelled.pixels[own]);
    }
    if (!others.empty()) {
        throw Error(survey.source, " must list the whole survey, but lacks ", others.size(),
                    " that ", truth.source, " lists: ", examples(others),
                    ".\nIf it lists only those with a detection, ", how_to_list_all(survey));
    }
    truth.images.table() = std::move(all);
    for (Index& image : truth.objects.image) image = rows[image];
    for (auto& entry : truth.doubts.boxless) entry.first = rows[entry.first];
    truth.doubts.pictureless.clear();
    truth.doubts.resized.clear();
    return rows;
}

/// Of `pending` images, which were to be labelled, the truth says nothing. Leaving out those that
/// are empty would raise the total.
void settle_pending(Dataset& data, const std::vector<Index>& pending,
                    std::optional<Unlabelled> stated, bool lists_empty, const std::string& source) {
    const std::string these = counted(pending.size(), data.image_noun());
    if (pending.empty()) return;
    if (!stated && !lists_empty) {
        decide({.source = concat(source, " lists nothing as empty, and has no labels for ", these,
                                 " of the sample, such as ", data.images.name(pending.front())),
                .subject = "those",
                .readings = {{"empty", "pass --unlabelled empty"},
                             {"not labelled yet", "pass --unlabelled skip"}}},
               data.notes);
    }
    const bool empty = stated == Unlabelled::empty;
    for (const Index image : pending)
        data.images.state.set(image, empty ? ImageState::complete : ImageState::unlabelled);
    data.notes.push_back(
        concat("took ", these, " of the sample as ", empty ? "empty" : "not labelled yet"));
}

/// If only a share of the list is done, each image had that share of its chance.
Chances chances_of(const Images& images, const std::vector<std::pair<Index, double>>& drawn) {
    Chances chances;
    for (const auto& [image, chance] : drawn) {
        if (images.state[image] != ImageState::unlabelled) chances[images.ids[image]] = chance;
    }
    if (chances.empty() && !drawn.empty())
        throw Error("none of the images that were drawn has labels");
    for (auto& entry : chances)
        entry.second *= static_cast<double>(chances.size()) / size_of(drawn);
    return chances;
}

}  // namespace

Checklist draw_sample(const Source& detections, const SamplePlan& plan, const Options& options,
                      const InputOptions& inputs) {
    Annotations survey = read_survey(detections, inputs, options.threads);
    merge_image_spellings(survey, {});
    if (plan.unit_for(survey.objects.domain) == SampleUnit::images) doubt_listing(survey, inputs);
    Dataset data{.images = std::move(survey.images.table()),
                 .detections = std::move(survey.objects.table()),
                 .warnings = survey.warnings,
                 .domain = survey.objects.domain};
    std::vector<Index> label_of;
    label_of.reserve(survey.classes.size());
    for (Index label = 0; label < survey.classes.size(); ++label)
        label_of.push_back(data.classes.intern(survey.classes.name_of(label)));
    for (Index& label : data.detections.label) label = label_of[label];
    return detmetrics::draw_sample(std::move(data), plan, with_class_scores(options, inputs));
}

Totals estimate(const Source& truth, const Source& detections, const Options& options,
                const InputOptions& inputs, const Source& checklist) {
    rules_of(options);
    Options scoring = with_class_scores(options, inputs);
    InputOptions reading = inputs;
    reading.columns.erase("count");
    Annotations survey = read_survey(detections, reading, options.threads);
    doubt_listing(survey, inputs);
    // These describe the survey, and would add its other images to the truth.
    reading.images = reading.uem = "";
    reading.conditions = {};
    std::optional<Annotations> counts = read_counts(truth, inputs.columns);
    if (counts) suit_counts(*counts, survey, scoring);
    if (!counts && inputs.columns.contains("count"))
        throw Error(truth.text(), ": beside boxes or points, the column must be headed 'count'");

    const bool by_counts = counts.has_value();
    Annotations labels =
        by_counts ? std::move(*counts) : read_truth(truth, reading, options.threads);
    const bool lists_empty = lists_an_empty_image(labels);
    std::vector<Index> pending = spread_labels(labels, survey, scoring, reading);
    std::vector<std::pair<Index, double>> drawn;
    if (!checklist.path.empty() || by_counts)
        drawn = read_chances(checklist.path.empty() ? truth : checklist, survey.images);
    if (drawn.empty() && !checklist.path.empty())
        throw Error(checklist.text(), ": it is not a list that `detmetrics sample` wrote");
    if (!drawn.empty()) pending.clear();
    for (const auto& entry : drawn) pending.push_back(entry.first);

    reading.join_by = JoinBy::order;
    reading.unlabelled.reset();
    Dataset data = join(std::move(labels), std::move(survey), scoring, reading);
    std::erase_if(data.notes, [](const std::string& note) {
        return note.find("s joined by order") != not_found;
    });
    data.notes.front() = concat("Read ", counted(data.images.size(), data.image_noun()), " with ",
                                counted(data.detections.size(), "detection"));
    std::erase_if(pending,
                  [&](Index image) { return data.images.state[image] != ImageState::unlabelled; });
    if (pending.empty() && drawn.empty() && inputs.unlabelled == Unlabelled::empty)
        throw Error("--unlabelled empty needs --sample, which says what was checked");
    settle_pending(data, pending, inputs.unlabelled, lists_empty, truth.text());
    const Chances chances = chances_of(data.images, drawn);
    return estimate_joined(std::move(data), scoring, chances);
}

}  // namespace detmetrics::io
