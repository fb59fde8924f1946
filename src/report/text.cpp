// A result for the terminal: what was read, the settings, then a table for each question.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "detmetrics/geometry/shape.hpp"
#include "detmetrics/report/report.hpp"
#include "report/text_table.hpp"
#include "report/timeline.hpp"

namespace detmetrics::report {
namespace {

using Row = std::vector<std::string>;

/// With more classes than this, the confusion matrix and the classes of each stratum do not fit.
constexpr std::size_t most_classes_shown = 8;

std::string settings_line(const Result& result) {
    const Rules& rules = result.evaluation->matcher().rules();
    std::string criterion = "point inside box";
    if (rules.measure == Measure::iou)
        criterion = fmt::format("{} >= {:g}", measure_of(result.data()), rules.thresholds[0]);
    if (rules.measure == Measure::distance)
        criterion = fmt::format("distance <= {:g} px", rules.thresholds[0]);
    if (result.data().is_sound())
        criterion = concat(name_in(result.data().shape()), ' ', criterion);
    std::string detections =
        result.score ? fmt::format("score >= {}", *result.score) : "every detection";
    if (!result.class_scores.empty()) {
        detections = concat(counted(result.class_scores.size(), "class"),
                            " from a score of its own, and otherwise ", detections);
    }
    const auto& rule = result.settings.score;
    if (result.score && (!rule || rule->goal != ScoreRule::Goal::fixed))
        detections += fmt::format(" (chosen on these data for: {})", rule ? rule->text() : "best");
    const std::string matching = rules.measure == Measure::identity
                                     ? printable(concat("presence by ", result.settings.presence))
                                     : concat(name_in(rules.matching), " matching at ", criterion);
    return fmt::format("Protocol {}, {}, counting {}.\n", rules.protocol.name, matching,
                       detections);
}

/// The columns that mean something for this result.
class Columns {
public:
    explicit Columns(const Result& result) {
        const Rules& rules = result.evaluation->matcher().rules();
        const bool by_iou = rules.measure == Measure::iou;
        negatives_ = result.overall.tn.has_value();
        if (negatives_) figures_.emplace_back("specificity", &Metrics::specificity);
        if (result.data().detections.scored()) {
            figures_.emplace_back(fmt::format("AP@{:g}{}", rules.thresholds[0], by_iou ? "" : "px"),
                                  &Metrics::ap_at_threshold);
            if (!by_iou && rules.measure != Measure::distance) figures_.back().first = "AP";
            if (negatives_) figures_.emplace_back("ROC-AUC", &Metrics::roc_auc);
            if (by_iou && rules.protocol.averages_thresholds)
                figures_.emplace_back("AP@.5:.95", &Metrics::ap);
        }
        if (result.data().in_pixels) figures_.emplace_back("RMSE px", &Metrics::location_rmse);
    }

    [[nodiscard]] Row header(Row row) const {
        row.insert(row.end(), {"truths", "tp", "fp", "fn"});
        if (negatives_) row.emplace_back("tn");
        for (const auto& column : figures_) row.push_back(column.first);
        return row;
    }

