#include "detmetrics/runtime/spectrogram.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>
#include <vector>

#include "detmetrics/core/parallel.hpp"
#include "runtime/sound/bands.hpp"
#include "runtime/sound/noise_floor.hpp"

namespace detmetrics::runtime {
namespace {

/// BirdBox's constants, in samples or in frames.
namespace birdbox {
constexpr std::int64_t minute = 60 * std::int64_t{32'000};
constexpr std::int64_t context = 2 * std::int64_t{32'000};
constexpr std::int64_t lead = 16'000;  ///< The copy of its start that goes before a recording.
constexpr std::int64_t lead_frames = 42;
constexpr std::int64_t warm_up_frames = 100;
constexpr std::int64_t clip_frames = 252;
constexpr int picture_width = 256;
}  // namespace birdbox

FrontEnd validated(const FrontEnd& given) {
    const auto require = [](std::string_view name, double value, double least, double most) {
        if (!(value >= least && value <= most))
            throw Error("the ", name, " must be from ", least, " to ", most, ", not ", value);
    };
    const auto shape = [](const FrontEnd& f) {
        return std::tuple(f.rate, f.clip, f.fft, f.hop, f.mels, f.low, f.high, f.range);
    };
    if (given.kind != FrontEnd::Kind::plain && shape(given) != shape({given.kind}))
        throw Error("only the plain front end has settings");
    require("overlap", given.overlap, 0, 0.9);
    require("rate", given.rate, 100, 1e6);
    require("clip", given.clip, 0.1, 60);
    require("fft", given.fft, 16, 32'768);
    require("hop", given.hop, std::ceil(given.clip * given.rate / 8192), given.clip * given.rate);
    require("mels", given.mels, 0, 2048);
    require("high frequency", given.high, 0, given.rate / 2.0);
    require("low frequency", given.low, 0, given.high - 1.0 * given.rate / given.fft);
    require("range", given.range, 1, 200);
    return given;
}

Eigen::ArrayXXf decibels_of(const Eigen::ArrayXXd& power) {
    return power.max(1e-10).cast<float>().log() * (10 / std::numbers::ln10_v<float>);
}

}  // namespace

class Spectrogram::State {
public:
    State(const FrontEnd& given, unsigned threads)
        : front_end(validated(given)),
          meters(std::min(thread_count(threads), 4U), BandMeter(front_end)),
          length_(std::llround(front_end.clip * front_end.rate)),
          step_(std::llround(static_cast<double>(length_) * (1 - front_end.overlap))),
          noise_(meters[0].bands()) {}

    void push(std::span<const float> samples) {
        if (!std::ranges::all_of(samples, [](float sample) { return std::abs(sample) < 1e4; }))
            throw Error("a sample is NaN, or far outside -1 to 1");
        const std::int64_t unneeded =
            std::max(std::int64_t{0}, start_ - birdbox::context - step_ - dropped_);
        samples_.erase(samples_.begin(), samples_.begin() + unneeded);
        dropped_ += unneeded;
        samples_.insert(samples_.end(), samples.begin(), samples.end());
    }

    std::optional<Clip> next() {
        const bool covered = heard() == 0 || (start_ > 0 && start_ - step_ + length_ >= heard());
        if (finished ? covered : heard() < start_ + length_ + birdbox::context) return std::nullopt;
        Clip clip{static_cast<double>(start_) / front_end.rate};
        switch (front_end.kind) {
            case FrontEnd::Kind::pcen: clip.values = pcen(); break;
            case FrontEnd::Kind::log_floor: clip.values = log_floor(); break;
            case FrontEnd::Kind::plain: clip.values = plain(); break;
        }
        start_ += step_;
        return clip;
    }

    [[nodiscard]] std::int64_t heard() const { return dropped_ + std::ssize(samples_); }
    [[nodiscard]] int picture_width(const Clip& clip) const {
        const bool plain = front_end.kind == FrontEnd::Kind::plain;
        return plain ? static_cast<int>(clip.values.cols()) : birdbox::picture_width;
    }

    const FrontEnd front_end;
    std::vector<BandMeter> meters;
    bool finished = false;

private:
    /// Adds `count` samples from `from` on to `signal`, with silence past the end.
    void append(std::vector<float>& signal, std::int64_t from, std::int64_t count) const {
        const std::int64_t there = std::clamp(heard() - from, std::int64_t{0}, count);
        if (there > 0) {
            const auto first = samples_.begin() + (from - dropped_);
            signal.insert(signal.end(), first, first + there);
        }
        signal.resize(signal.size() + static_cast<std::size_t>(count - there));
    }

    Eigen::ArrayXXd measure(const std::vector<float>& signal, std::int64_t frames) {
        Eigen::ArrayXXd power(meters[0].bands(), frames);
        const std::int64_t parts = std::ssize(meters);
        parallel_for(meters.size(), size_of(meters), [&](Index part) {
            for (auto frame = frames * part / parts; frame < frames * (part + 1) / parts; ++frame)
                meters[part].measure(signal.data() + frame * front_end.hop, power.col(frame));
        });
        return power;
    }

    /// The power of the frames from `first` up to `end`. Frames count from `origin_`, and the
    /// negative ones lie in the lead.
    Eigen::ArrayXXd power_of(std::int64_t first, std::int64_t end) {
        const std::int64_t from = start_of(first);
        const std::int64_t count = (end - first - 1) * front_end.hop + front_end.fft;
        const std::int64_t in_lead = std::clamp(-from, std::int64_t{0}, count);
        std::vector<float> signal;
        append(signal, origin_ + birdbox::lead + from, in_lead);
        append(signal, origin_ + from + in_lead, count - in_lead);
        return measure(signal, end - first);
    }

    [[nodiscard]] std::int64_t start_of(std::int64_t frame) const {
        return (frame + birdbox::lead_frames) * front_end.hop - birdbox::lead;
    }

    /// Appends frames to those of the last clip, and returns the clip that ends with them.
    const Eigen::ArrayXXf& slide(const Eigen::ArrayXXf& fresh) {
        const Eigen::Index taken = std::min(fresh.cols(), birdbox::clip_frames);
        const Eigen::Index kept = birdbox::clip_frames - taken;
        Eigen::ArrayXXf window(fresh.rows(), birdbox::clip_frames);
        if (kept > 0) window.leftCols(kept) = window_.rightCols(kept);
        window.rightCols(taken) = fresh.rightCols(taken);
        return window_ = std::move(window);
    }

    [[nodiscard]] std::int64_t end_frame() const {
        return (start_ - origin_) / front_end.hop + birdbox::clip_frames;
    }

    void smooth(const Eigen::Ref<const Eigen::ArrayXd>& power) {
        const double squared = std::pow(1.0 * front_end.rate / front_end.hop, 2);
        const double weight = (std::sqrt(1 + 4 * squared) - 1) / (2 * squared);
        smoothed_ = (1 - weight) * smoothed_ + weight * power;
    }

    /// Each minute starts afresh, a little early, and warms up on a copy of its first frames.
    void start_minute() {
        origin_ = std::max(std::int64_t{0}, start_ - start_ % birdbox::minute - birdbox::context);
        const std::int64_t frames =
            1 + (heard() - origin_ + birdbox::lead - front_end.fft) / front_end.hop;
        const Eigen::ArrayXXd power =
            power_of(-birdbox::lead_frames, birdbox::warm_up_frames - birdbox::lead_frames);
        smoothed_ = Eigen::ArrayXd::Ones(power.rows());
        for (const auto count :
             {std::min(birdbox::warm_up_frames, frames / 4), birdbox::lead_frames}) {
            for (Eigen::Index frame = 0; frame < count; ++frame) smooth(power.col(frame));
        }
        next_frame_ = 0;
    }

    Eigen::ArrayXXf pcen() {
        if (start_ % birdbox::minute < step_) start_minute();
        const Eigen::ArrayXXd power = power_of(next_frame_, end_frame());
        next_frame_ = end_frame();
        Eigen::ArrayXXf levels(power.rows(), power.cols());
        for (Eigen::Index frame = 0; frame < power.cols(); ++frame) {
            smooth(power.col(frame));
            levels.col(frame) = (1e-6 + smoothed_).cast<float>();
        }
        levels = levels.sqrt();  // Two roots cost less than a power of 3/4.
        Eigen::ArrayXXf values = power.cast<float>();
        values = (0.35F * (1 + values / (levels * levels.sqrt())).log()).exp() - 1;
        return slide(values);
    }

    Eigen::ArrayXXf log_floor() {
        const std::int64_t end = start_ + length_;
        const Eigen::ArrayXXd power = power_of(next_frame_, end_frame());
        const Eigen::ArrayXXf decibels = decibels_of(power);
        for (Eigen::Index frame = 0; frame < power.cols(); ++frame) {
            if ((power.col(frame) > 0).any()) noise_.add(next_frame_ + frame, decibels.col(frame));
        }
        next_frame_ = end_frame();
        const std::int64_t first =
            (end - birdbox::minute - start_of(0) + front_end.hop - 1) / front_end.hop;
        return (slide(decibels).colwise() - noise_.since(first) + 3) * (100.0F / 48);
    }

    /// Each clip stands alone, and its frames are centred, as in librosa.
    Eigen::ArrayXXf plain() {
        std::vector<float> signal(static_cast<std::size_t>(front_end.fft / 2));
        append(signal, start_, length_);
        signal.resize(signal.size() + static_cast<std::size_t>(front_end.fft));
        const Eigen::ArrayXXf decibels = decibels_of(measure(signal, 1 + length_ / front_end.hop));
        const auto range = static_cast<float>(front_end.range);
        return ((decibels - decibels.maxCoeff() + range) * (100 / range)).max(0.F);
    }

    const std::int64_t length_;  ///< Of a clip. These are in samples.
    const std::int64_t step_;
    std::int64_t start_ = 0;  ///< Of the next clip.
    std::int64_t origin_ = 0;
    std::int64_t dropped_ = 0;
    std::vector<float> samples_;
    std::int64_t next_frame_ = 0;
    Eigen::ArrayXXf window_;
    Eigen::ArrayXd smoothed_;
    NoiseFloor noise_;
};

Spectrogram::Spectrogram(const FrontEnd& front_end, unsigned threads)
    : state_(std::make_unique<State>(front_end, threads)) {}
Spectrogram::Spectrogram(Spectrogram&&) noexcept = default;
Spectrogram& Spectrogram::operator=(Spectrogram&&) noexcept = default;
Spectrogram::~Spectrogram() = default;

void Spectrogram::push(std::span<const float> samples) { state_->push(samples); }
void Spectrogram::finish() { state_->finished = true; }
std::optional<Clip> Spectrogram::next() { return state_->next(); }

Picture Spectrogram::picture(const Clip& clip, const Palette& palette) const {
    const Eigen::Index width = state_->picture_width(clip);
    const Eigen::Index height = clip.values.rows();
    const auto pixels =
        std::make_shared<std::vector<std::uint8_t>>(static_cast<std::size_t>(3 * width * height));
    for (Eigen::Index x = 0; x < width; ++x) {
        const auto frame = clip.values.col((2 * x + 1) * clip.values.cols() / (2 * width));
        for (Eigen::Index y = 0; y < height; ++y) {
            const float level = std::clamp(frame[height - 1 - y] / 100 * 256, 0.0F, 255.0F);
            std::ranges::copy(palette[static_cast<std::size_t>(level)],
                              pixels->begin() + 3 * (y * width + x));
        }
    }
    return {static_cast<int>(width), static_cast<int>(height), pixels->data(), pixels};
}

TimeFrequencyBox Spectrogram::place(const Clip& clip, const Box& pixels) const {
    const FrontEnd& front_end = state_->front_end;
    const double end = static_cast<double>(state_->heard()) / front_end.rate;
    const auto seconds = [&](double x) {
        return std::min(end, clip.start + front_end.clip * x / state_->picture_width(clip));
    };
    const auto hertz = [&](double y) {
        const double share = 1 - y / static_cast<double>(clip.values.rows());
        return std::round(state_->meters[0].hertz_at(std::clamp(share, 0.0, 1.0)));
    };
    return {{seconds(pixels.x), seconds(pixels.right())}, hertz(pixels.bottom()), hertz(pixels.y)};
}

}  // namespace detmetrics::runtime
