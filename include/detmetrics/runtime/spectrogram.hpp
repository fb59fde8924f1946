// From samples to the pictures that a model of sound looks at, a clip at a time. A model suits only
// the front end that it was trained on, and fails silently on another, so none is ever guessed.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "detmetrics/geometry/time.hpp"
#include "detmetrics/runtime/picture.hpp"

namespace detmetrics::runtime {

/// The defaults are BirdBox's. docs/sound.md has the formulas.
struct FrontEnd {
    enum class Kind : std::uint8_t {
        pcen,       ///< Per-channel energy normalisation.
        log_floor,  ///< Decibels above each band's noise in the last minute.
        plain,      ///< Decibels below the loudest point of the clip.
    };
    static constexpr std::array<std::string_view, 3> kind_names{"pcen", "log-floor", "plain"};

    Kind kind;
    double overlap = 0.5;  ///< The share of a clip that the next one repeats.

    // Only a plain front end may change the rest.
    int rate = 32'000;  ///< Samples per second.
    double clip = 3;    ///< Seconds.
    int fft = 2048;
    int hop = 375;
    int mels = 256;  ///< With 0, the rows are the bins of the FFT from `low` to `high`.
    double low = 50;
    double high = 15'000;
    double range = 80;  ///< The decibels that the colours span.
};

/// Colours from the quietest value to the loudest.
using Palette = std::array<std::array<std::uint8_t, 3>, 256>;

struct Clip {
    double start = 0;
    /// A row for each band, lowest first, and a column for each frame. The colours span 0 to 100.
    Eigen::ArrayXXf values{};
};

/// The front end of one recording. It holds only the samples that have not yet become clips.
class Spectrogram {
public:
    /// Throws Error if a setting is out of range.
    explicit Spectrogram(const FrontEnd& front_end, unsigned threads = 0);
    Spectrogram(Spectrogram&&) noexcept;
    Spectrogram& operator=(Spectrogram&&) noexcept;
    ~Spectrogram();

    /// Takes the next samples: mono, from -1 to 1, at the front end's rate.
    void push(std::span<const float> samples);
    /// Says that there are no more. Silence completes the last clip.
    void finish();
    /// The next clip, or nothing if it needs more samples or the recording is over.
    std::optional<Clip> next();

    /// The clip in colour, with high frequencies on top.
    [[nodiscard]] Picture picture(const Clip& clip, const Palette& palette) const;
    /// What a box on that picture stands for.
    [[nodiscard]] TimeFrequencyBox place(const Clip& clip, const Box& pixels) const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace detmetrics::runtime
