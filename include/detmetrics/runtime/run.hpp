// A model over a set of files, into a file of detections that `io::evaluate` scores.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/runtime/detector.hpp"
#include "detmetrics/runtime/listener.hpp"
#include "detmetrics/runtime/picture.hpp"

namespace detmetrics::io {
struct Annotations;
}

namespace detmetrics::runtime {

struct Files {
    std::filesystem::path folder{};
    std::vector<std::string> names{};  ///< Relative to `folder`, and sorted.
};

/// The given files and the pictures and videos, or the recordings, under the given folders, named
/// from the deepest folder that holds them all. Both throw Error if there are none.
Files find_pictures(const std::vector<std::filesystem::path>& inputs);
Files find_recordings(const std::vector<std::filesystem::path>& inputs);

struct RunOptions {
    bool restart = false;  ///< Discard an interrupted run instead of resuming it.
    unsigned threads = 0;  ///< Up to four of them decode pictures ahead of the model.
    /// Both are called on the caller's thread. If they throw, the run stops and can be resumed.
    std::function<void(std::size_t files_done)> progress{};
    std::function<void(const std::string& fact)> note{};
    ReadVideo read_video{};  ///< Without it, videos are left out, with a warning.
};

struct Summary {
    std::size_t pictures = 0;  ///< With the frames of videos. Or recordings.
    std::size_t failed = 0;
    std::size_t tiled = 0;
    std::size_t resumed = 0;  ///< Those that an interrupted run had finished.
    std::size_t detections = 0;
    double seconds = 0;             ///< Of sound.
    Named<std::string> failures{};  ///< The reason, by file.
    Named<double> latency_ms{};     ///< "decode_p50" to "total_p99".
    std::vector<std::string> warnings{};
};

/// Writes `output` in one step at the end. Until then each picture's result is appended to
/// `output` + ".partial", from which the same call resumes. Memory does not grow with the results.
/// It is COCO, or GeoJSON if `output` ends in .geojson. Throws Error if every file fails.
Summary run(Detector& detector, const Files& files, const ReadPicture& read,
            const std::filesystem::path& output, const RunOptions& options = {});
Summary run(Listener& listener, const Files& files, const ReadRecording& read,
            const std::filesystem::path& output, const RunOptions& options = {});

/// The counts, and a table of the times.
std::string to_text(const Summary& summary);

/// What scoring will do, as far as it decides whether a run can be scored.
struct Scoring {
    ClassMap map{};
    bool class_agnostic = false;
    bool skips_not_run = false;      ///< Some of the truth's images may be left out.
    bool allows_unlabelled = false;  ///< The truth need not list every picture.
};

/// These throw Error, before hours are spent, if the run could not be scored fairly against
/// `truth`. They return advice.
std::vector<std::string> check_against(const io::Annotations& truth, const Detector& detector,
                                       const Files& files, const Scoring& scoring = {});
std::vector<std::string> check_against(const io::Annotations& truth, const Listener& listener,
                                       const Files& files, const Scoring& scoring = {});

}  // namespace detmetrics::runtime
