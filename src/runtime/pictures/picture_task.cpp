// A detector over the files of pictures and videos, which are decoded while it works.
#include <algorithm>
#include <deque>
#include <future>
#include <utility>

#include "detmetrics/core/parallel.hpp"
#include "detmetrics/io/georeference.hpp"
#include "io/formats/pictures/video.hpp"
#include "io/parse/folder.hpp"
#include "report/json.hpp"
#include "runtime/model/provenance.hpp"
#include "runtime/pictures/preprocess.hpp"
#include "runtime/pictures/records.hpp"
#include "runtime/run/ahead.hpp"

namespace detmetrics::runtime {
namespace {

constexpr unsigned most_readers = 4;
/// Pictures stop waiting for their batch to fill once they hold this many pixels.
constexpr std::size_t most_waiting_pixels = 16'000'000;

/// A video's frames, a batch at a time. One that cannot be read ends them, as a failure.
struct VideoBatches {
    std::function<NextFrame()> open;
    std::string file;
    std::size_t size;
    NextFrame next{};
    bool ended = false;

    std::vector<Decoded> operator()() {
        std::vector<Decoded> batch;
        while (!ended && batch.size() < size) {
            batch.push_back(decoded_by({file}, [&](Decoded& decoded) {
                const bool first = !next;
                if (first) next = open();
                const std::optional<VideoFrame> frame = next();
                if (first && !frame) throw Error("it holds no frames");
                if (frame) decoded = {file, frame->number, frame->picture};
            }));
            ended = batch.back().picture.pixels == nullptr;
            if (ended && batch.back().failure.empty()) batch.pop_back();
        }
        return batch;
    }
};

/// Batches end at the same pictures and frames whether or not the run was interrupted.
class PictureRun {
public:
    PictureRun(Detector& detector, const Files& files, ReadPicture read, ReadVideo read_video,
               bool geojson, unsigned threads)
        : detector_(detector),
          files_(files),
          read_(std::move(read)),
          read_video_(std::move(read_video)),
          geojson_(geojson),
          readers_(std::min(thread_count(threads), most_readers)),
          batch_(static_cast<std::size_t>(*detector.settings().batch)) {}

    std::vector<Entry> next(Position from) {
        return io::is_video(files_.names[from.file]) ? next_frames(from) : next_pictures(from.file);
    }

private:
    void read_ahead() {
        for (; pending_.size() < readers_ && unread_ < files_.names.size(); ++unread_) {
            if (io::is_video(files_.names[unread_])) return;
            pending_.push_back(std::async(std::launch::async, [this, index = unread_] {
                return decoded_by({files_.names[index]}, [&](Decoded& decoded) {
                    decoded.picture = read_(files_.folder / decoded.file);
                });
            }));
        }
    }

    std::vector<Entry> next_pictures(std::size_t first) {
        unread_ = first + pending_.size();
        read_ahead();
        std::vector<Decoded> waiting;
        for (std::size_t pixels = 0; !pending_.empty() &&
                                     waiting.size() < batch_ - first % batch_ &&
                                     pixels < most_waiting_pixels;) {
            const Picture& picture = waiting.emplace_back(pending_.front().get()).picture;
            pixels += pixel_count({picture.width, picture.height});
            pending_.pop_front();
            read_ahead();
        }
        return detect(waiting);
    }

    std::vector<Entry> next_frames(Position from) {
        if (!video_) {
            const std::string& file = files_.names[from.file];
            video_.emplace(VideoBatches{
                std::bind_front(read_video_, files_.folder / file, from.frames), file, batch_});
            frames_ = video_->take();
        }
        std::vector<Entry> entries = detect(frames_);
        frames_ = video_->take();
        for (Entry& entry : entries)
            entry.tallies.more = &entry != &entries.back() || !frames_.empty();
        if (frames_.empty()) video_.reset();
        return entries;
    }

    std::vector<Entry> detect(const std::vector<Decoded>& waiting) {
        const auto georeferenced = [&](const Decoded& decoded) {
            return geojson_ ? files_.folder / decoded.file : std::filesystem::path();
        };
        std::vector<Picture> pictures;
        for (const Decoded& decoded : waiting) {
            if (!decoded.failure.empty()) continue;
            if (geojson_ && !io::is_georeferenced(georeferenced(decoded)))
                throw Error(decoded.file,
                            " has no georeference, so its detections cannot be GeoJSON. Write a "
                            ".json file");
            pictures.push_back(decoded.picture);
        }
        std::vector<Frame> answers = located([&] { return waiting.front().file; },
                                             [&] { return detector_.detect(pictures); });
        std::vector<Entry> entries;
        for (auto answer = answers.begin(); const Decoded& decoded : waiting) {
            Frame frame =
                decoded.failure.empty() ? std::move(*answer++) : Frame{.failure = decoded.failure};
            frame.timing.decode += decoded.ms;
            entries.push_back(picture_entry(decoded, frame, detector_, georeferenced(decoded)));
        }
        return entries;
    }

    Detector& detector_;
    const Files& files_;
    ReadPicture read_;
    ReadVideo read_video_;
    bool geojson_;
    std::size_t readers_;
    std::size_t batch_;
    std::size_t unread_ = 0;
    std::deque<std::future<Decoded>> pending_;
    std::optional<Ahead<std::vector<Decoded>>> video_;
    std::vector<Decoded> frames_;
};

}  // namespace

Task picture_task(Detector& detector, const ReadPicture& read, const ReadVideo& read_video,
                  const std::filesystem::path& output, unsigned threads) {
    const bool geojson = io::extension_of(output.native()) == "geojson";
    if (geojson && detector.settings().masks)
        throw Error("masks cannot go into GeoJSON. Write a .json file");
    const Model& model = detector.model();
    const std::size_t classes = std::max(model.classes.size(), model.head.classes);
    return {
        .noun = "picture",
        .headline = concat(
            detector.signature().name, ": ",
            family_names.at(static_cast<std::size_t>(model.family)),
            classes > 0 ? ", " + counted(classes, "class") : "", ", on ",
            detector.signature().device,
            model.score_floor ? concat(". It gives only scores above ", *model.score_floor) : ""),
        .provenance = report::one_line(provenance(detector)),
        .classes = model.classes,
        .batch = static_cast<std::size_t>(*detector.settings().batch),
        .lists = {"images", geojson ? "features" : "annotations"},
        .members =
            [&detector, geojson](const Summary& summary, std::size_t seen) {
                return concat(geojson ? R"("type":"FeatureCollection",)" : "",
                              coco_members(detector, summary, seen));
            },
        .start = [&detector, read, read_video, geojson,
                  threads](const Files& files) -> NextEntries {
            return std::bind_front(
                &PictureRun::next,
                std::make_shared<PictureRun>(detector, files, read, read_video, geojson, threads));
        }};
}

}  // namespace detmetrics::runtime
