#include "detmetrics/runtime/detector.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "runtime/model/batches.hpp"
#include "runtime/model/classes.hpp"
#include "runtime/model/tensors.hpp"
#include "runtime/pictures/decoded.hpp"
#include "runtime/pictures/heads.hpp"
#include "runtime/pictures/masks.hpp"
#include "runtime/pictures/merge.hpp"
#include "runtime/pictures/preprocess.hpp"
#include "runtime/pictures/tiles.hpp"
#include "runtime/run/ahead.hpp"
#include "runtime/run/stopwatch.hpp"

namespace detmetrics::runtime {
namespace {

/// A frame is tiled if fitting it to the model would shrink it by more than this.
constexpr double most_shrinking = 3;
constexpr int smallest_tile = 32;
constexpr int largest_batch = 256;
constexpr int gpu_batch = 8;
/// How often tiles are halved for a flock that fills the model's output.
constexpr int most_halvings = 2;

}  // namespace

void check_settings(const Settings& settings) {
    if (!(settings.min_score >= 0 && settings.min_score <= 1))
        throw Error("the lowest score must be from 0 to 1, not ", settings.min_score);
    if (const double every = settings.every.value_or(1); !(every > 0 && std::isfinite(every)))
        throw Error("the seconds between frames must be above 0, not ", every);
    if (const auto [low, high] = settings.pixel_range.value_or(std::array{0.0, 1.0});
        !(low < high && std::isfinite(high - low)))
        throw Error("a pixel range runs from black up to white, not from ", low, " to ", high);
    if (const double iou = settings.nms_iou.value_or(1); !(iou > 0 && iou <= 1))
        throw Error("the IoU for NMS must be above 0 and at most 1, not ", iou);
    if (const int tile = settings.tile.value_or(0); tile != 0 && tile < smallest_tile) {
        throw Error("a tile must be ", smallest_tile, " pixels or more, or 0 for no tiles, not ",
                    tile);
    }
    if (!(settings.overlap >= 0 && settings.overlap <= 0.9))
        throw Error("the overlap is a share of a tile, from 0 to 0.9, not ", settings.overlap);
    if (const int batch = settings.batch.value_or(1); batch < 1 || batch > largest_batch)
        throw Error("a batch must hold 1 to ", largest_batch, " pictures, not ", batch);
}

namespace {

bool on_gpu(const Signature& signature) {
    return signature.device == "cuda" || signature.device == "tensorrt";
}

/// The window of a mosaic, which is read already shrunk if it is too large to hold.
Decoded window_of(const Picture& mosaic, const Placement& placement) {
    constexpr std::size_t most_pixels = 32'000'000;
    const auto [width, height] = placement.source.size;
    const auto [across, down] = placement.target.size;
    const Size shrunk{std::min(width, 2 * across), std::min(height, 2 * down)};
    const Size size =
        pixel_count(placement.source.size) <= most_pixels ? placement.source.size : shrunk;
    return decoded_by(
        {}, [&](Decoded& window) { window.picture = mosaic.read_window(placement.source, size); });
}

/// Moves detections from the model's input to the picture. Boxes are clipped to their window, and
/// what lies in the padding is dropped.
void move_to_picture(std::vector<Detection>& detections, const Placement& placement, bool points) {
    const Box window = placement.source.box();
    for (Detection& found : detections) {
        const Box box = found.box = placement.in_picture(found.box);
        if (points) continue;
        const double x = std::max(box.x, window.x);
        const double y = std::max(box.y, window.y);
        found.box = {x, y, std::min(box.right(), window.right()) - x,
                     std::min(box.bottom(), window.bottom()) - y};
    }
    std::erase_if(detections, [&](const Detection& found) {
        const Point centre = found.box.centre();
        return !(found.box.width > 0 && found.box.height > 0 && centre.x >= window.x &&
                 centre.y >= window.y && centre.x <= window.right() && centre.y <= window.bottom());
    });
}

}  // namespace

/// One picture, and the windows through which the model looks at it.
struct Detector::Job {
    const Picture* picture;
    Frame* frame;
    Tiling tiling;
    std::vector<std::vector<Detection>> seen{};
};

struct Detector::View {
    Job* job;
    Placement placement;
    bool overview;
};

Detector::Detector(std::shared_ptr<Backend> backend, Settings settings, const ModelConfig& config)
    : backend_(std::move(backend)), settings_(std::move(settings)) {
    check_settings(settings_);
    model_ = recognise(*backend_, config);
    only_ = choose_classes(model_, settings_, warnings_);
    if (settings_.masks && !model_.head.masks)
        throw Error(signature().name, ": masks can be kept only from a Mask R-CNN that gives them");
    if (!settings_.masks) model_.head.masks.reset();
    if (!settings_.nms_iou) settings_.nms_iou = model_.nms_iou;
    if (!settings_.tile) settings_.tile = model_.tile;
    choose_batch();
    if (model_.score_floor > settings_.min_score && model_.most_batch != 0) {
        warnings_.push_back(concat(
            signature().name, " was exported with NMS inside, which drops all that scores ",
            *model_.score_floor,
            " or less. So AP and the highest recall are too low: export it without nms=True"));
    }
}

void Detector::choose_batch() {
    if (model_.batch != 0 && settings_.batch.value_or(model_.batch) != model_.batch) {
        throw Error(signature().name, ": it takes only batches of ", model_.batch, ", not ",
                    *settings_.batch);
    }
    if (model_.batch != 0) settings_.batch = model_.batch;
    const int wanted = settings_.batch.value_or(on_gpu(signature()) ? gpu_batch : 1);
    int batch =
        model_.batch == 0 && model_.most_batch != 0 ? std::min(wanted, model_.most_batch) : wanted;
    settings_.batch = batch;
    check_settings(settings_);
    if (model_.batch != 0) proven_batch_ = static_cast<std::size_t>(batch);
    if (model_.batch == 0 && batch > 1) {
        const Agreement trial = try_batch(*backend_, model_, static_cast<std::size_t>(batch));
        if (trial == Agreement::agrees) proven_batch_ = static_cast<std::size_t>(batch);
        if (trial == Agreement::differs) settings_.batch = batch = 1;
    }
    if (batch == wanted) return;
    warnings_.push_back(concat(signature().name, " does not answer for a batch of ", wanted,
                               " as it does for single pictures, so it gets ", batch,
                               " at a time"));
}

Size Detector::tile_for(Size frame) const {
    if (settings_.tile) return settings_.tile == 0 ? frame : Size{*settings_.tile, *settings_.tile};
    const Preprocessing& input = model_.input;
    // A probability map is learnt at one scale, so its frames are not shrunk at all.
    const bool fits = model_.family == Family::heatmap
                          ? frame.width <= input.size.width && frame.height <= input.size.height
                          : scale_within(frame, input.size) * most_shrinking >= 1;
    if (fits) return frame;
    const int side = std::min(input.size.width, input.size.height);
    return input.multiple == 0 ? input.size : Size{side, side};
}

Frame Detector::detect(const Picture& picture) {
    return std::move(detect(std::span(&picture, 1)).front());
}

std::vector<Frame> Detector::detect(std::span<const Picture> pictures) {
    std::vector<Frame> frames(pictures.size());
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < pictures.size(); ++i) {
        const Size size = frames[i].size = {pictures[i].width, pictures[i].height};
        if (size.width < 1 || size.height < 1 ||
            (pictures[i].pixels == nullptr && !pictures[i].read_window))
            throw Error("the picture has no pixels");
        jobs.push_back({&pictures[i], &frames[i], Tiling(size, tile_for(size), settings_.overlap)});
    }
    look(jobs);
    for (Job& job : jobs) {
        for (int i = 0; i < most_halvings && job.frame->capped && settings_.tile != 0; ++i) {
            const int longer = std::max(job.tiling.tile.width, job.tiling.tile.height);
            const int side = std::max(smallest_tile, longer / 2);
            job = {job.picture, job.frame,
                   Tiling(job.tiling.frame, {side, side}, settings_.overlap)};
            job.frame->capped = false;
            look(std::span(&job, 1));
        }
        Stopwatch watch;
        Frame& frame = *job.frame;
        if (!frame.failure.empty()) continue;
        if (job.tiling.windows.size() > 1) frame.tiles = job.tiling.windows.size();
        frame.detections =
            frame.tiles > 0 ? merge_tiles(job.tiling, job.seen) : std::move(job.seen.front());
        std::ranges::stable_sort(frame.detections, std::greater{}, &Detection::score);
        frame.timing.postprocess += watch.lap();
    }
    return frames;
}

