// A detector over picture files, with the records of a COCO file for its results.
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>
#include <utility>

#include "detmetrics/core/parallel.hpp"
#include "detmetrics/geometry/mask.hpp"
#include "report/json.hpp"
#include "runtime/model/provenance.hpp"
#include "runtime/pictures/preprocess.hpp"
#include "runtime/run/stopwatch.hpp"
#include "runtime/run/task.hpp"

namespace detmetrics::runtime {
namespace {

using report::Json;

constexpr int coco_output_version = 1;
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
    ReadAhead(const Files& files, ReadPicture read, std::size_t first, unsigned threads)
        : files_(files), read_(std::move(read)), next_(first) {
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

    const Files& files_;
    ReadPicture read_;
    std::size_t next_;
    std::deque<std::future<Decoded>> pending_;
};

std::string coco_annotation(const Detection& found, Size size, const Detector& detector) {
    const auto& [box, score, label, mask] = found;
    std::string shape =
        detector.model().family == Family::heatmap
            ? fmt::format(R"("point":[{:.3f},{:.3f}])", box.centre().x, box.centre().y)
            : fmt::format(R"("bbox":[{:.2f},{:.2f},{:.2f},{:.2f}],"area":{:.2f},"iscrowd":0)",
                          box.x, box.y, box.width, box.height, box.width * box.height);
    if (detector.settings().masks) {
        shape += fmt::format(
            R"(,"segmentation":{{"size":[{},{}],"counts":{}}})", size.height, size.width,
            report::one_line(Mask::from_runs(size.height, size.width, mask).counts()));
    }
    return fmt::format(R"({{"category_id":{},{},"score":{}}})", label, shape, score);
}

Entry picture_entry(const std::string& name, const Frame& frame, const Detector& detector) {
    const auto [width, height] = frame.size;
    Json image{{"file_name", name}};
    if (width > 0) image.update({{"width", width}, {"height", height}});
    if (!frame.failure.empty()) image["failure"] = frame.failure;
    const auto& [decode, preprocess, inference, postprocess] = frame.timing;
    Entry entry{.input = report::one_line(image),
                .tallies = {.tiles = frame.tiles,
                            .capped = frame.capped,
                            .ms = {static_cast<float>(decode), static_cast<float>(preprocess),
                                   static_cast<float>(inference), static_cast<float>(postprocess)},
                            .failure = frame.failure}};
    for (const Detection& found : frame.detections) {
        entry.detections.push_back(coco_annotation(found, frame.size, detector));
        entry.tallies.classes = std::max<std::size_t>(entry.tallies.classes, found.label + 1);
    }
    if (frame.tiles > 0 && !detector.settings().tile) {
        entry.note = concat(
            name, " (", width, 'x', height, ") was cut into ", counted(frame.tiles, "tile"),
            " so that no small animal is lost, as others like it will be. --tile 0 turns that off");
    }
    return entry;
}

/// The pictures from `first` on, up to the end of a batch. Batches end at the same pictures whether
/// or not the run was interrupted.
std::vector<Entry> next_pictures(Detector& detector, ReadAhead& reader, const Files& files,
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
    std::vector<Entry> entries;
    for (auto answer = answers.begin(); const Decoded& decoded : waiting) {
        Frame frame =
            decoded.failure.empty() ? std::move(*answer++) : Frame{.failure = decoded.failure};
        frame.timing.decode = decoded.ms;
        entries.push_back(picture_entry(files.names[first++], frame, detector));
    }
    return entries;
}

std::string coco_members(const Detector& detector, const Summary& summary, std::size_t seen) {
    Json info{{"format", "detmetrics.detections"}, {"version", coco_output_version}};
    info.update(provenance(detector));
    for (const auto& [name, value] : summary.latency_ms) info["latency_ms"][name] = value;
    const Model& model = detector.model();
    const std::vector<Index> all =
        every_row(std::max({model.classes.size(), model.head.classes, seen}));
    Json categories = Json::array();
    for (const Index label : detector.only().empty() ? all : detector.only()) {
        if (model.classes.empty()) {
            categories.push_back({{"id", label}});
        } else if (!model.classes[label].empty()) {
            categories.push_back({{"id", label}, {"name", model.classes[label]}});
        }
    }
    return concat(R"("info":)", report::one_line(info),
                  ",\n\"categories\":", report::one_line(categories));
}

}  // namespace

Task picture_task(Detector& detector, const ReadPicture& read, unsigned threads) {
    const Model& model = detector.model();
    const std::size_t classes = std::max(model.classes.size(), model.head.classes);
    const auto start = [&detector, read, threads](const Files& files) -> NextEntries {
        return [=, &detector, &files,
                reader = std::shared_ptr<ReadAhead>()](std::size_t first) mutable {
            if (!reader) reader = std::make_shared<ReadAhead>(files, read, first, threads);
            return next_pictures(detector, *reader, files, first);
        };
    };
    return {.noun = "picture",
            .headline = concat(detector.signature().name, ": ",
                               family_names.at(static_cast<std::size_t>(model.family)),
                               classes > 0 ? ", " + counted(classes, "class") : "", ", on ",
                               detector.signature().device),
            .provenance = report::one_line(provenance(detector)),
            .classes = model.classes,
            .batch = static_cast<std::size_t>(*detector.settings().batch),
            .lists = {"images", "annotations"},
            .members = std::bind_front(coco_members, std::cref(detector)),
            .start = start};
}

}  // namespace detmetrics::runtime
