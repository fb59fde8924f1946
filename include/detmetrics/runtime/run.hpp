// A detector over a set of files, into a COCO file that `io::evaluate` scores.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/runtime/detector.hpp"
#include "detmetrics/runtime/picture.hpp"

namespace detmetrics::io {
struct Annotations;
}

namespace detmetrics::runtime {

struct RunOptions {
    bool restart = false;  ///< Discard an interrupted run instead of resuming it.
    unsigned threads = 0;  ///< Up to four of them decode pictures ahead of the model.
    /// Both are called on the caller's thread. If they throw, the run stops and can be resumed.
    std::function<void(std::size_t done)> progress{};
    std::function<void(const std::string& fact)> note{};
};

struct Summary {
    std::size_t pictures = 0;
    std::size_t failed = 0;
    std::size_t tiled = 0;
    std::size_t resumed = 0;  ///< The pictures that an interrupted run had finished.
    std::size_t detections = 0;
    Named<double> latency_ms{};  ///< "decode_p50" to "total_p99".
    std::vector<std::string> warnings{};
};

/// Writes `output` in one step at the end. Until then each picture's result is appended to
/// `output` + ".partial", from which the same call resumes. Memory does not grow with the results.
Summary run(Detector& detector, const PictureFiles& files, const ReadPicture& read,
            const std::filesystem::path& output, const RunOptions& options = {});

/// Gives the frames of one or more pictures, starting with the one numbered `first`.
using NextFrames = std::function<std::vector<Frame>(std::size_t first)>;

/// As `run`, for frames that a copy of `detector` finds elsewhere, as on a cluster.
Summary record(const Detector& detector, const PictureFiles& files, const NextFrames& next,
               const std::filesystem::path& output, const RunOptions& options = {});

/// A frame for each file. Shards that start on a whole batch give what `run` would.
std::vector<Frame> detect_files(Detector& detector, const PictureFiles& files,
                                const ReadPicture& read, unsigned threads = 0);

/// All that decides a detector's answers, as JSON: the model's hash, its classes, the settings.
std::string fingerprint(const Detector& detector);

/// The counts, and a table of the times.
std::string to_text(const Summary& summary);

/// Throws Error, before hours are spent, if the run could not be scored fairly against `truth`.
/// Returns advice. `filtered` says that scoring will leave out some of the truth's images.
std::vector<std::string> check_against(const io::Annotations& truth, const Detector& detector,
                                       const PictureFiles& files, bool class_agnostic = false,
                                       bool filtered = false);

}  // namespace detmetrics::runtime