    [[nodiscard]] Row values(Row row, const Metrics& metrics) const {
        for (const auto count : {metrics.truths, metrics.tp, metrics.fp, metrics.fn})
            row.push_back(concat(count));
        if (negatives_) row.push_back(concat(metrics.tn.value_or(0)));
        for (const auto& [name, member] : figures_)
            row.push_back(figure_text(metrics.*member, member == &Metrics::location_rmse ? 2 : 3));
        return row;
    }

private:
    bool negatives_ = false;
    Named<Figure Metrics::*> figures_{
        {{"precision", &Metrics::precision}, {"recall", &Metrics::recall}, {"F1", &Metrics::f1}}};
};

bool occurs(const Metrics& metrics) { return metrics.truths + metrics.detections > 0; }

std::string classes_table(const Result& result, const Columns& columns) {
    std::vector<Row> rows{columns.header({"class"})};
    for (const auto& [name, metrics] : result.classes) {
        if (occurs(metrics)) rows.push_back(columns.values({name}, metrics));
    }
    if (rows.size() != 2) rows.push_back(columns.values({"(all)"}, result.overall));
    return text_table(rows);
}

/// What a camera-trapper asks of one class, and what qualifies the mean over many.
std::string presence_remarks(const Result& result) {
    const Metrics& all = result.overall;
    const Dataset& data = result.data();
    const auto share = [](std::int64_t part, std::int64_t whole) {
        return fmt::format("{} of {}{}", part, whole,
                           whole > 0 ? fmt::format(" ({:.1f}%)", 100 * *ratio(part, whole)) : "");
    };
    std::string text;
    if (result.classes.size() == 1 && all.tn) {
        text += fmt::format("Blank {0}s removed: {1}. Occupied {0}s lost: {2}.\n", data.unit,
                            share(*all.tn, all.empty_images), share(all.fn, all.truths));
    }
    std::vector<std::string> absent;
    for (const auto& [name, metrics] : result.classes) {
        if (metrics.truths == 0) absent.push_back(printable(name));
    }
    if (all.ap && result.classes.size() > 1) {
        text += fmt::format(
            "cmAP, the mean AP of {}: {}.{}\n",
            counted(result.classes.size() - absent.size(), "class"), figure_text(all.ap),
            absent.empty() ? "" : concat(" Left out, having no truths: ", examples(absent), '.'));
    }
    if (!data.detections.score.empty()) {
        text += fmt::format(
            "The lowest score is {:g}. Each {} with no detection ranks under that, so a higher "
            "floor changes AP and ROC-AUC.\n",
            std::ranges::min(data.detections.score), data.unit);
    }
    return text;
}

std::string class_scores_table(const ClassScores& scores) {
    std::vector<Row> rows{{"class", "counts from"}};
    for (const auto& [name, score] : scores)
        rows.push_back({name, std::isinf(score) ? "no score meets the goal" : concat(score)});
    return text_table(rows);
}

std::string remarks(const Result& result) {
    const Metrics& all = result.overall;
    std::string text;
    if (all.best_score)
        text +=
            fmt::format("Best F1: {} at score >= {}.\n", figure_text(all.best_f1), *all.best_score);
    const bool presence = !result.data().unit.empty();
    if (presence) text += presence_remarks(result);
    if (all.count_bias && !presence) {
        text +=
            fmt::format("Count per {}: bias {:+.2f}, mean absolute error {}.\n",
                        result.data().image_noun(), *all.count_bias, figure_text(all.count_mae, 2));
    }
    if (all.empty_images > 0 && !presence)
        text += fmt::format("Empty {} left empty: {} of {}.\n",
                            result.timeline ? "recordings" : "frames", all.empty_images_clean,
                            all.empty_images);
    if (all.found > all.tp)
        text += fmt::format("Found under any class: {} of {}.\n", all.found, all.truths);
    if (all.too_vague > 0)
        text += fmt::format("Too vague, but right at a higher rank: {}.\n",
                            counted(static_cast<std::size_t>(all.too_vague), "detection"));
    if (all.ignored > all.too_vague)
        text += fmt::format(
            "Ignored, on crowds or other truths that do not count: {}.\n",
            counted(static_cast<std::size_t>(all.ignored - all.too_vague), "detection"));
    if (result.settings.distance || result.settings.inside) {
        if (const Hausdorff hausdorff = result.hausdorff(); hausdorff.overall) {
            text +=
                fmt::format("Average Hausdorff distance: {:.2f} px, over {}.\n", *hausdorff.overall,
                            counted(static_cast<std::size_t>(hausdorff.images), "image"));
        }
    }
    if (const auto& figures = result.ultralytics) {
        text += fmt::format(
            "As Ultralytics prints them: P {:.3f}, R {:.3f}, mAP50 {}, mAP50-95 {}.\n",
            figures->precision, figures->recall, figure_text(all.ap50), figure_text(all.ap));
    }
    return text;
}

std::string confusion_table(const Confusion& confusion) {
    const Confusion::Matrix counts = confusion.counts();
    std::vector<Row> rows{{"truth \\ predicted"}};
    rows[0].insert(rows[0].end(), confusion.labels.begin(), confusion.labels.end());
    for (Eigen::Index truth = 0; truth < counts.rows(); ++truth) {
        Row& row = rows.emplace_back(1, confusion.labels[static_cast<std::size_t>(truth)]);
        for (const auto count : counts.row(truth)) row.push_back(concat(count));
    }
    rows.back().back().clear();
    return text_table(rows);
}

std::string strata_table(const std::string& by, const Named<Breakdown>& strata,
                         const Columns& columns, bool with_classes, std::string_view noun) {
    std::vector<Row> rows{columns.header({by, concat(noun, 's')})};
    for (const auto& [name, stratum] : strata) {
        rows.push_back(columns.values({name, concat(stratum.overall.images)}, stratum.overall));
        for (const auto& [label, metrics] : stratum.classes) {
            if (with_classes && occurs(metrics))
                rows.push_back(columns.values({"  " + label, ""}, metrics));
        }
    }
    return text_table(rows);
}

std::string coco_table(const CocoFigures& figures, ShapeKind shape) {
    std::string text;
    const std::size_t half = figures.size() / 2;
    for (const std::size_t first : {std::size_t{0}, half}) {
        std::vector<Row> rows(2);
        for (std::size_t i = first; i < first + half; ++i) {
            rows[0].emplace_back(coco_figure_names(shape).at(i));
            rows[1].push_back(figure_text(figures.at(i)));
        }
        text += '\n' + text_table(rows, 0);
    }
    return text;
}

}  // namespace

std::string to_text(const Result& result) {
    std::string text = notes_line(result.data().notes);
    const Columns columns(result);
    text +=
        concat(settings_line(result), '\n', classes_table(result, columns), '\n', remarks(result));
    if (!result.class_scores.empty()) text += '\n' + class_scores_table(result.class_scores);
    const bool few_classes =
        result.classes.size() > 1 && result.classes.size() <= most_classes_shown;
    if (few_classes) text += '\n' + confusion_table(result.confusion);
    for (const auto& [by, strata] : result.strata)
        text += '\n' + strata_table(by, strata, columns, few_classes, result.data().image_noun());
    if (result.timeline) text += timeline_text(result);
    if (result.coco) text += coco_table(*result.coco, result.data().shape());
    return text;
}

}  // namespace detmetrics::report
