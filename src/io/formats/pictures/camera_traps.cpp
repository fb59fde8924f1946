#include "io/formats/pictures/camera_traps.hpp"
#include "io/formats/presence/presence.hpp"
#include "io/parse/names.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace detmetrics::io {
namespace {

bool means_empty(const Annotations& side, Index label) {
    return is_among(lowercase(side.classes.name_of(label)), {"empty", "blank"});
}

void drop_empty_class(Annotations& side) {
    side.objects.keep_if([&](Index row) { return !means_empty(side, side.objects.label[row]); });
    std::vector<bool> used(side.classes.size());
    for (const Index label : side.objects.label) used[label] = true;
    ClassList classes{{}, side.classes.numbered};
    std::vector<Index> moved_to(side.classes.size(), none);
    for (Index label = 0; label < moved_to.size(); ++label) {
        if (means_empty(side, label) ||
            (!used[label] && means_unknown(side.classes.name_of(label))))
            continue;
        moved_to[label] = classes.intern(side.classes[label]);
        classes.meanings.set(moved_to[label], side.classes.meanings[label]);
    }
    for (Index& label : side.objects.label) label = moved_to[label];
    side.classes = std::move(classes);
}

}  // namespace

bool looks_like_camera_traps(const Annotations& side, const std::vector<BoxlessLabel>& labels) {
    const Factors& conditions = side.images.conditions;
    const bool placed = conditions.contains("location") || conditions.contains("seq_id");
    const auto empty = [&](Index label) { return means_empty(side, label); };
    if (side.objects.size() == 0 && !labels.empty() && side.images.complete) return true;
    if (!placed) return std::ranges::any_of(labels, empty, &BoxlessLabel::label);
    return !labels.empty() || conditions.contains("seq_id") ||
           std::ranges::any_of(every_row(side.classes.size()), empty);
}

void apply_camera_trap_rules(Annotations& side, const std::vector<BoxlessLabel>& labels) {
    Images& images = side.images;
    std::vector<bool> labelled(images.size());
    bool marks_empty = false;
    const auto note = [&](Index image, Index label) {
        labelled[image] = true;
        marks_empty = marks_empty || means_empty(side, label);
    };
    std::set<std::pair<Index, Index>> unboxed;
    for (const BoxlessLabel& label : labels) {
        note(label.image, label.label);
        if (!means_empty(side, label.label)) unboxed.emplace(label.image, label.label);
    }
    for (Index row = 0; row < side.objects.size(); ++row) {
        note(side.objects.image[row], side.objects.label[row]);
        unboxed.erase({side.objects.image[row], side.objects.label[row]});
    }
    for (Index image = 0; marks_empty && image < images.size(); ++image) {
        if (!labelled[image]) images.state.set(image, ImageState::unlabelled);
    }
    for (const auto& [image, label] : unboxed) {
        if (means_unknown(side.classes.name_of(label))) {
            images.state.set(image, ImageState::unlabelled);
        } else {
            side.objects.add_present(image, label);
        }
    }
    drop_empty_class(side);
    if (const auto sequence = images.conditions.find("seq_id");
        sequence != images.conditions.end()) {
        images.conditions.try_emplace("sequence", sequence->second);
    }
    side.format = "coco-camera-traps";
}

}  // namespace detmetrics::io
