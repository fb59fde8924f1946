#include "detmetrics/runtime/listener.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "detmetrics/prepare/songs.hpp"
#include "report/csv.hpp"
#include "report/json.hpp"
#include "runtime/sound/front_ends.hpp"

namespace detmetrics::runtime {
namespace {

constexpr int sound_file_version = 1;

double to_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }
/// 0.7 as a float would otherwise be written 0.699999988, and miss the threshold 0.7.
double shortest_score(double score) { return *to_number(concat(static_cast<float>(score))); }

}  // namespace

Listener::Listener(Detector detector, const FrontEnd& front_end, const Palette& palette,
                   unsigned threads)
    : ear_(clip_ear(std::move(detector), front_end, palette, threads)) {}

Listener::Listener(std::shared_ptr<Backend> backend, std::optional<double> min_score,
                   std::optional<double> song_gap)
    : ear_(pipeline_ear(std::move(backend), min_score, song_gap)) {}

int Listener::rate() const { return ear_->rate; }
const std::vector<std::string>& Listener::classes() const { return ear_->classes; }

std::string Listener::class_name(Index label) const {
    return label < classes().size() && !classes()[label].empty() ? classes()[label] : concat(label);
}

Recording& Listener::current() {
    if (!open_) throw Error("no recording has begun");
    return recordings_.back();
}

void Listener::begin(std::string name) {
    if (open_) throw Error("the recording ", current().name, " has not ended");
    ear_->reset();
    recordings_.push_back({std::move(name)});
    samples_ = 0;
    open_ = true;
}

void Listener::hear(std::span<const float> samples) {
    samples_ += samples.size();
    ear_->hear(samples, false, current().sounds);
}

void Listener::end() {
    Recording& recording = current();
    if (samples_ == 0) throw Error("it holds no samples");
    ear_->hear({}, true, recording.sounds);
    recording.seconds = static_cast<double>(samples_) / rate();
    for (Heard& sound : recording.sounds) {
        TimeSpan& time = sound.extent.time;
        time = {to_microseconds(time.start), to_microseconds(time.end)};
        sound.score = shortest_score(sound.score);
    }
    open_ = false;
}

void Listener::fail(std::string reason) {
    current() = {.name = current().name, .failure = std::move(reason)};
    open_ = false;
}

std::string Listener::to_json() const {
    using Json = nlohmann::ordered_json;
    Json config = ear_->description();
    config["song_gap_threshold"] = ear_->song_gap;
    std::string listed;
    std::string detections;
    const auto append = [](std::string& list, const Json& entry) {
        list += concat(list.empty() ? "\n" : ",\n", report::one_line(entry));
    };
    for (const Recording& recording : recordings_) {
        append(listed, {{"filename", recording.name},
                        recording.failure.empty() ? Json{"duration", recording.seconds}
                                                  : Json{"failure", recording.failure}});
        for (const Heard& sound : recording.sounds) {
            Json entry{{"filename", recording.name},
                       {"species", class_name(sound.label)},
                       {"species_id", sound.label},
                       {"confidence", sound.score},
                       {"time_start", sound.extent.time.start},
                       {"time_end", sound.extent.time.end},
                       {"freq_low_hz", sound.extent.low_hz},
                       {"freq_high_hz", sound.extent.high_hz}};
            if (sound.clip_start) entry["clip_start"] = *sound.clip_start;
            append(detections, entry);
        }
    }
    return concat(R"({"format": "detmetrics.sound", "version": )", sound_file_version,
                  ",\n\"model_config\": ", report::one_line(config), ",\n\"recordings\": [", listed,
                  "],\n\"detections\": [", detections, "]}\n");
}

std::string Listener::songs_csv(double least, std::optional<double> song_gap) const {
    report::CsvWriter csv;
    csv.cells("Filename", "Start Time (s)", "End Time (s)", "Low Freq (Hz)", "High Freq (Hz)",
              "Species", "Confidence")
        .end_row();
    for (const Recording& recording : recordings_) {
        Objects pieces;
        std::vector<Song> songs;
        for (const Heard& sound : recording.sounds) {
            if (sound.clip_start) {
                pieces.add(0, sound.label, bounds(sound.extent), sound.score);
            } else if (sound.score >= least) {
                songs.push_back({0, sound.label, sound.extent, sound.score});
            }
        }
        if (pieces.size() > 0)
            songs = SongMerger(pieces, song_gap.value_or(ear_->song_gap)).songs(least);
        std::ranges::sort(songs, {},
                          [](const Song& song) { return std::tie(song.extent.time, song.label); });
        for (const Song& song : songs) {
            const auto& [time, low, high] = song.extent;
            csv.cells(recording.name, time.start, to_microseconds(time.end), low, high,
                      class_name(song.label), song.top_score)
                .end_row();
        }
    }
    return std::move(csv).text();
}

}  // namespace detmetrics::runtime
