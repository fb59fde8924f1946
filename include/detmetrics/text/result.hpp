// A result for the terminal: what was read, the settings, then a table for each question.
#pragma once

#include <algorithm>
#include <cmath>
#include <ostream>
#include <string>
#include <vector>

#include "detmetrics/geometry/shape.hpp"
#include "detmetrics/result.hpp"
#include "detmetrics/text/table.hpp"
#include "detmetrics/text/timeline.hpp"

namespace detmetrics::detail {

using TextRow = std::vector<std::string>;

/// With more classes than this, the confusion matrix and the classes of each stratum do not fit.
inline constexpr std::size_t most_classes_shown = 8;

inline std::string settings_line(const Result& result) {
    const Rules& rules = result.evaluation->matcher().rules();
    std::string criterion = "point inside box";
    if (rules.measure == Measure::iou)
        criterion = concat(measure_of(result.data()), " >= ", brief(rules.thresholds[0]));
    if (rules.measure == Measure::distance)
        criterion = concat("distance <= ", brief(rules.thresholds[0]), " px");
    if (result.data().is_sound())
        criterion = concat(name_in(result.data().shape()), ' ', criterion);
    std::string detections = result.score ? concat("score >= ", *result.score) : "every detection";
    if (!result.class_scores.empty()) {
        detections = concat(counted(result.class_scores.size(), "class"),
                            " from a score of its own, and otherwise ", detections);
    }
    const auto& rule = result.settings.score;
    const auto& sure = result.settings.confidence;
    if (result.score && (!rule || rule->goal != ScoreRule::Goal::fixed))
        detections += concat(" (chosen on these data for: ", rule ? rule->text() : "best",
                             sure ? " with confidence " + brief(*sure) : "", ")");
    const std::string matching = rules.measure == Measure::identity
                                     ? printable(concat("presence by ", result.settings.presence))
                                     : concat(name_in(rules.matching), " matching at ", criterion);
    return concat("Protocol ", rules.protocol.name, ", ", matching, ", counting ", detections,
                  ".\n");
}

/// The columns that mean something for this result.
class FigureColumns {
public:
    explicit FigureColumns(const Result& result) {
        const Rules& rules = result.evaluation->matcher().rules();
        const bool by_iou = rules.measure == Measure::iou;
        negatives_ = result.overall.tn.has_value();
        if (negatives_) figures_.emplace_back("specificity", &Metrics::specificity);
        if (result.data().detections.scored()) {
            figures_.emplace_back(concat("AP@", brief(rules.thresholds[0]), by_iou ? "" : "px"),
                                  &Metrics::ap_at_threshold);
            if (!by_iou && rules.measure != Measure::distance) figures_.back().first = "AP";
            if (negatives_) figures_.emplace_back("ROC-AUC", &Metrics::roc_auc);
            if (by_iou && rules.protocol.averages_thresholds)
                figures_.emplace_back("AP@.5:.95", &Metrics::ap);
        }
        if (result.data().in_pixels) figures_.emplace_back("RMSE px", &Metrics::location_rmse);
    }

    [[nodiscard]] TextRow header(TextRow row) const {
        row.insert(row.end(), {"truths", "tp", "fp", "fn"});
        if (negatives_) row.emplace_back("tn");
        for (const auto& column : figures_) row.push_back(column.first);
        return row;
    }

