// Checklists, thresholds and totals for people.
#include <fmt/format.h>

#include "detmetrics/report/decisions.hpp"
#include "detmetrics/text/sections.hpp"
#include "detmetrics/text/table.hpp"
#include "report/csv.hpp"

namespace detmetrics::report {
namespace {

constexpr std::size_t most_totals_shown = 100;

std::string certified_text(const ClassThresholds& own) {
    if (own.certified_score) return fmt::format("{:g}", *own.certified_score);
    if (!own.more_to_judge) return "none";
    return concat("none: judge about ", *own.more_to_judge, " more");
}

Section::Row total_row(std::string name, const TotalBreakdown& part, const Total& own) {
    // Outwards, so that an interval is never shown narrower than it is.
    const std::string interval =
        own.interval ? fmt::format("{:.0f} to {:.0f}", std::floor(own.interval->low),
                                   std::ceil(own.interval->high))
                     : "-";
    return {std::move(name),
            concat(part.images),
            concat(part.labelled),
            figure_text(own.detected, 0),
            figure_text(own.total, 0),
            interval,
            own.more_to_halve ? concat(*own.more_to_halve) : "-"};
}

}  // namespace

std::string checklist_text(const Checklist& list) {
    const Dataset& data = list.data;
    if (list.unit == SampleUnit::images) {
        return concat(
            "Drew ", list.drawn.size(), " of ", counted(data.images.size(), data.image_noun()),
            " with seed ", list.seed, ", favouring those with more detections.\n",
            "Fill in the column 'count' and give the list to `detmetrics estimate` as the "
            "truth,\nor label them in any tool and pass the list with --sample.\n");
    }
    return concat("Drew ", list.drawn.size(), " of ", counted(data.detections.size(), "detection"),
                  " with seed ", list.seed, ", evenly by class and band of score.\n",
                  "Fill in the column 'correct' with 1 or 0, and give the list to `detmetrics "
                  "thresholds`.\n");
}

std::string checklist_csv(const Checklist& list) {
    const Dataset& data = list.data;
    const Objects& found = data.detections;
    CsvWriter csv;
    if (list.unit == SampleUnit::images) {
        // The detector's count is left out, since it would sway the person's.
        csv.cells("image", "count", "chance", "drawn_from", "seed", "format").end_row();
        for (const Drawn& drawn : list.drawn) {
            csv.cells(data.images.name(drawn.row), "", drawn.chance, data.images.size(),
                      concat(list.seed), io::checklist_format)
                .end_row();
        }
        return std::move(csv).text();
    }
    if (data.is_sound()) csv.cells("recording", "start", "end");
    if (!data.is_sound()) csv.cells("image", "xmin", "ymin", "xmax", "ymax");
    csv.cells("label", "score", "correct", "band", "band_size", "seed", "format").end_row();
    for (const Drawn& drawn : list.drawn) {
        const Box& box = found.box[drawn.row];
        csv.cells(data.images.name(found.image[drawn.row]));
        const auto edges = data.is_sound() ? std::vector{box.x, box.right()}
                                           : std::vector{box.x, box.y, box.right(), box.bottom()};
        for (const double edge : edges) csv.cells(fmt::format("{:.10g}", edge));
        csv.cells(data.classes[found.label[drawn.row]], found.score[drawn.row], "", drawn.band,
                  drawn.band_size, concat(list.seed), io::checklist_format)
            .end_row();
    }
    return std::move(csv).text();
}

std::string thresholds_text(const Thresholds& thresholds) {
    const ThresholdGoals& goals = thresholds.goals;
    Section table{
        .title = "Thresholds",
        .rows = {{"class", "judged", "right", concat("at probability ", goals.probability)}}};
    if (goals.precision)
        table.rows[0].push_back(concat("certified for precision ", *goals.precision));
    std::string remarks;
    for (const auto& [name, own] : thresholds.classes) {
        table.rows.push_back(
            {name, concat(own.judged), concat(own.right), figure_text(own.score_at_probability)});
        if (goals.precision) table.rows.back().push_back(certified_text(own));
        if (!own.remark.empty()) remarks += concat(printable(name), ": ", own.remark, ".\n");
    }
    table.note = concat(
        remarks, remarks.empty() ? "" : "\n", "The score at a probability comes from a fit on ",
        thresholds.on_logit ? "the logit of the score" : "the score itself, which leaves 0 to 1",
        ", and is no guarantee.");
    if (goals.precision) {
        table.note += concat(
            "\nA certified score holds with confidence ", goals.confidence, " for each class",
            thresholds.group_by.empty()
                ? ""
                : concat(", in new groups by ", printable(thresholds.group_by)),
            thresholds.weighted
                ? ". The judgements are weighted as they were drawn."
                : ". It assumes that the judged detections are a random sample of their class.");
    }
    return notes_line(thresholds.notes) + sections_text({table});
}

std::string thresholds_csv(const Thresholds& thresholds) {
    CsvWriter csv;
    csv.cells("class", "score", "format").end_row();
    for (const auto& [name, own] : thresholds.classes)
        csv.cells(name, thresholds.score(own), "detmetrics.thresholds/1").end_row();
    return std::move(csv).text();
}

std::string totals_text(const Totals& totals) {
    const auto section = [&](std::string title, std::string first) {
        return Section{.title = std::move(title),
                       .rows = {{std::move(first), totals.image_noun + 's', "labelled", "detected",
                                 "total", "95% interval", "more to halve it"}}};
    };
    const bool several = totals.classes.size() > 1;
    std::vector<Section> sections{section("Totals", "class")};
    if (totals.classes.size() != 1)
        sections[0].rows.push_back(total_row("all", totals, totals.overall));
    for (const auto& [name, own] : totals.classes)
        sections[0].rows.push_back(total_row(name, totals, own));
    for (const auto& [by, levels] : totals.strata) {
        Section& table = sections.emplace_back(section(concat("By ", by), by));
        for (const auto& [level, part] : levels) {
            table.rows.push_back(total_row(level, part, part.overall));
            for (const auto& [name, own] : part.classes) {
                if (several && own.total && own.detected + own.counted > 0)
                    table.rows.push_back(total_row("  " + name, part, own));
            }
        }
    }
    for (Section& table : sections) table.shorten(most_totals_shown);

    std::string text = notes_line(totals.notes) + sections_text(sections) + '\n';
    text += concat("Detected counts ",
                   !totals.class_scores.empty() ? "each class from its own score"
                   : totals.score               ? concat("from score ", *totals.score)
                                                : "every detection",
                   ". ");
    if (totals.labelled == totals.images)
        return text + "All is labelled, so the totals are counts.\n";
    if (totals.assumption.empty()) return text + "The labels are weighted as they were drawn.\n";
    return concat(text, "The totals assume that ", printable(totals.assumption), ".\n");
}

}  // namespace detmetrics::report
