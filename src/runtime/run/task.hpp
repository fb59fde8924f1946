// What the one run loop needs of a model and its kind of input, and that loop.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/runtime/run.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

/// What the summary needs of an entry.
struct Tallies {
    std::string file{};
    std::uintmax_t bytes = 0;
    std::size_t detections = 0;
    std::size_t classes = 0;  ///< One more than the highest class number.
    std::size_t tiles = 0;
    bool capped = false;
    bool more = false;   ///< The next entry is of the same file.
    bool first = false;  ///< It was in the first batch after a start.
    std::array<float, 4> ms{};
    double seconds = 0;
    std::string failure{};
};

/// The result of one picture, frame of a video, or recording. Its records are JSON objects, as the
/// output has them.
struct Entry {
    std::string input{};
    std::vector<std::string> detections{};
    Tallies tallies{};
    std::string note{};  ///< Only the first of a run is passed on.

    /// For the way back from a cluster's workers.
    [[nodiscard]] std::string encoded() const;
    static Entry decoded(std::string_view text);
};

/// How far a run has come.
struct Position {
    std::size_t file = 0;
    std::size_t frames = 0;  ///< Those that are done of that file, if it is a video.

    void pass(const Tallies& entry) {
        *this = entry.more ? Position{file, frames + 1} : Position{file + 1, 0};
    }
};

/// Gives one or more entries from a position on.
using NextEntries = std::function<std::vector<Entry>(Position)>;

struct Task {
    std::string noun{};
    std::string headline{};
    std::string provenance{};  ///< All that decides the answers, as JSON.
    std::vector<std::string> classes{};
    std::size_t batch = 1;                    ///< A result can depend on the rest of its batch.
    std::array<std::string_view, 2> lists{};  ///< The output's keys for inputs and detections.
    /// The output's other members, given one more than the highest class number that was seen.
    std::function<std::string(const Summary&, std::size_t classes)> members{};
    std::function<NextEntries(const Files&)> start{};
};

/// A task refers to its model, which must outlive it.
Task picture_task(Detector& detector, const ReadPicture& read, const ReadVideo& read_video,
                  const std::filesystem::path& output, unsigned threads);
Task sound_task(Listener& listener, const ReadRecording& read);

/// The run. `next` is the task's own, or brings what copies of the task find on a cluster.
Summary record(const Task& task, const Files& files, const NextEntries& next,
               const std::filesystem::path& output, const RunOptions& options);

/// The model's hash, its classes and the settings, as JSON.
std::string fingerprint(const Task& task);

/// Whether `input` is a recording, or a folder of them with no pictures.
bool holds_only_recordings(const std::filesystem::path& input);

/// The songs in the output of a run on `files` that score `least` or more, as a soundscape CSV.
std::string songs_csv(const std::filesystem::path& output, const Files& files, double least,
                      std::optional<double> song_gap);

}  // namespace detmetrics::runtime
