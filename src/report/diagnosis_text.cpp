// A diagnosis for the terminal: a table for each question that the data can answer.
#include <fmt/format.h>

#include <array>
#include <string>
#include <vector>

#include "detmetrics/report/diagnosis.hpp"
#include "detmetrics/text/sections.hpp"
#include "detmetrics/text/table.hpp"
#include "internal.hpp"

namespace detmetrics::report {
namespace {

Section faults_section(const LostAp& errors) {
    constexpr std::array meanings{"on a truth of another class",
                                  "near a truth, but not close enough",
                                  "near a truth of another class",
                                  "on a truth that was already found",
                                  "near no truth",
                                  "a truth that no such detection points to"};
    Section section{.title = "Errors, of every detection",
                    .rows = {{"kind", "meaning", "count", "AP lost"}},
                    .left = 2};
    for (std::size_t i = 0; i < error_type_names.size(); ++i) {
        section.rows.push_back({std::string(error_type_names.at(i)), meanings.at(i),
                                concat(errors.counts.at(i)),
                                errors.ap ? figure_text(errors.lost.at(i)) : ""});
    }
    if (errors.ap)
        section.note = concat("AP lost is what mending that kind alone would add to the AP of ",
                              figure_text(errors.ap), '.');
    return section;
}

Section faults_by_section(const std::string& by, const Named<LostAp>& levels, bool scored) {
    Section section{.title = concat(scored ? "AP lost" : "Errors", " by ", by),
                    .rows = {{by, "AP"}}};
    section.rows[0].insert(section.rows[0].end(), error_type_names.begin(), error_type_names.end());
    for (const auto& [level, errors] : levels) {
        Section::Row row{level, scored ? figure_text(errors.ap) : ""};
        for (std::size_t i = 0; i < error_type_names.size(); ++i)
            row.push_back(scored ? figure_text(errors.lost.at(i)) : concat(errors.counts.at(i)));
        section.rows.push_back(row);
    }
    return section;
}

Section calibration_section(const Calibration& calibration) {
    Section section{
        .title = "Calibration",
        .rows = {{"scores", "detections", "mean score", "precision"}},
        .note = concat("Expected calibration error: ", figure_text(calibration.ece), '.')};
    for (const ScoreBin& bin : calibration.bins) {
        if (bin.detections == 0) continue;
        section.rows.push_back({fmt::format("{:.1f}-{:.1f}", bin.low, bin.high),
                                concat(bin.detections), figure_text(bin.score),
                                figure_text(bin.precision)});
    }
    return section;
}

Section size_cliff_section(const SizeCliff& cliff) {
    Section section{.title = "Size", .rows = {{"side px", "truths", "recall", "AP"}}};
    for (const SizeBin& bin : cliff.bins) {
        section.rows.push_back({bin.high ? concat(bin.low, '-', *bin.high) : concat(">=", bin.low),
                                concat(bin.truths), figure_text(bin.recall),
                                bin.ap ? figure_text(bin.ap) : ""});
    }
    section.note =
        concat(cliff.bins[0].ap ? "AP" : "Recall",
               cliff.half_size ? concat(" halves at ", figure_text(cliff.half_size, 0), " px.")
                               : " does not halve at the small end.");
    return section;
}

Section worst_images_section(const Dataset& data, const Worst& worst) {
    Section section{.title = "Worst images", .rows = {{"image", "tp", "fp", "fn"}}};
    for (const auto& [image, counts] : worst.images)
        section.rows.push_back(
            {data.images.name(image), concat(counts.tp), concat(counts.fp), concat(counts.fn)});
    return section;
}

Section suspects_section(const Dataset& data, const Worst& worst) {
    Section section{.title = concat("Check the labels: ",
                                    counted(static_cast<std::size_t>(worst.suspect_count),
                                            "confident false alarm"),
                                    " near no truth"),
                    .rows = {{"image", "class", "score", "x", "y", "width", "height"}},
                    .left = 2};
    const Objects& found = data.detections;
    for (const WorstObject& suspect : worst.suspects) {
        Section::Row row{data.images.name(found.image[suspect.row]),
                         data.classes[found.label[suspect.row]],
                         figure_text(found.score[suspect.row])};
        const Box& box = found.box[suspect.row];
        for (const double value : {box.x, box.y, box.width, box.height})
            row.push_back(fmt::format("{:.5g}", value));
        section.rows.push_back(row);
    }
    return section;
}

Section census_section(const std::string& condition, const Named<FieldCounts>& levels) {
    Section section{.title = concat("Counts by ", condition),
                    .rows = {{condition, "frames", "failed", "true", "predicted"}}};
    for (const auto& [level, sum] : levels) {
        const bool seen = sum.frames > 0;
        section.rows.push_back(
            {level, concat(sum.frames), sum.failed_frames > 0 ? concat(sum.failed_frames) : "",
             seen ? concat(sum.truths) : "-", seen ? concat(sum.detections) : "-"});
    }
    section.shorten(62);
    return section;
}

Section alarms_section(const std::vector<Alarm>& alarms) {
    Section section{.title = "An alarm on the count in a frame",
                    .rows = {{"more than", "right", "false", "missed", "precision", "recall",
                              "false per day"}}};
    for (const Alarm& alarm : alarms) {
        section.rows.push_back(
            {concat(alarm.over), concat(alarm.tp), concat(alarm.fp), concat(alarm.fn),
             figure_text(alarm.precision), figure_text(alarm.recall),
             alarm.false_alarms_per_day ? figure_text(alarm.false_alarms_per_day, 2) : ""});
    }
    return section;
}

}  // namespace

std::string diagnosis_text(const Diagnosis& diagnosis) {
    const Result& result = diagnosis.result;
    const Dataset& data = result.data();
    std::vector<Section> sections{faults_section(diagnosis.errors)};
    for (const auto& [by, levels] : diagnosis.strata)
        sections.push_back(faults_by_section(by, levels, data.detections.scored()));
    if (diagnosis.calibration) sections.push_back(calibration_section(*diagnosis.calibration));
    if (diagnosis.size_cliff) sections.push_back(size_cliff_section(*diagnosis.size_cliff));
    sections.push_back(worst_images_section(data, diagnosis.worst));
    sections.push_back(suspects_section(data, diagnosis.worst));
    for (const auto& [condition, levels] : diagnosis.counts)
        sections.push_back(census_section(condition, levels));
    sections.push_back(alarms_section(diagnosis.alarms));
    for (Section& section : sections) section.drop_empty_columns();
    const Metrics& all = result.overall;
    return concat(
        "Counting ",
        result.score ? concat("scores of ", *result.score, " or more") : "every detection", ": ",
        all.tp, " found, ", all.fn, " missed and ", all.fp, " false.\n", sections_text(sections));
}

}  // namespace detmetrics::report