    [[nodiscard]] TextRow values(TextRow row, const Metrics& metrics) const {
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

inline bool occurs(const Metrics& metrics) { return metrics.truths + metrics.detections > 0; }

inline std::string classes_table(const Result& result, const FigureColumns& columns) {
    std::vector<TextRow> rows{columns.header({"class"})};
    for (const auto& [name, metrics] : result.classes) {
        if (occurs(metrics)) rows.push_back(columns.values({name}, metrics));
    }
    if (rows.size() != 2) rows.push_back(columns.values({"(all)"}, result.overall));
    return text_table(rows);
}

/// What a camera-trapper asks of one class, and what qualifies the mean over many.
inline std::string presence_remarks(const Result& result) {
    const Metrics& all = result.overall;
    const Dataset& data = result.data();
    const auto share = [](std::int64_t part, std::int64_t whole) {
        return concat(
            part, " of ", whole,
            whole > 0 ? concat(" (", figure_text(100 * *ratio(part, whole), 1), "%)") : "");
    };
    std::string text;
    if (result.classes.size() == 1 && all.tn) {
        text += concat("Blank ", data.unit, "s removed: ", share(*all.tn, all.empty_images),
                       ". Occupied ", data.unit, "s lost: ", share(all.fn, all.truths), ".\n");
    }
    std::vector<std::string> absent;
    for (const auto& [name, metrics] : result.classes) {
        if (metrics.truths == 0) absent.push_back(printable(name));
    }
    if (all.ap && result.classes.size() > 1) {
        text += concat(
            "cmAP, the mean AP of ", counted(result.classes.size() - absent.size(), "class"), ": ",
            figure_text(all.ap), ".",
            absent.empty() ? "" : concat(" Left out, having no truths: ", examples(absent), '.'),
            "\n");
    }
    if (!data.detections.score.empty()) {
        text += concat(
            "The lowest score is ", brief(std::ranges::min(data.detections.score)), ". Each ",
            data.unit,
            " with no detection ranks under that, so a higher floor changes AP and ROC-AUC.\n");
    }
    return text;
}

inline std::string class_scores_table(const ClassScores& scores) {
    std::vector<TextRow> rows{{"class", "counts from"}};
    for (const auto& [name, score] : scores)
        rows.push_back({name, std::isinf(score) ? "no score meets the goal" : concat(score)});
    return text_table(rows);
}

inline std::string remarks(const Result& result) {
    const Metrics& all = result.overall;
    std::string text;
    if (all.best_score)
        text +=
            concat("Best F1: ", figure_text(all.best_f1), " at score >= ", *all.best_score, ".\n");
    const bool presence = !result.data().unit.empty();
    if (presence) text += presence_remarks(result);
    if (all.count_bias && !presence) {
        text += concat("Count per ", result.data().image_noun(), ": bias ",
                       signed_text(*all.count_bias, 2), ", mean absolute error ",
                       figure_text(all.count_mae, 2), ".\n");
    }
    if (all.empty_images > 0 && !presence)
        text += concat("Empty ", result.timeline ? "recordings" : "frames",
                       " left empty: ", all.empty_images_clean, " of ", all.empty_images, ".\n");
    if (all.found > all.tp)
        text += concat("Found under any class: ", all.found, " of ", all.truths, ".\n");
    if (all.too_vague > 0)
        text += concat("Too vague, but right at a higher rank: ",
                       counted(static_cast<std::size_t>(all.too_vague), "detection"), ".\n");
    if (all.ignored > all.too_vague)
        text += concat("Ignored, on crowds or other truths that do not count: ",
                       counted(static_cast<std::size_t>(all.ignored - all.too_vague), "detection"),
                       ".\n");
    if (result.settings.distance || result.settings.inside) {
        if (const Hausdorff hausdorff = result.hausdorff(); hausdorff.overall) {
            text += concat("Average Hausdorff distance: ", figure_text(hausdorff.overall, 2),
                           " px, over ",
                           counted(static_cast<std::size_t>(hausdorff.images), "image"), ".\n");
        }
    }
    if (const auto& figures = result.ultralytics) {
        text += concat("As Ultralytics 8.4 prints them: P ", figure_text(figures->precision, 3),
                       ", R ", figure_text(figures->recall, 3), ", mAP50 ", figure_text(all.ap50),
                       ", mAP50-95 ", figure_text(all.ap), ".\n");
    }
    return text;
}

inline std::string confusion_table(const Confusion& confusion) {
    const Confusion::Matrix counts = confusion.counts();
    std::vector<TextRow> rows{{"truth \\ predicted"}};
    rows[0].insert(rows[0].end(), confusion.labels.begin(), confusion.labels.end());
    for (Eigen::Index truth = 0; truth < counts.rows(); ++truth) {
        TextRow& row = rows.emplace_back(1, confusion.labels[static_cast<std::size_t>(truth)]);
        for (const auto count : counts.row(truth)) row.push_back(concat(count));
    }
    rows.back().back().clear();
    return text_table(rows);
}

inline std::string strata_table(const std::string& by, const Named<Breakdown>& strata,
                                const FigureColumns& columns, bool with_classes,
                                std::string_view noun) {
    std::vector<TextRow> rows{columns.header({by, concat(noun, 's')})};
    for (const auto& [name, stratum] : strata) {
        rows.push_back(columns.values({name, concat(stratum.overall.images)}, stratum.overall));
        for (const auto& [label, metrics] : stratum.classes) {
            if (with_classes && occurs(metrics))
                rows.push_back(columns.values({"  " + label, ""}, metrics));
        }
    }
    return text_table(rows);
}

inline std::string coco_table(const CocoFigures& figures, ShapeKind shape) {
    std::string text;
    const std::size_t half = figures.size() / 2;
    for (const std::size_t first : {std::size_t{0}, half}) {
        std::vector<TextRow> rows(2);
        for (std::size_t i = first; i < first + half; ++i) {
            rows[0].emplace_back(coco_figure_names(shape).at(i));
            rows[1].push_back(figure_text(figures.at(i)));
        }
        text += '\n' + text_table(rows, 0);
    }
    return text;
}

/// Long tables end with the few figures that matter.
inline std::string closing_line(const Result& result, const FigureColumns& columns) {
    const TextRow names = columns.header({});
    const TextRow values = columns.values({}, result.overall);
    TextRow figures;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (values[i].find('.') != not_found) figures.push_back(concat(names[i], ' ', values[i]));
    }
    return concat("All ", counted(result.classes.size(), "class"), ": ", examples(figures, 9),
                  ".\n");
}

inline std::string result_text(const Result& result) {
    std::string text = notes_line(result.data().notes);
    const FigureColumns columns(result);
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
    if (result.classes.size() > most_classes_shown) text += '\n' + closing_line(result, columns);
    return text;
}

}  // namespace detmetrics::detail

namespace detmetrics {

inline std::ostream& operator<<(std::ostream& out, const Result& result) {
    return out << detail::result_text(result);
}

}  // namespace detmetrics
