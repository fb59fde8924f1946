#include <algorithm>
#include <utility>

#include "io/formats/sound/layouts.hpp"
#include "io/join/image_finder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

constexpr std::string_view unlabelled_sound = "unlabelled";
/// How the soundscape collections mark a bird that nobody could name.
constexpr std::string_view unidentified_sound = "????";

/// "a.Table.1.selections.txt", "a.BirdNET.results.csv" and "a.wav.txt" are all about "a".
std::string recording_of_file(std::string_view path) {
    const std::string lower = lowercase(file_name_of(path));
    std::size_t end = std::min(lower.rfind('.'), lower.size());
    for (const std::string_view mark :
         {".table.", ".birdnet.", ".hawkears.", ".selections.", "_scores.txt"})
        end = std::min(end, lower.find(mark));
    return recording_name(path.substr(0, path.size() - lower.size() + end));
}

}  // namespace

bool is_audio(std::string_view path) {
    return is_among(extension_of(path),
                    {"wav", "flac", "mp3", "ogg", "opus", "aif", "aiff", "m4a", "w64", "sph"});
}

bool is_named_by_tool(std::string_view path) {
    const std::string name = lowercase(file_name_of(path));
    return name.find(".birdnet.") != not_found || name.find(".hawkears.") != not_found ||
           name.ends_with("_scores.txt");
}

std::string recording_name(std::string_view path) {
    std::string name = portable_path(path);
    if (is_audio(name)) name.resize(name.rfind('.'));
    return name;
}

void SoundCollector::open(const std::string& path, std::string_view name) {
    files_.push_back(path);
    own_name_ = recording_of_file(name);
    last_recording_ = none;
}

Index SoundCollector::recording(std::string_view path) {
    if (last_recording_ != none && path == last_path_) return last_recording_;
    const Index number = collector_.image(path.empty() ? own_name_ : recording_name(path));
    if (number == file_of_.size()) file_of_.push_back(size_of(files_) - 1);
    if (file_of_[number] != files_.size() - 1) {
        throw Error("the recording ", annotations().images.ids[number], " is also in ",
                    files_[file_of_[number]], ". Keep one file for each recording in the folder");
    }
    if (path.empty()) annotations().images.named_after_file = true;
    last_path_ = path;
    return last_recording_ = number;
}

Index SoundCollector::add(const SoundMark& sound) {
    const Index number = recording(sound.recording);
    if (sound.label.size() == 6 && lowercase(sound.label) == "nocall") return none;
    const bool banded = sound.low_hz >= 0 && sound.high_hz > 0;
    const bool unidentified = sound.label == unidentified_sound && options_.side == Side::truth;
    mark_.label = sound.label.empty() ? unlabelled_sound : sound.label;
    mark_.box = banded ? bounds(TimeFrequencyBox{sound.time, sound.low_hz, sound.high_hz})
                       : bounds(sound.time);
    mark_.score = sound.score;
    mark_.role = unidentified ? Role::anything : Role::object;
    if (unidentified) ++unidentified_;
    if (banded) ++banded_;
    if (sound.label.empty()) ++unlabelled_;
    return collector_.add(number, mark_);
}

Index SoundCollector::add_with_both_names(SoundMark sound) {
    const std::string_view whole = sound.label;
    const std::size_t cut = std::min(whole.find('_'), whole.find(", "));
    const std::string_view scientific = whole.substr(0, cut);
    if (cut == not_found) return add(sound);
    const std::string_view common = trimmed(whole.substr(cut + 1));
    if (scientific != common && scientific.find(' ') == not_found && !is_a_tools_own())
        return add(sound);
    sound.label = common;
    const Index row = add(sound);
    Annotations& side = annotations();
    for (const auto& [header, name] :
         {std::pair("Scientific name", scientific), std::pair("Whole label", whole)}) {
        if (row != none) side.objects.attributes.set(header, row, name);
        side.doubts.class_columns.intern(header);
    }
    return row;
}

Annotations SoundCollector::finish(std::string_view source) && {
    Annotations& side = annotations();
    const std::size_t unbanded = side.objects.size() - banded_;
    side.objects.windowed = side.format == "birdnet";
    side.objects.domain = unbanded == 0 ? Domain::time_frequency : Domain::time;
    side.images.complete = options_.side == Side::truth || !side.images.scored_time.unused() ||
                           !side.images.state.unused() ||
                           (!files_.empty() && std::ranges::all_of(files_, is_named_by_tool));
    side.images.named_after_file =
        side.images.named_after_file && files_.size() == 1 && files_[0] == source;
    if (unbanded > 0 && banded_ > 0) {
        side.warnings.push_back(concat(source, " gives no frequencies for ",
                                       counted(unbanded, "sound"), ", so all are matched by time"));
    }
    if (unidentified_ > 0) {
        side.notes.push_back(concat("detections are ignored on ", counted(unidentified_, "sound"),
                                    " marked ", unidentified_sound));
    }
    if (unlabelled_ > 0) {
        side.warnings.push_back(concat(
            source, " gives no label for ", counted(unlabelled_, "sound"), ", now of the class '",
            unlabelled_sound, "'. To leave those out, pass --ignore-class ", unlabelled_sound));
    }
    return std::move(collector_).finish(source);
}

}  // namespace detmetrics::io