/// The outputs for the pictures that are in `batch_`.
std::vector<Tensor> Detector::forward_pass(std::span<const View> views) {
    const Size input = views.front().placement.input;
    const std::size_t places = std::max(views.size(), static_cast<std::size_t>(model_.batch));
    Batch batch{batch_, input, {places, input}};
    for (std::size_t i = 0; i < views.size() && model_.input.pad_to.width > 0; ++i)
        batch.unpadded[i] = views[i].placement.target.size;
    // For each new shape TensorRT builds an engine, and cuDNN tries its algorithms. That is no
    // latency.
    if (on_gpu(signature()) && std::ranges::count(warm_, std::pair(input, places)) == 0) {
        warm_.emplace_back(input, places);
        forward(*backend_, batch, model_.outputs);
    }
    Stopwatch watch;
    std::vector<Tensor> outputs = forward(*backend_, batch, model_.outputs);
    const double each = watch.lap() / static_cast<double>(views.size());
    for (const View& view : views) view.job->frame->timing.inference += each;
    if (places <= proven_batch_) return outputs;
    const Agreement last = try_last(*backend_, model_, batch, outputs);
    if (last == Agreement::agrees) proven_batch_ = places;
    if (last == Agreement::differs) {
        throw Error("the model finds nothing in the last picture of a batch of ", places,
                    ", but does when it gets that picture alone. Pass --batch 1 --restart");
    }
    return outputs;
}

