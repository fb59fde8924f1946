#include "io/formats/pictures/video.hpp"

#include <algorithm>
#include <cmath>

#include "io/join/image_finder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Every frame up to the last becomes an image, so a time taken for a frame would fill the memory.
constexpr Index most_frames = 3'000'000;

std::string frame_name(std::string_view video, Index number) {
    const std::string digits = concat(number);
    return concat(video, "/frame", std::string(6 - std::min<std::size_t>(6, digits.size()), '0'),
                  digits);
}

/// The videos of one side.
struct VideoIndex {
    struct Place {
        Index video = none;
        Index frame = none;  ///< `none` for a whole video.
    };

    Images videos{};
    std::vector<Place> of_image{};
    std::vector<Index> last_frame{};

    explicit VideoIndex(const Images& images) : of_image(images.size()) {
        const auto named = images.conditions.find("video");
        for (Index image = 0; image < images.size(); ++image) {
            const std::string& name = images.name(image);
            if (const auto frame = split_frame_name(name)) {
                of_image[image] = {videos.ids.intern(frame->first), frame->second};
                last_frame.resize(videos.size());
                Index& last = last_frame[of_image[image].video];
                last = std::max(last, frame->second);
            } else if (named != images.conditions.end() && named->second[image] == name &&
                       images.state[image] != ImageState::complete) {
                of_image[image].video = videos.ids.intern(name);
            }
        }
        last_frame.resize(videos.size());
    }
};

/// MOT17-02 and MOT17-04, or cam1 and cam2.
bool are_siblings(std::string_view one, std::string_view other) {
    const auto letters = [](std::string_view video) {
        std::string name = lowercase(file_name_of(video));
        std::erase_if(name, is_digit);
        return name;
    };
    return letters(one) == letters(other);
}

/// The truth's video for each of the detections', or `none`.
std::vector<Index> pair_videos(const Annotations& truth, Annotations& detections,
                               const Images& labelled, const Images& detected) {
    ImageFinder finder(labelled, &detected);
    std::vector<Index> paired(detected.size());
    for (Index video = 0; video < detected.size(); ++video)
        paired[video] = finder.find(detected.name(video)).image;
    // A lone file is as often named after its tracker as after its video.
    const bool lone = labelled.size() == 1 && detected.size() == 1 &&
                      (truth.images.named_after_file || detections.images.named_after_file);
    if (!lone || paired[0] != none) return paired;
    if (are_siblings(labelled.name(0), detected.name(0))) {
        throw Error(detections.source, ": it is named after the video ", detected.name(0), ", but ",
                    truth.source, " after ", labelled.name(0),
                    ". If they are one, name both alike");
    }
    detections.notes.push_back(
        concat("took ", detected.name(0), " and ", labelled.name(0), " as one video"));
    return {0};
}

/// MOT's results seldom have a class, where its truths have one.
void share_only_class(Annotations& side, const Annotations& other) {
    const std::vector<Index>& labels = other.objects.label;
    if (side.format != "mot" || side.classes.size() != 1 || side.classes[0] != unnamed_class ||
        labels.empty() || std::ranges::count(labels, labels[0]) != std::ssize(labels))
        return;
    side.classes = {{}, other.classes.numbered};
    side.classes.intern(other.classes[labels[0]]);
    side.classes.meanings.set(0, other.classes.meanings[labels[0]]);
}

/// The animals leave before a video ends. But detections long after the last label show that the
/// labelling stopped, and what those mean is for the user to say.
void add_last_frames(Annotations& truth, const VideoIndex& labelled,
                     const std::vector<Index>& ends) {
    const Index before = truth.images.size();
    std::vector<ImageSize> sizes(ends.size());
    for (Index image = 0; image < before; ++image) {
        if (const Index video = labelled.of_image[image].video; video != none)
            sizes[video] = truth.images.pixels[image];
    }
    for (Index video = 0; video < ends.size(); ++video) {
        const Index last = labelled.last_frame[video];
        if (ends[video] > last + std::max<Index>(30, last / 10)) continue;
        for (Index number = last + 1; number <= ends[video]; ++number) {
            const Frame frame = video_frame(labelled.videos.name(video), number);
            const Index image = truth.images.ids.intern(frame.name);
            truth.images.pixels.set(image, sizes[video]);
            for (const auto& [name, value] : frame.conditions)
                truth.images.conditions.set(name, image, value);
        }
    }
    if (truth.images.size() == before) return;
    truth.notes.push_back(concat("took ", counted(truth.images.size() - before, "frame"),
                                 " after the truth's last row as empty"));
}

}  // namespace

