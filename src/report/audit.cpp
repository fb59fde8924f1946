#include "detmetrics/report/audit.hpp"

#include <fmt/format.h>

#include <span>
#include <utility>

#include "detmetrics/text/table.hpp"
#include "report/json.hpp"

namespace detmetrics::report {
namespace {

std::string findings_text(const std::vector<Finding>& findings) {
    if (findings.empty()) return "No faults found.\n";
    constexpr std::size_t shown = 3;
    std::string text;
    for (const Finding& finding : findings) {
        text += fmt::format("{}: {} {}\n", finding.kind, finding.count, printable(finding.meaning));
        for (const std::string& example :
             std::span(finding.examples).first(std::min(shown, finding.examples.size()))) {
            text += fmt::format("    {}\n", printable(example));
        }
    }
    return text;
}

std::string distribution_table(const Audit& audit) {
    std::vector<std::vector<std::string>> rows{{"class", "labels"}};
    rows[0].insert(rows[0].end(), audit.size_names.begin(), audit.size_names.end());
    rows[0].insert(rows[0].end(), aspect_names.begin(), aspect_names.end());
    rows[0].insert(rows[0].end(), {"least px", "median px", "most px"});
    if (audit.overall->anchored)
        rows[0].push_back(fmt::format("anchor at IoU {:g}", audit.anchor_iou));
    const auto percent = [](Figure share) {
        return share ? fmt::format("{:.2f}%", 100 * *share) : "-";
    };
    const auto add = [&](const std::string& name, const SizeDistribution& sizes) {
        auto& row = rows.emplace_back(std::vector{name, concat(sizes.truths)});
        for (const auto count : sizes.by_size) row.push_back(percent(ratio(count, sizes.truths)));
        for (const auto count : sizes.by_aspect) row.push_back(percent(ratio(count, sizes.truths)));
        for (const std::size_t i : {0U, 2U, 4U})
            row.push_back(figure_text(sizes.side ? Figure(sizes.side->at(i)) : Figure(), 1));
        if (audit.overall->anchored) row.push_back(percent(sizes.anchored));
    };
    for (const auto& [name, sizes] : audit.classes) add(name, sizes);
    if (audit.classes.size() != 1) add("(all)", *audit.overall);
    return text_table(rows);
}

Json distribution_json(const SizeDistribution& sizes, const std::vector<std::string>& size_names) {
    Json json{{"truths", sizes.truths}};
    for (std::size_t i = 0; i < size_names.size(); ++i)
        json["by_size"][size_names[i]] = sizes.by_size[i];
    for (std::size_t i = 0; i < aspect_names.size(); ++i)
        json["by_aspect"][concat(aspect_names.at(i))] = sizes.by_aspect.at(i);
    json["side"] = sizes.side ? Json(*sizes.side) : Json();
    json["aspect"] = sizes.aspect ? Json(*sizes.aspect) : Json();
    json["anchored"] = json_of(sizes.anchored);
    return json;
}

}  // namespace

Audit check_files(const std::filesystem::path& truth, const std::filesystem::path& detections,
                  const std::filesystem::path& other_split, const Options& options,
                  const io::InputOptions& inputs, const CheckOptions& wanted) {
    rules_of(options);
    const unsigned threads = options.threads;
    io::Annotations labels = io::read_truth(truth, inputs, threads);
    Dataset data = io::join(
        std::move(labels),
        detections.empty() ? io::Annotations() : io::read_detections(detections, inputs, threads),
        options, inputs);
    std::optional<Dataset> other;
    if (!other_split.empty()) {
        io::InputOptions without_pictures = inputs;
        without_pictures.images.clear();
        other = io::join(io::read_truth(other_split, without_pictures, threads), {},
                         {.threads = threads});
    }

    return check(std::move(data), other ? &*other : nullptr, options, wanted);
}

std::string audit_text(const Audit& audit) {
    return concat(notes_line(audit.notes), '\n', findings_text(audit.findings),
                  audit.overall ? '\n' + distribution_table(audit) : "");
}

std::string audit_json(const Audit& audit) {
    Json json{{"format", "detmetrics.audit"},
              {"version", 1},
              {"notes", audit.notes},
              {"warnings", audit.warnings},
              {"images", audit.images},
              {"empty_images", audit.empty_images},
              {"findings", Json::object()},
              {"anchor_iou", audit.anchor_iou},
              {"overall", nullptr}};
    for (const Finding& finding : audit.findings) {
        json["findings"][finding.kind] = {
            {"count", finding.count}, {"meaning", finding.meaning}, {"examples", finding.examples}};
    }
    if (audit.overall) json["overall"] = distribution_json(*audit.overall, audit.size_names);
    Json::object_t classes;
    for (const auto& [name, sizes] : audit.classes)
        classes.emplace_back(name, distribution_json(sizes, audit.size_names));
    json["classes"] = std::move(classes);
    return dump(json);
}

}  // namespace detmetrics::report
