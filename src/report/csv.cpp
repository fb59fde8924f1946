#include "report/csv.hpp"

#include <utility>

#include "detmetrics/report/report.hpp"

namespace detmetrics::report {
namespace {

void write_breakdown(CsvWriter& csv, std::string_view by, std::string_view stratum,
                     const Breakdown& breakdown) {
    const auto write_row = [&](std::string_view name, const Metrics& metrics) {
        csv.cells(by, stratum, name);
        for_each_metric([&](const char* /*name*/, auto member) { csv.cells(metrics.*member); });
        csv.end_row();
    };
    write_row("", breakdown.overall);
    for (const auto& [name, metrics] : breakdown.classes) write_row(name, metrics);
}

void write_object(CsvWriter& csv, const Dataset& data, const Objects& objects, Index row) {
    if (row == none) {
        csv.cells("", "", "", "", "");
        return;
    }
    const Box& box = objects.box[row];
    csv.cells(data.classes[objects.label[row]], box.x, box.y, box.width, box.height);
}

}  // namespace

std::string to_csv(const Result& result) {
    CsvWriter csv;
    csv.cells("by", "stratum", "class");
    for_each_metric([&](const char* name, auto /*member*/) { csv.cells(name); });
    csv.end_row();
    write_breakdown(csv, "", "", result);
    for (const auto& [by, strata] : result.strata) {
        for (const auto& [stratum, breakdown] : strata)
            write_breakdown(csv, by, stratum, breakdown);
    }
    return std::move(csv).text();
}

std::string matches_csv(const Result& result) {
    const Dataset& data = result.data();
    CsvWriter csv;
    csv.cells("image", "outcome");
    for (const std::string_view side : {"truth_", "detection_"}) {
        for (const std::string_view column : {"class", "x", "y", "width", "height"})
            csv.cells(concat(side, column));
    }
    csv.cells("score", "iou", "distance").end_row();
    for (const MatchRow& row : result.matches()) {
        csv.cells(data.images.name(row.image), event_names.at(static_cast<std::size_t>(row.event)));
        write_object(csv, data, data.truths, row.truth);
        write_object(csv, data, data.detections, row.detection);
        const bool scored = row.detection != none && data.detections.scored();
        csv.cells(scored ? Figure(data.detections.score[row.detection]) : Figure(), row.iou,
                  row.distance)
            .end_row();
    }
    return std::move(csv).text();
}

std::string curves_csv(const Result& result, double beta) {
    CsvWriter csv;
    csv.cells("class", "score", "tp", "fp", "precision", "recall", "f_beta").end_row();
    const auto write_curve = [&](std::string_view name, const Curve& curve) {
        for (Eigen::Index i = 0; i < curve.score.size(); ++i) {
            csv.cells(name, curve.score[i], curve.tp[i], curve.fp[i], curve.precision[i],
                      curve.recall[i], curve.f_beta[i])
                .end_row();
        }
    };
    write_curve("", result.curve({}, beta));
    for (const auto& entry : result.classes)
        write_curve(entry.first, result.curve(entry.first, beta));
    return std::move(csv).text();
}

}  // namespace detmetrics::report