bool is_video(std::string_view path) {
    return is_among(extension_of(path), {"mp4", "avi", "mov", "mkv", "mpeg", "mpg", "flv", "webm",
                                         "m4v", "wmv", "asf", "mts"});
}

std::string video_name(std::string_view path) {
    return portable_path(is_video(path) ? path.substr(0, path.rfind('.')) : path);
}

Index frame_number(double number, int first) {
    if (number >= first && number < most_frames && number == std::floor(number))
        return static_cast<Index>(number - first);
    throw Error("the frame is ", number, ", but frames are whole numbers from ", first, " to ",
                most_frames - 1);
}

Frame video_frame(std::string_view video, Index number, ImageSize size) {
    return {.name = frame_name(video, number),
            .size = size,
            .conditions = {{"video", std::string(video)}, {"frame", concat(number)}}};
}

Frame failed_video(std::string_view video) {
    return {.name = std::string(video),
            .state = ImageState::failed,
            .conditions = {{"video", std::string(video)}}};
}

std::optional<std::pair<std::string_view, Index>> split_frame_name(std::string_view name) {
    const std::size_t slash = name.find_last_of("/\\");
    if (slash == not_found || !name.substr(slash + 1).starts_with("frame")) return std::nullopt;
    std::string_view digits = name.substr(slash + 6);
    if (is_picture(digits)) digits = digits.substr(0, digits.rfind('.'));
    const auto number = to_number<Index>(digits);
    if (digits.size() < 6 || !number || *number >= most_frames) return std::nullopt;
    return std::pair(name.substr(0, slash), *number);
}

void join_videos(Annotations& truth, Annotations& detections, bool unlabelled_stated) {
    ImageList& images = detections.images;
    const auto has_videos = [](const Images& side) { return side.conditions.contains("video"); };
    if (!has_videos(truth.images) && !has_videos(images)) return;
    share_only_class(detections, truth);
    share_only_class(truth, detections);
    const VideoIndex labelled(truth.images);
    const VideoIndex detected(images);
    if (labelled.videos.size() == 0 || detected.videos.size() == 0) return;
    const std::vector<Index> paired =
        pair_videos(truth, detections, labelled.videos, detected.videos);

    // The state of each of the truth's videos in the frames that the detections do not list.
    std::vector<std::optional<ImageState>> elsewhere(labelled.videos.size());
    const bool rows_only = has_videos(images) && !images.complete;
    Dictionary listed;
    for (Index image = 0; image < images.size(); ++image) {
        const auto [own, frame] = detected.of_image[image];
        const Index video = own == none ? none : paired[own];
        if (video == none) continue;
        if (rows_only || frame == none) elsewhere[video] = images.state[image];
        if (frame == none) continue;
        if (labelled.videos.name(video) != detected.videos.name(own))
            images.file.set(image, frame_name(labelled.videos.name(video), frame));
        listed.intern(frame_name(labelled.videos.name(video), frame));
    }
    for (Index image = 0; image < labelled.of_image.size(); ++image) {
        const auto [video, frame] = labelled.of_image[image];
        if (frame == none || !elsewhere[video]) continue;
        const std::string name = frame_name(labelled.videos.name(video), frame);
        if (listed.find(name) == none) images.state.set(images.ids.intern(name), *elsewhere[video]);
    }
    images.complete = images.complete || rows_only;

    if (!has_videos(truth.images) || truth.images.complete || unlabelled_stated) return;
    std::vector<Index> ends(labelled.videos.size());
    for (const Index image : detections.objects.image) {
        const auto [own, frame] = detected.of_image[image];
        if (frame != none && paired[own] != none)
            ends[paired[own]] = std::max(ends[paired[own]], frame);
    }
    add_last_frames(truth, labelled, ends);
}

}  // namespace detmetrics::io
