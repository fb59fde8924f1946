// Looks for faults in labels, before anyone trusts a score that rests on them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/box.hpp"
#include "detmetrics/match/box_tree.hpp"

namespace detmetrics {

/// One kind of fault, and the first places where it is.
struct Finding {
    static constexpr std::size_t most_examples = 100;

    std::string kind{};     ///< For programs: "duplicate".
    std::string meaning{};  ///< For people.
    std::int64_t count = 0;
    std::vector<std::string> examples{};

    template <class... Parts>
    void add(const Parts&... example) {
        if (++count <= std::int64_t{most_examples}) examples.push_back(detail::concat(example...));
    }
};

namespace detail {

/// Two boxes that overlap this much are one animal, drawn twice.
inline constexpr double duplicate_iou = 0.9;

inline std::string placed(const Dataset& data, const Objects& objects, Index row) {
    const auto short_form = [](double value) { return std::round(value * 1e4) / 1e4; };
    const Box& box = objects.box[row];
    return concat(data.images.name(objects.image[row]), ": ", data.classes[objects.label[row]],
                  " at ", short_form(box.x), ", ", short_form(box.y),
                  objects.points
                      ? ""
                      : concat(", size ", short_form(box.width), 'x', short_form(box.height)));
}

inline void find_repeats(const Dataset& data, const Objects& objects, Finding& duplicate,
                         Finding& conflict) {
    const Groups<> by_image = group_rows(objects.image, data.images.size());
    BoxTree tree;
    for (Index image = 0; image < by_image.size(); ++image) {
        const std::span<const Index> rows = by_image[image];
        tree.build(size_of(rows), [&](Index i) { return Extent::of(objects.box[rows[i]]); });
        std::vector<bool> reported(rows.size());
        for (Index first = 0; first < rows.size(); ++first) {
            if (reported[first]) continue;
            const Box& box = objects.box[rows[first]];
            tree.search(Extent::of(box), [&](Index i) {
                const Box& other = objects.box[rows[i]];
                if (i <= first || reported[i] ||
                    (box != other && similarity(box, other) < duplicate_iou))
                    return;
                reported[i] = true;
                const bool same_class = objects.label[rows[i]] == objects.label[rows[first]];
                (same_class ? duplicate : conflict).add(placed(data, objects, rows[i]));
            });
        }
    }
}

/// Repeated, degenerate and out-of-frame objects of one side.
inline std::vector<Finding> object_findings(const Dataset& data, const Objects& objects) {
    const bool truths = &objects == &data.truths;
    const auto finding = [&](std::string_view kind, std::string_view meaning) {
        return Finding{concat(truths ? "" : "detection_", kind),
                       concat(truths ? "labels " : "detections ", meaning)};
    };
    Finding duplicate =
        finding("duplicate", concat("that repeat another (IoU ", duplicate_iou, " or more)"));
    Finding conflict = finding("class_conflict", "that repeat one of another class");
    Finding degenerate = finding("degenerate", "under a pixel wide or high");
    Finding outside = finding("out_of_frame", "that pass the image's edge by over a pixel");
    detail::find_repeats(data, objects, duplicate, conflict);
    const double pixel = data.in_pixels ? 1 : 1e-4;
    for (Index row = 0; row < objects.size(); ++row) {
        const Box& box = objects.box[row];
        if (!objects.points && std::min(box.width, box.height) < pixel)
            degenerate.add(detail::placed(data, objects, row));
        const ImageSize size =
            data.in_pixels ? data.images.pixels[objects.image[row]] : ImageSize{1, 1};
        const bool beyond =
            size.known() && std::max(box.right() - size.width, box.bottom() - size.height) > pixel;
        if (beyond || std::min(box.x, box.y) < -pixel)
            outside.add(detail::placed(data, objects, row));
    }
    return {duplicate, conflict, degenerate, outside};
}

/// Names that differ only by case or spacing, and classes with under `least` truths.
inline std::vector<Finding> class_findings(const Dataset& data, std::int64_t least) {
    Finding alike{"similar_names", "class names that differ from another only by case or spacing"};
    Finding rare{"rare_class", concat("classes with under ", least, " labels, too few to score")};
    std::vector<std::int64_t> truths(data.classes.size());
    for (const Index label : data.truths.label) ++truths[label];
    std::map<std::string, Index> spellings;
    for (Index label = 0; label < truths.size(); ++label) {
        std::string key = lowercase(data.classes[label]);
        std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-'; });
        const Index first = spellings.try_emplace(key, label).first->second;
        if (first != label) alike.add(data.classes[label], " and ", data.classes[first]);
        if (truths[label] > 0 && truths[label] < least)
            rare.add(data.classes[label], ": ", truths[label]);
    }
    return {alike, rare};
}

/// The images that are left out of scoring, or that no model saw.
inline std::vector<Finding> image_findings(const Images& images) {
    std::map<ImageState, Finding> findings{
        {ImageState::unlabelled,
         {"unlabelled", "images that nobody labelled, left out of scoring"}},
        {ImageState::unboxed, {"unboxed", "images with an animal but no box, left out of scoring"}},
        {ImageState::failed, {"failed", "images on which inference failed"}}};
    Finding assumed{"no_labels",
                    "pictures with no label file or row, taken as empty. Were they looked at?"};
    for (Index image = 0; image < images.size(); ++image) {
        if (images.state[image] != ImageState::complete)
            findings[images.state[image]].add(images.name(image));
        if (images.assumed_empty[image] != 0) assumed.add(images.name(image));
    }
    std::vector<Finding> all{assumed};
    for (const auto& entry : findings) all.push_back(entry.second);
    return all;
}

}  // namespace detail

}  // namespace detmetrics
