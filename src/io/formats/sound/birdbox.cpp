// BirdBox's detections: the pieces that its clips saw, or the songs that it merged them into.
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/formats/sound/layouts.hpp"
#include "io/parse/json_values.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

constexpr int newest_sound_version = 1;
constexpr double birdbox_song_gap = 0.1;

struct SoundRecord {
    SoundMark sound{.time = {NAN, NAN}, .label = {}};
    bool piece = false;
};

void parse_sound_record(json::object object, SoundRecord& record) {
    SoundMark& sound = record.sound;
    for (auto field : object) {
        const std::string_view key = field.unescaped_key();
        json::value value = field.value();
        if (key == "species") sound.label = scalar_text(value);
        if (key == "filename") sound.recording = scalar_text(value);
        if (key == "time_start") sound.time.start = number(value, key);
        if (key == "time_end") sound.time.end = number(value, key);
        if (key == "freq_low_hz") sound.low_hz = number(value, key);
        if (key == "freq_high_hz") sound.high_hz = number(value, key);
        // A song is there at a threshold if its best piece is.
        if (key == "max_confidence" || (key == "confidence" && !sound.score))
            sound.score = number(value, key);
        if (key == "clip_start") record.piece = true;
    }
    if (std::isnan(sound.time.start) || std::isnan(sound.time.end))
        throw Error("'time_start' or 'time_end' is missing");
    if (sound.label.empty()) throw Error("'species' is missing");
}

/// Takes what the file says of its recordings, and returns the one that it is about, if just one.
std::string add_recordings(const nlohmann::json& facts, SoundCollector& sounds) {
    if (facts.value("format", "") == "detmetrics.sound" &&
        facts.at("version").get<int>() > newest_sound_version)
        throw Error("it was written by a newer detmetrics, in version ",
                    facts.at("version").dump());
    auto files = facts.value("audio_files", std::vector<std::string>());
    if (facts.contains("audio_file")) files.push_back(facts.at("audio_file"));
    if (facts.contains("recordings")) {
        Images& images = sounds.annotations().images;
        for (const auto& recording : facts.at("recordings")) {
            const Index number = sounds.recording(recording.at("filename").get<std::string>());
            if (recording.contains("failure")) images.state.set(number, ImageState::failed);
            if (const double seconds = recording.value("duration", 0.0); seconds > 0)
                images.scored_time.set(number, {{0, seconds}});
        }
    }
    return files.size() == 1 ? files.front() : "";
}

}  // namespace

void read_sound_json(const std::string& path, SoundCollector& sounds) {
    // The detections need the facts, which may come after them, so those get a pass of their own.
    nlohmann::json facts = nlohmann::json::object();
    std::string only_recording;
    double gap = birdbox_song_gap;
    bool listed = false;
    JsonFile first(path, sounds.options().threads);
    try {
        if (first.peek() == '{') {
            first.members([&](const std::string& key) {
                listed = listed || key == "detections";
                if (key == "detections") return first.skip();
                facts[key] = nlohmann::json::parse(first.text());
            });
            if (!listed) throw Error(path, ": 'detections' is missing");
        }
        only_recording =
            located([&] { return path; }, [&] { return add_recordings(facts, sounds); });
        gap =
            facts.value("model_config", nlohmann::json::object()).value("song_gap_threshold", gap);
    } catch (const nlohmann::json::exception& error) {
        throw Error(path,
                    ": cannot read what it says of the model and the recordings: ", error.what());
    }

    JsonFile file(path, sounds.options().threads);
    const auto read_detections = [&] {
        file.records<SoundRecord>("detection", &parse_sound_record, [&](const SoundRecord& record) {
            SoundMark sound = record.sound;
            if (sound.recording.empty()) sound.recording = only_recording;
            sounds.add_with_both_names(sound);
            if (record.piece) sounds.annotations().objects.merge_gap = gap;
        });
    };
    if (listed) {
        file.members([&](const std::string& key) {
            return key == "detections" ? read_detections() : file.skip();
        });
    } else {
        read_detections();
    }
    file.finish();
}

}  // namespace detmetrics::io
