// An audit of a set of labels: what is wrong with them, and what they are like.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/audit/anchors.hpp"
#include "detmetrics/audit/findings.hpp"
#include "detmetrics/audit/leaks.hpp"
#include "detmetrics/evaluate.hpp"

namespace detmetrics {

struct CheckOptions {
    Anchors anchors{};       ///< They fit at the IoU of the Options.
    std::int64_t rare = 10;  ///< A class with fewer labels is rare.
    std::string group_by{};  ///< A condition, or "folder", that two splits should not share.
};

struct Audit {
    std::int64_t images = 0;
    std::int64_t empty_images = 0;
    std::vector<Finding> findings{};  ///< Only those that occur.
    std::vector<std::string> size_names{};
    /// Known for boxes in pixels. Crowd and ignore regions are left out.
    std::optional<SizeDistribution> overall{};
    Named<SizeDistribution> classes{};
    double anchor_iou = 0.5;
    std::vector<std::string> notes{};
    std::vector<std::string> warnings{};
};

namespace detail {

inline void add_distributions(Audit& audit, const Dataset& data, const Options& options,
                              const Anchors& anchors) {
    const Objects& truths = data.truths;
    const Axis sizes = size_axis(data, options.protocol, options.size_edges);
    audit.size_names = sizes.levels;
    const auto label_if_counted = [&](Index row) {
        return options.protocol.treatment(truths.role[row]) == Treatment::counted
                   ? truths.label[row]
                   : none;
    };
    const Groups<> rows = group_by(truths.size(), data.classes.size(), label_if_counted,
                                   [](Index row) { return row; });
    audit.overall = size_distribution(data, rows.items, sizes, anchors, audit.anchor_iou);
    for (Index label = 0; label < rows.size(); ++label) {
        if (rows[label].empty()) continue;
        audit.classes.emplace_back(
            data.classes[label],
            size_distribution(data, rows[label], sizes, anchors, audit.anchor_iou));
    }
}

}  // namespace detail

/// Audits the truths of `data`, and its detections if it has any. `other_split` may be null. The
/// classes have their final names, as io::join gives them.
inline Audit check(Dataset data, const Dataset* other_split, const Options& options = {},
                   const CheckOptions& wanted = {}) {
    wanted.anchors.validate();
    if (!wanted.group_by.empty() && other_split == nullptr)
        throw Error("--group-by needs another split to compare with: pass --split");
    Audit audit{.anchor_iou = options.iou.value_or(0.5)};
    const auto add = [&](const std::vector<Finding>& findings) {
        std::ranges::copy_if(findings, std::back_inserter(audit.findings),
                             [](const Finding& one) { return one.count > 0; });
    };
    add(detail::image_findings(data.images));
    if (other_split != nullptr) add(detail::leak_findings(data, *other_split, wanted.group_by));
    const bool boxes = !data.truths.points && !data.detections.points && !data.is_sound();
    if (boxes && data.detections.size() > 0)
        audit.warnings = detail::evaluate_joined(data, options).warnings;
    detail::select(data, options);
    if (options.class_agnostic) detail::pool_classes(data);
    add(detail::object_findings(data, data.truths));
    add(detail::class_findings(data, wanted.rare));
    add(detail::object_findings(data, data.detections));

    std::vector<bool> occupied(data.images.size());
    for (const Index image : data.truths.image) occupied[image] = true;
    audit.images = data.images.size();
    audit.empty_images = std::ranges::count(occupied, false);
    audit.notes = data.notes;
    if (audit.warnings.empty()) audit.warnings = data.warnings;
    if (data.in_pixels && !data.truths.points && !data.is_sound()) {
        detail::add_distributions(audit, data, options, wanted.anchors);
    } else if (!wanted.anchors.scales.empty()) {
        throw Error(
            "anchors need boxes in pixels. For normalised labels, pass --images with the folder of "
            "pictures");
    } else if (!data.in_pixels && !data.is_sound()) {
        audit.warnings.emplace_back("sizes need --images, because the labels are normalised");
    }
    return audit;
}

}  // namespace detmetrics
