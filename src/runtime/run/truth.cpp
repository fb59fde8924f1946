// Whether a run can be scored against the truth, asked before the run.
#include <algorithm>

#include "detmetrics/io/annotations.hpp"
#include "io/formats/pictures/video.hpp"
#include "io/formats/sound/layouts.hpp"
#include "io/join/image_finder.hpp"
#include "io/parse/names.hpp"
#include "runtime/model/classes.hpp"
#include "runtime/run/task.hpp"

namespace detmetrics::runtime {
namespace {

void check_files(const io::Annotations& truth, const Files& files, const Scoring& scoring) {
    const bool sound = truth.objects.domain != Domain::picture;
    const std::string_view noun = sound ? "recording" : "picture";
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
    // The join pairs a lone file of labels with a lone video or recording, whatever it is named
    // after.
    if (truth.images.named_after_file && images.size() == 1 && (sound || videos)) return;
    io::ImageFinder finder(images);
    std::vector<std::string_view> strays;
    for (const std::string& name : files.names) {
        const Index image =
            finder.find(sound ? io::recording_name(name) : io::video_name(name)).image;
        if (image != none) needed[image] = false;
        if (image == none && truth.images.complete && !scoring.allows_unlabelled)
            strays.emplace_back(name);
    }
    if (!strays.empty()) {
        throw Error(truth.source, " lacks ", counted(strays.size(), noun), " of ",
                    files.folder.string(), ": ", examples(strays),
                    ".\nPass --unlabelled empty if they hold nothing, or --unlabelled skip");
    }
    std::vector<std::string_view> absent;
    for (Index image = 0; image < images.size(); ++image) {
        if (needed[image]) absent.emplace_back(images.name(image));
    }
    if (!absent.empty()) {
        throw Error(truth.source, " has ", counted(absent.size(), sound ? noun : "image"),
                    " with no ", sound ? "file" : noun, " in ", files.folder.string(), ": ",
                    examples(absent),
                    ".\nAdd them, or pass --not-run skip to leave them out or --not-run missed");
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
    const std::vector<Index> kept = model.kept();
    Dictionary known;
    for (Index label = 0; label < truth.classes.size(); ++label) {
        known.intern(truth.classes.name_of(label));
        known.intern(truth.classes[label]);
    }
    for (const Index label : kept) {
        if (model.names.empty()) continue;
        for (const std::string& name : spellings_of(model.names[label])) known.intern(name);
    }
    for (const auto& entry : map) {
        const auto number = to_number<Index>(entry.first);
        if (number && (kept.empty() || std::ranges::binary_search(kept, *number))) continue;
        if (std::ranges::count(known.names(), io::spelling_key(entry.first), io::spelling_key) == 0)
            throw unknown("class in --map", entry.first, known.names());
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
    // Which of a table's columns holds the class is settled later, with the detections' help.
    if (truth.doubts.class_columns.size() > 0 || !truth.doubts.rival_format.empty()) return {};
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

    Dictionary keys;
    for (const std::string& name : labelled.names()) keys.intern(io::spelling_key(name));
    std::vector<std::string> shared;
    std::vector<std::string> others;
    for (const Index label : model.kept()) {
        const auto in_truth = [&](const std::string& name) {
            return keys.find(io::spelling_key(mapped(name, concat(label)))) != none;
        };
        if (!names[label].empty())
            (std::ranges::any_of(spellings_of(names[label]), in_truth) ? shared : others)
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
    check_files(truth, files, scoring);
    const Model& model = detector.model();
    return check_classes(
        truth, {detector.signature().name, model.classes, model.head.classes, detector.only()},
        scoring);
}

std::vector<std::string> check_against(const io::Annotations& truth, const Listener& listener,
                                       const Files& files, const Scoring& scoring) {
    check_files(truth, files, scoring);
    return check_classes(
        truth, {listener.name, listener.classes, listener.class_count, listener.only}, scoring);
}

}  // namespace detmetrics::runtime
