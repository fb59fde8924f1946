// Images join by id or by name, and in one way for the whole file.
#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "io/join/image_finder.hpp"
#include "io/join/join.hpp"

namespace detmetrics::io {
namespace {

using Fit = ImageFinder::Fit;

/// One way of joining, and the images with detections that it could not place.
struct Attempt {
    ImageJoin join;
    std::vector<Index> strays;
    Index placed = 0;
    bool ambiguous = false;
};

template <class Find>
Attempt attempt(const std::vector<bool>& needed, const Find& find) {
    Attempt result;
    for (Index image = 0; image < needed.size(); ++image) {
        const Index found = find(image);
        result.join.images.push_back(found);
        if (found != none) ++result.placed;
        if (found == none && needed[image]) result.strays.push_back(image);
    }
    return result;
}

Attempt by_id(const Images& truth, const Images& detected, const std::vector<bool>& needed) {
    Attempt result =
        attempt(needed, [&](Index image) { return truth.ids.find(detected.ids[image]); });
    result.join.by = "id";
    return result;
}

Attempt by_name(const Images& truth, const Images& detected, const std::vector<bool>& needed) {
    ImageFinder finder(truth, &detected);
    Fit loosest = Fit::path;
    bool ambiguous = false;
    Attempt result = attempt(needed, [&](Index image) {
        const auto found = finder.find(detected.name(image));
        if (found.image != none) loosest = std::max(loosest, found.fit);
        ambiguous = ambiguous || (found.fit == Fit::ambiguous && needed[image]);
        return found.image;
    });
    result.join.by =
        std::array{"path", "file name", "file stem"}.at(static_cast<std::size_t>(loosest));
    result.ambiguous = ambiguous;
    return result;
}

Error stray_images(const Annotations& truth, const Annotations& detections, const Attempt& best) {
    std::vector<std::string_view> strays;
    strays.reserve(best.strays.size());
    for (const Index image : best.strays) strays.emplace_back(detections.images.name(image));
    std::vector<std::string> known;
    for (Index image = 0; image < std::min(truth.images.size(), Index{3}); ++image) {
        const std::string& file = truth.images.file[image];
        known.push_back(
            concat(truth.images.ids[image], file.empty() ? "" : concat(" (", file, ")")));
    }
    std::string_view advice = "Are both files of the same split?";
    if (best.ambiguous) {
        advice =
            "Several of the truth's images have such a name, so the detections must give the "
            "folder too";
    } else if (truth.objects.domain != Domain::picture && best.placed > 0) {
        advice =
            "If those are silent, list every recording with its duration and pass that as --uem";
    } else if (detections.images.own_ids && !truth.images.own_ids && best.placed == 0) {
        advice =
            "The detections number their images, but this truth only names them. Give the COCO "
            "file that has those ids as the truth, or put file names in 'image_id'";
    } else if (!truth.images.complete && best.placed > 0) {
        advice =
            "If those are empty frames, pass --images with the folder of pictures, or list them in "
            "the truth";
    }
    const auto& on = detections.objects.image;
    const auto record = std::ranges::find(on, best.strays.front());
    return Error(detections.source,
                 record == on.end() ? "" : concat(", detection ", record - on.begin() + 1), ": ",
                 counted(strays.size(), "image"), " cannot be found in ", truth.source, ": ",
                 examples(strays), ".\nThe truth has ", counted(truth.images.size(), "image"),
                 ", such as ", examples(known), ".\n", advice);
}

/// Two folders' pictures must not land on one image because they share a file name.
void require_distinct(const Annotations& truth, const Annotations& detections,
                      const ImageJoin& join) {
    std::vector<Index> taken_by(truth.images.size(), none);
    const auto key = [&](Index image) {
        return std::string(without_extension(portable_path(detections.images.name(image))));
    };
    for (Index image = 0; image < join.images.size(); ++image) {
        if (join.images[image] == none) continue;
        const Index other = std::exchange(taken_by[join.images[image]], image);
        if (other == none || key(other) == key(image)) continue;
        throw Error(detections.source, ": both ", detections.images.name(other), " and ",
                    detections.images.name(image), " would be the truth's ",
                    truth.images.name(join.images[image]),
                    ". Use the same relative paths on both sides");
    }
}

}  // namespace

ImageJoin join_images(const Annotations& truth, Annotations& detections) {
    const Images& detected = detections.images;
    std::vector<bool> needed(detected.size());
    for (const Index image : detections.objects.image) needed[image] = true;

    // A bare id means the truth's id. But two files that each list their pictures may well have
    // numbered them differently, so then names come first.
    const bool truth_has_names = !truth.images.own_ids || !truth.images.file.unused();
    const bool names_first =
        truth_has_names && (!detections.images.own_ids || !detected.file.unused());
    Attempt first = (names_first ? by_name : by_id)(truth.images, detected, needed);
    const bool failed = !first.strays.empty() || first.placed == 0;
    const bool names_decide = names_first && first.placed > 0;
    if (failed && !names_decide && detected.size() > 0) {
        Attempt second = (names_first ? by_id : by_name)(truth.images, detected, needed);
        if (second.placed > first.placed || second.ambiguous) first = std::move(second);
    }
    if (!first.strays.empty()) throw stray_images(truth, detections, first);
    if (first.join.by == "id" && names_first && detections.images.own_ids && first.placed > 0) {
        detections.warnings.push_back(
            concat("images were joined by id, but their file names differ, such as ",
                   detected.name(0), " and ", truth.images.name(0)));
    }
    require_distinct(truth, detections, first.join);
    return std::move(first.join);
}

}  // namespace detmetrics::io
