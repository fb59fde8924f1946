// A model over recordings of any length, into a file that `io::evaluate` scores. Decoding and
// resampling are left to the caller's libraries.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "detmetrics/runtime/detector.hpp"
#include "detmetrics/runtime/spectrogram.hpp"

namespace detmetrics::runtime {

/// A song, or the piece of one that a clip saw.
struct Heard {
    TimeFrequencyBox extent{};
    double score = 0;
    Index label = 0;
    std::optional<double> clip_start{};  ///< Set for a piece.
};

struct Recording {
    std::string name{};
    double seconds = 0;
    std::string failure{};  ///< Why there is no answer, or empty if there is one.
    std::vector<Heard> sounds{};
};

/// The given files and the recordings under the given folders, named from the deepest folder that
/// holds them all. Throws Error if there are none.
PictureFiles find_recordings(const std::vector<std::filesystem::path>& inputs);

/// Whether `input` is a recording, or a folder with recordings and no pictures.
bool holds_only_recordings(const std::filesystem::path& input);

class Listener {
public:
    /// A model of pictures, which looks at the clips of `front_end`.
    Listener(Detector detector, const FrontEnd& front_end, const Palette& palette,
             unsigned threads = 0);
    /// BirdBox's whole-pipeline graph, which takes samples and gives songs. The defaults for the
    /// lowest score and the gap are in its metadata. Throws Error if it is another kind of model.
    explicit Listener(std::shared_ptr<Backend> backend, std::optional<double> min_score = {},
                      std::optional<double> song_gap = {});

    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() = default;

    /// The samples per second that `hear` takes.
    [[nodiscard]] int rate() const;
    /// The model's classes, if it names them.
    [[nodiscard]] const std::vector<std::string>& classes() const;
    [[nodiscard]] const std::vector<Recording>& recordings() const { return recordings_; }

    void begin(std::string name);
    /// Takes the next samples: mono, from -1 to 1. If it throws Error, call `fail` or give up.
    void hear(std::span<const float> samples);
    void end();
    /// Gives up on this recording, whose truths will then count as missed.
    void fail(std::string reason);

    /// All that was heard, in BirdBox's layout, with each recording's duration added.
    [[nodiscard]] std::string to_json() const;
    /// The songs that score `least` or more, as a soundscape CSV.
    [[nodiscard]] std::string songs_csv(double least, std::optional<double> song_gap = {}) const;

    class Ear;

private:
    [[nodiscard]] std::string class_name(Index label) const;
    Recording& current();

    std::shared_ptr<Ear> ear_;
    std::vector<Recording> recordings_;
    std::size_t samples_ = 0;
    bool open_ = false;
};

}  // namespace detmetrics::runtime
