// Whether a run can be scored against the truth, asked before the run.
#include <algorithm>

#include "detmetrics/io/annotations.hpp"
#include "io/formats/pictures/video.hpp"
#include "io/join/image_finder.hpp"
#include "runtime/run/task.hpp"

namespace detmetrics::runtime {
namespace {

void check_pictures(const io::Annotations& truth, const Files& files, const Scoring& scoring) {
    if (truth.images.own_ids && truth.images.file.unused()) {
        throw Error(truth.source,
                    ": its images have no file names, so they cannot be told among the pictures");
    }
    Images images;
    std::vector<bool> needed;
    const bool videos = std::ranges::any_of(files.names, io::is_video);
    for (Index image = 0; image < truth.images.size(); ++image) {
        const std::string& name = truth.images.name(image);
        const auto frame = videos ? io::split_frame_name(name) : std::nullopt;
        const Index file = images.ids.intern(frame ? frame->first : std::string_view(name));
        needed.resize(images.size());
        if (truth.images.state[image] == ImageState::complete)
            needed[file] = !scoring.skips_not_run;
    }
    // The join pairs a lone file of labels with a lone video, whatever it is named after.
    if (videos && truth.images.named_after_file && files.names.size() == 1) return;
    io::ImageFinder finder(images);
    std::vector<std::string_view> strays;
    for (const std::string& name : files.names) {
        const Index image = finder.find(io::is_video(name) ? io::video_name(name) : name).image;
        if (image != none) needed[image] = false;
        if (image == none && truth.images.complete && !scoring.allows_unlabelled)
            strays.emplace_back(name);
    }
    if (!strays.empty()) {
        throw Error(truth.source, " lacks ", counted(strays.size(), "picture"), " of ",
                    files.folder.string(), ": ", examples(strays),
                    ".\nIf they are empty frames, list them in the truth. If not, leave them out");
    }
    std::vector<std::string_view> absent;
    for (Index image = 0; image < images.size(); ++image) {
        if (needed[image]) absent.emplace_back(images.name(image));
    }
    if (!absent.empty()) {
        throw Error(truth.source, " has ", counted(absent.size(), "image"), " with no picture in ",
                    files.folder.string(), ": ", examples(absent),
                    ".\nTheir animals would count as missed. Add the pictures, or use the truth of "
                    "these alone");
    }
}

struct ModelClasses {
    const std::string& model;
    const std::vector<std::string>& names;
    std::size_t count;  ///< 0 if it is not known.
    const std::vector<Index>& only;

    [[nodiscard]] std::vector<Index> kept() const {
        return only.empty() ? every_row(std::max(count, names.size())) : only;
    }
};

void check_map(const io::Annotations& truth, const ModelClasses& model, const ClassMap& map) {
    std::vector<std::string> known = truth.classes.names();
    for (Index label = 0; label < truth.classes.size(); ++label)
        known.push_back(truth.classes.name_of(label));
    for (const Index label : model.kept()) {
        known.push_back(label < model.names.size() ? model.names[label] : "");
        if (model.names.empty()) known.back() = concat(label);
    }
    std::erase(known, "");
    const std::vector<Index> kept = model.kept();
    for (const auto& entry : map) {
        const auto number = to_number<Index>(entry.first);
        if (number && (kept.empty() || std::ranges::binary_search(kept, *number))) continue;
        if (std::ranges::count(known, entry.first) == 0)
            throw unknown("class in --map", entry.first, known);
    }
}

/// Classes without names are scored by number, which is right only if both sides count alike.
void check_numbers(const io::Annotations& truth, const ModelClasses& model, const ClassMap& map,
                   const std::vector<std::string>& labelled) {
    const auto placed = [&](Index label) {
        return map.contains(concat(label)) || truth.classes.find(concat(label)) != none;
    };
    if (std::ranges::all_of(model.kept(), placed)) return;
    throw Error(
        model.model, " does not name its classes, and their numbers are not those of ",
        truth.source, ", which has ", examples(labelled), ".\n",
        model.count == 80
            ? "If they are COCO's, pass --only with the ones to score, such as --only bird. "
            : "",
        "Name them with --model-classes FILE, or one by one with --map NUMBER=", labelled.front());
}

std::vector<std::string> check_classes(const io::Annotations& truth, const ModelClasses& model,
                                       const Scoring& scoring) {
    const ClassMap& map = scoring.map;
    check_map(truth, model, map);
    if (scoring.class_agnostic || truth.classes.size() == 0) return {};
    const auto mapped = [&](const std::string& name, const std::string& number) {
        const auto entry = map.contains(name) ? map.find(name) : map.find(number);
        return entry == map.end() ? name : entry->second;
    };
    Dictionary labelled;
    for (Index label = 0; label < truth.classes.size(); ++label)
        labelled.intern(mapped(truth.classes.name_of(label), truth.classes[label]));
    const std::vector<std::string>& names = model.names;
    if (names.empty()) check_numbers(truth, model, map, labelled.names());
    const auto is_number = [](const std::string& name) { return to_number(name).has_value(); };
    if (names.empty() || std::ranges::all_of(labelled.names(), is_number)) return {};

    std::vector<std::string> shared;
    std::vector<std::string> others;
    for (const Index label : model.kept()) {
        if (!names[label].empty())
            (labelled.find(mapped(names[label], concat(label))) != none ? shared : others)
                .push_back(names[label]);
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

}  // namespace

std::vector<std::string> check_against(const io::Annotations& truth, const Detector& detector,
                                       const Files& files, const Scoring& scoring) {
    check_pictures(truth, files, scoring);
    const Model& model = detector.model();
    return check_classes(
        truth, {detector.signature().name, model.classes, model.head.classes, detector.only()},
        scoring);
}

std::vector<std::string> check_against(const io::Annotations& truth, const Listener& listener,
                                       const Scoring& scoring) {
    return check_classes(
        truth, {listener.name, listener.classes, listener.class_count, listener.only}, scoring);
}

std::vector<std::string> spelled_as_in(const io::Annotations& truth,
                                       const std::vector<std::string>& names) {
    if (!std::ranges::all_of(
            names, [](const std::string& name) { return std::ranges::count(name, '_') == 1; }))
        return names;
    std::array<std::vector<std::string>, 3> spellings{names};
    for (const std::string& name : names) {
        spellings[1].push_back(name.substr(name.find('_') + 1));
        spellings[2].push_back(name.substr(0, name.find('_')));
    }
    return *std::ranges::max_element(spellings, {}, [&](const std::vector<std::string>& spelling) {
        return std::ranges::count_if(
            spelling, [&](const std::string& name) { return truth.classes.find(name) != none; });
    });
}

}  // namespace detmetrics::runtime
