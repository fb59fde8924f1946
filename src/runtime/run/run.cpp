#include "detmetrics/runtime/run.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <optional>
#include <utility>

#include "detmetrics/core/parallel.hpp"
#include "report/text_table.hpp"
#include "runtime/pictures/preprocess.hpp"
#include "runtime/run/latency.hpp"
#include "runtime/run/record.hpp"
#include "runtime/run/stopwatch.hpp"

namespace detmetrics::runtime {
namespace {

constexpr unsigned most_readers = 4;
/// Pictures stop waiting for their batch to fill once they hold this many pixels.
constexpr std::size_t most_waiting_pixels = 16'000'000;

struct Decoded {
    Picture picture{};
    std::string failure{};
    double ms = 0;
};

/// The pictures in order, each decoded on its own thread while the model is busy with earlier ones.
class ReadAhead {
public:
    ReadAhead(const PictureFiles& files, const ReadPicture& read, std::size_t first,
              unsigned threads)
        : files_(files), read_(read), next_(first) {
        for (unsigned i = 0; i < std::min(thread_count(threads), most_readers); ++i) start();
    }

    Decoded next() {
        Decoded decoded = pending_.front().get();
        pending_.pop_front();
        start();
        return decoded;
    }

private:
    void start() {
        if (next_ == files_.names.size()) return;
        pending_.push_back(std::async(std::launch::async, [this, index = next_++] {
            Decoded decoded;
            Stopwatch watch;
            try {
                decoded.picture = read_(files_.folder / files_.names[index]);
            } catch (const Error& error) {
                decoded.failure = *error.what() == '\0' ? "unreadable" : error.what();
            }
            decoded.ms = watch.lap();
            return decoded;
        }));
    }

    const PictureFiles& files_;
    const ReadPicture& read_;
    std::size_t next_;
    std::deque<std::future<Decoded>> pending_;
};

/// The frames of the pictures from `first` on, up to the end of a batch. Batches end at the same
/// pictures whether or not the run was interrupted.
std::vector<Frame> next_frames(Detector& detector, ReadAhead& reader, const PictureFiles& files,
                               std::size_t first) {
    const auto batch = static_cast<std::size_t>(*detector.settings().batch);
    const std::size_t most = std::min(batch - first % batch, files.names.size() - first);
    std::vector<Decoded> waiting;
    std::vector<Picture> pictures;
    for (std::size_t pixels = 0; waiting.size() < most && pixels < most_waiting_pixels;) {
        const Decoded& decoded = waiting.emplace_back(reader.next());
        if (!decoded.failure.empty()) continue;
        pictures.push_back(decoded.picture);
        pixels += pixel_count({decoded.picture.width, decoded.picture.height});
    }
    std::vector<Frame> answers =
        located([&] { return files.names[first]; }, [&] { return detector.detect(pictures); });
    std::vector<Frame> frames;
    auto answer = answers.begin();
    for (const Decoded& decoded : waiting) {
        frames.push_back(decoded.failure.empty() ? std::move(*answer++)
                                                 : Frame{.failure = decoded.failure});
        frames.back().timing.decode = decoded.ms;
    }
    return frames;
}

std::string what_runs(const Detector& detector) {
    const Model& model = detector.model();
    const std::size_t classes = std::max(model.classes.size(), model.head.classes);
    return concat(
        detector.signature().name, ": ", family_names.at(static_cast<std::size_t>(model.family)),
        classes > 0 ? ", " + counted(classes, "class") : "", ", on ", detector.signature().device);
}

std::string why_tiled(const std::string& name, const Frame& frame) {
    return concat(
        name, " (", frame.size.width, 'x', frame.size.height, ") was cut into ",
        counted(frame.tiles, "tile"),
        " so that no small animal is lost, as others like it will be. --tile 0 turns that off");
}

}  // namespace

std::vector<Frame> detect_files(Detector& detector, const PictureFiles& files,
                                const ReadPicture& read, unsigned threads) {
    ReadAhead reader(files, read, 0, threads);
    std::vector<Frame> frames;
    while (frames.size() < files.names.size()) {
        for (Frame& frame : next_frames(detector, reader, files, frames.size()))
            frames.push_back(std::move(frame));
    }
    return frames;
}

Summary run(Detector& detector, const PictureFiles& files, const ReadPicture& read,
            const std::filesystem::path& output, const RunOptions& options) {
    std::optional<ReadAhead> reader;
    const auto next = [&](std::size_t first) {
        if (!reader) reader.emplace(files, read, first, options.threads);
        return next_frames(detector, *reader, files, first);
    };
    return record(detector, files, next, output, options);
}

Summary record(const Detector& detector, const PictureFiles& files, const NextFrames& next,
               const std::filesystem::path& output, const RunOptions& options) {
    const auto note = [&](const std::string& fact) {
        if (options.note) options.note(fact);
    };
    Record done(output, detector, files, options.restart);
    const std::size_t count = files.names.size();
    note(what_runs(detector));
    if (done.size() > 0)
        note(concat("resuming after ", done.size(), " of ", counted(count, "picture")));

    bool explained = detector.settings().tile.has_value();
    while (true) {
        if (options.progress) options.progress(done.size());
        if (done.size() == count) return done.finish();
        const std::vector<Frame> frames = next(done.size());
        if (frames.empty() || frames.size() > count - done.size())
            throw Error("expected 1 to ", count - done.size(), " frames, not ", frames.size());
        for (const Frame& frame : frames) {
            if (frame.tiles > 0 && !std::exchange(explained, true))
                note(why_tiled(files.names[done.size()], frame));
            done.add(frame);
        }
    }
}

std::string to_text(const Summary& summary) {
    std::string counts = concat("Found ", counted(summary.detections, "detection"), " in ",
                                counted(summary.pictures, "picture"), " (", summary.tiled,
                                " tiled, ", summary.failed, " failed).\n");
    if (summary.latency_ms.empty()) return counts;
    std::vector<std::vector<std::string>> rows{{"ms a picture"}};
    for (const std::size_t percent : percentiles) rows.front().push_back(concat('p', percent));
    for (const auto& [name, value] : summary.latency_ms) {
        const std::string stage = name.substr(0, name.find('_'));
        if (rows.back().front() != stage) rows.push_back({stage});
        rows.back().push_back(report::figure_text(value, 2));
    }
    return concat(counts, '\n', report::text_table(rows));
}

}  // namespace detmetrics::runtime