void Detector::look(std::span<Job> jobs) {
    const bool points = model_.family == Family::heatmap;
    std::vector<View> views;
    for (Job& job : jobs) {
        for (const Window& window : job.tiling.windows)
            views.push_back({&job, place(window, model_.input, false), false});
        if (job.tiling.windows.size() > 1 && !points)
            views.push_back({&job, place({.size = job.tiling.frame}, model_.input, true), true});
    }

    const auto in_mosaic = [](const View& view) { return view.job->picture->pixels == nullptr; };
    std::optional<Ahead<Decoded>> windows;
    if (std::ranges::any_of(views, in_mosaic)) {
        windows.emplace([&, next = views.begin()]() mutable -> Decoded {
            next = std::find_if(next, views.end(), in_mosaic);
            if (next == views.end()) return {};
            const View& view = *next++;
            return window_of(*view.job->picture, view.placement);
        });
    }

    for (std::span<const View> left = views; !left.empty();) {
        const Size input = left.front().placement.input;
        const std::size_t most = std::min(left.size(), static_cast<std::size_t>(*settings_.batch));
        std::size_t count = 1;
        while (count < most && left[count].placement.input == input) ++count;
        const std::size_t places = std::max(count, static_cast<std::size_t>(model_.batch));
        const std::size_t values = 3 * pixel_count(input);

        Stopwatch watch;
        // The buffer is used again, unless the backend has kept hold of it.
        if (batch_.use_count() != 1) batch_ = std::make_shared<std::vector<float>>();
        batch_->resize(std::max(batch_->size(), places * values));
        const std::span planes(*batch_);
        std::ranges::fill(planes.subspan(count * values, (places - count) * values), 0.0F);
        for (std::size_t i = 0; i < count; ++i) {
            Frame& frame = *left[i].job->frame;
            const Picture* picture = left[i].job->picture;
            Placement placement = left[i].placement;
            const Decoded window = in_mosaic(left[i]) ? windows->take() : Decoded();
            if (in_mosaic(left[i])) {
                picture = &window.picture;
                placement.source = {.size = {picture->width, picture->height}};
                frame.timing.decode += window.ms;
                if (!window.failure.empty()) frame.failure = window.failure;
                watch.lap();
            }
            if (window.failure.empty())
                preprocess(*picture, placement, model_.input, planes.subspan(i * values, values));
            frame.timing.preprocess += watch.lap();
        }
        const std::vector<Tensor> outputs = forward_pass(left.first(count));
        watch.lap();

        for (std::size_t i = 0; i < count; ++i) {
            Answer answer = decode(model_.head, outputs, i, places, input,
                                   static_cast<float>(settings_.min_score));
            for (std::size_t row = 0; row < answer.masks.size(); ++row) {
                Detection& found = answer.detections[row];
                found.mask = cut_mask(answer.masks[row], found.box, left[i].placement,
                                      left[i].job->picture->height);
            }
            keep_classes(answer.detections, model_, only_);
            if (settings_.nms_iou) suppress(answer.detections, *settings_.nms_iou);
            move_to_picture(answer.detections, left[i].placement, points);
            left[i].job->seen.push_back(std::move(answer.detections));
            Frame& frame = *left[i].job->frame;
            if (answer.has_nan) frame.failure = "the model's output holds NaN";
            frame.capped = frame.capped || (answer.full && !left[i].overview);
            frame.timing.postprocess += watch.lap();
        }
        left = left.subspan(count);
    }
}

}  // namespace detmetrics::runtime
