// A result for the terminal: what was read, the settings, then a table for each question.
#include <fmt/format.h>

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
    if (const auto& rule = result.settings.score;
        result.score && rule && rule->goal != ScoreRule::Goal::fixed) {
        detections += fmt::format(" (chosen on these data for: {})", rule->text());
    }
    return fmt::format("Protocol {}, {} matching at {}, counting {}.\n", rules.protocol.name,
                       name_in(rules.matching), criterion, detections);
}

/// The columns that mean something for this result.
class Columns {
public:
    explicit Columns(const Result& result) {
        const Rules& rules = result.evaluation->matcher().rules();
        const bool by_iou = rules.measure == Measure::iou;
        if (result.data().detections.scored()) {
            figures_.emplace_back(fmt::format("AP@{:g}{}", rules.thresholds[0], by_iou ? "" : "px"),
                                  &Metrics::ap_at_threshold);
            if (rules.measure == Measure::inside) figures_.back().first = "AP";
            if (by_iou && rules.protocol.averages_thresholds)
                figures_.emplace_back("AP@.5:.95", &Metrics::ap);
        }
        if (result.data().in_pixels) figures_.emplace_back("RMSE px", &Metrics::location_rmse);
    }

    [[nodiscard]] Row header(Row row) const {
        row.insert(row.end(), {"truths", "tp", "fp", "fn"});
        for (const auto& column : figures_) row.push_back(column.first);
        return row;
    }

    [[nodiscard]] Row values(Row row, const Metrics& metrics) const {
        for (const auto count : {metrics.truths, metrics.tp, metrics.fp, metrics.fn})
            row.push_back(concat(count));
        for (const auto& [name, member] : figures_)
            row.push_back(figure_text(metrics.*member, member == &Metrics::location_rmse ? 2 : 3));
        return row;
    }

private:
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

std::string remarks(const Result& result) {
    const Metrics& all = result.overall;
    std::string text;
    if (all.best_score)
        text +=
            fmt::format("Best F1: {} at score >= {}.\n", figure_text(all.best_f1), *all.best_score);
    if (all.count_bias) {
        text +=
            fmt::format("Count per {}: bias {:+.2f}, mean absolute error {}.\n",
                        result.data().image_noun(), *all.count_bias, figure_text(all.count_mae, 2));
    }
    if (all.empty_images > 0)
        text += fmt::format("Empty {} left empty: {} of {}.\n",
                            result.timeline ? "recordings" : "frames", all.empty_images_clean,
                            all.empty_images);
    if (all.found > all.tp)
        text += fmt::format("Found under any class: {} of {}.\n", all.found, all.truths);
    if (all.ignored > 0)
        text += fmt::format("Ignored, on crowds or other truths that do not count: {}.\n",
                            counted(static_cast<std::size_t>(all.ignored), "detection"));
    if (result.evaluation->matcher().rules().measure != Measure::iou) {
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
