// A listener over recordings, with the records of BirdBox's layout for its results.
#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "detmetrics/io/annotations.hpp"
#include "detmetrics/prepare/songs.hpp"
#include "report/csv.hpp"
#include "report/json.hpp"
#include "runtime/run/ahead.hpp"
#include "runtime/run/task.hpp"

namespace detmetrics::runtime {
namespace {

using report::Json;

constexpr int sound_output_version = 1;

double to_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

std::string event_record(const SoundEvent& event, const std::string& file,
                         const Listener& listener) {
    const auto& [extent, score, label, clip_start] = event;
    const bool named = label < listener.classes.size() && !listener.classes[label].empty();
    Json record{
        {"filename", file},
        {"species", named ? listener.classes[label] : concat(label)},
        {"species_id", label},
        // 0.7 as a float would otherwise be written 0.699999988, and miss the threshold 0.7.
        {"confidence", *to_number(concat(static_cast<float>(score)))},
        {"time_start", to_microseconds(extent.time.start)},
        {"time_end", to_microseconds(extent.time.end)}};
    if (listener.events != Listener::Events::windows)
        record.update({{"freq_low_hz", extent.low_hz}, {"freq_high_hz", extent.high_hz}});
    if (clip_start) record["clip_start"] = *clip_start;
    return report::one_line(record);
}

Entry recording_entry(Listener& listener, const ReadRecording& read,
                      const std::filesystem::path& folder, const std::string& file) {
    Entry entry;
    try {
        Ahead blocks(read(folder / file, listener.rate));
        std::size_t samples = 0;
        const std::vector<SoundEvent> events = listener.detect([&] {
            std::vector<float> block = blocks.take();
            samples += block.size();
            if (samples == 0) throw Error("it holds no samples");
            return block;
        });
        for (const SoundEvent& event : events)
            entry.detections.push_back(event_record(event, file, listener));
        entry.tallies.seconds = static_cast<double>(samples) / listener.rate;
        entry.input = report::one_line({{"filename", file}, {"duration", entry.tallies.seconds}});
    } catch (const Error& error) {
        entry.tallies.failure = error.what();
        entry.input = report::one_line({{"filename", file}, {"failure", error.what()}});
    }
    return entry;
}

}  // namespace

Task sound_task(Listener& listener, const ReadRecording& read) {
    Json config = Json::parse(listener.provenance);
    const bool windows = listener.events == Listener::Events::windows;
    if (!windows) config["song_gap_threshold"] = listener.song_gap;
    std::vector<std::string> names;
    for (const Index label :
         listener.only.empty() ? every_row(listener.classes.size()) : listener.only) {
        if (label < listener.classes.size() && !listener.classes[label].empty())
            names.push_back(listener.classes[label]);
    }
    const std::string members =
        concat(R"("format": "detmetrics.sound", "version": )", sound_output_version,
               ",\n\"model_config\": ", report::one_line(config),
               ",\n\"classes\": ", report::one_line(names));
    const auto start = [&listener, read](const Files& files) -> NextEntries {
        return [&listener, read, &files](Position from) {
            return std::vector{
                recording_entry(listener, read, files.folder, files.names[from.file])};
        };
    };
    return {.noun = "recording",
            .headline = !windows ? ""
                                 : concat(listener.name, ": a classifier of ",
                                          config["front_end"]["window"].get<double>(),
                                          " s windows at ", listener.rate, " Hz"),
            .provenance = listener.provenance,
            .classes = listener.classes,
            .lists = {"recordings", "detections"},
            .members = [members](const Summary&, std::size_t) { return std::string(members); },
            .start = start};
}

std::string songs_csv(const std::filesystem::path& output, const Files& files, double least,
                      std::optional<double> song_gap) {
    const io::Annotations found = io::read(output, {.side = io::Side::detections});
    // Songs that the model has merged itself stay as they are.
    const double gap =
        found.objects.merge_gap ? song_gap.value_or(*found.objects.merge_gap) : -HUGE_VAL;
    std::vector<Song> songs = SongMerger(found.objects, gap).songs(least);
    std::ranges::sort(songs, {}, [](const Song& song) {
        return std::tie(song.recording, song.extent.time, song.label);
    });
    report::CsvWriter csv;
    csv.cells("Filename", "Start Time (s)", "End Time (s)", "Low Freq (Hz)", "High Freq (Hz)",
              "Species", "Confidence")
        .end_row();
    for (const Song& song : songs) {
        const auto& [time, low, high] = song.extent;
        csv.cells(files.names.at(song.recording), time.start, to_microseconds(time.end), low, high,
                  found.classes.name_of(song.label), song.top_score)
            .end_row();
    }
    return std::move(csv).text();
}

}  // namespace detmetrics::runtime
