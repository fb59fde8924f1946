// Whether a run can be scored against the truth, asked before the run.
#include <algorithm>

#include "detmetrics/io/annotations.hpp"
#include "detmetrics/runtime/run.hpp"
#include "io/join/image_finder.hpp"

namespace detmetrics::runtime {
namespace {

void check_pictures(const io::Annotations& truth, const Files& files, bool filtered) {
    const Images& images = truth.images;
    if (truth.images.own_ids && images.file.unused()) {
        throw Error(truth.source,
                    ": its images have no file names, so they cannot be told among the pictures");
    }
    io::ImageFinder finder(images);
    std::vector<bool> pictured(images.size());
    std::vector<std::string_view> strays;
    for (const std::string& name : files.names) {
        const Index image = finder.find(name).image;
        if (image != none) pictured[image] = true;
        if (image == none && truth.images.complete) strays.emplace_back(name);
    }
    if (!strays.empty()) {
        throw Error(truth.source, " lacks ", counted(strays.size(), "picture"), " of ",
                    files.folder.string(), ": ", examples(strays),
                    ".\nIf they are empty frames, list them in the truth. If not, leave them out");
    }
    std::vector<std::string_view> absent;
    for (Index image = 0; image < images.size() && !filtered; ++image) {
        if (!pictured[image] && images.state[image] == ImageState::complete)
            absent.emplace_back(images.name(image));
    }
    if (!absent.empty()) {
        throw Error(truth.source, " has ", counted(absent.size(), "image"), " with no picture in ",
                    files.folder.string(), ": ", examples(absent),
                    ".\nTheir animals would count as missed. Add the pictures, or use the truth of "
                    "these alone");
    }
}

/// Classes without names are scored by number, which is right only if both sides count alike.
void check_numbers(const io::Annotations& truth, const Detector& detector,
                   const std::vector<std::string>& labelled) {
    const ClassMap& map = detector.settings().map;
    const std::vector<Index> all = every_row(detector.model().head.classes);
    const auto placed = [&](Index label) {
        return map.contains(concat(label)) || truth.classes.find(concat(label)) != none;
    };
    if (std::ranges::all_of(detector.only().empty() ? all : detector.only(), placed)) return;
    const std::string& example = labelled.front();
    throw Error(
        detector.signature().name,
        " does not name its classes, and their numbers are not those of ", truth.source,
        ", which has ", examples(labelled), ".\n",
        all.size() == 80
            ? concat(
                  "If they are COCO's, pass --only with the ones to score, such as --only bird. ")
            : "",
        "Name them with --classes FILE, or one by one with --map NUMBER=", example);
}

}  // namespace

std::vector<std::string> check_against(const io::Annotations& truth, const Detector& detector,
                                       const Files& files, bool class_agnostic, bool filtered) {
    check_pictures(truth, files, filtered);
    if (class_agnostic || truth.classes.size() == 0) return {};
    const ClassMap& map = detector.settings().map;
    const auto mapped = [&](const std::string& name) {
        const auto entry = map.find(name);
        return entry == map.end() ? name : entry->second;
    };
    Dictionary labelled;
    for (Index label = 0; label < truth.classes.size(); ++label)
        labelled.intern(mapped(truth.classes.name_of(label)));
    const std::vector<std::string>& names = detector.model().classes;
    if (names.empty()) check_numbers(truth, detector, labelled.names());
    const auto is_number = [](const std::string& name) { return to_number(name).has_value(); };
    if (names.empty() || std::ranges::all_of(labelled.names(), is_number)) return {};

    std::vector<std::string> shared;
    std::vector<std::string> others;
    for (const Index label : detector.only().empty() ? every_row(names.size()) : detector.only()) {
        if (!names[label].empty())
            (labelled.find(mapped(names[label])) != none ? shared : others).push_back(names[label]);
    }
    if (shared.empty()) {
        throw Error("no class name is shared: the model has ", examples(others), "; ", truth.source,
                    " has ", examples(labelled.names()),
                    ".\nJoin them with --map FROM=TO, or pass --class-agnostic");
    }
    if (others.empty()) return {};
    return {concat("the truth lacks ", others.size(),
                   " of the model's classes, so their detections will count as false alarms. ",
                   "To leave them out, pass --only ", shared.front(),
                   shared.size() > 1 ? " and so on" : "")};
}

}  // namespace detmetrics::runtime
