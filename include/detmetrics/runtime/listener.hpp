// From the samples of a recording of any length to sound events. Decoding and resampling are left
// to the caller's libraries.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "detmetrics/runtime/detector.hpp"
#include "detmetrics/runtime/spectrogram.hpp"

namespace detmetrics::runtime {

/// A song, the piece of one that a clip saw, or a window in which a class was scored.
struct SoundEvent {
    TimeFrequencyBox extent{};
    double score = 0;
    Index label = 0;
    std::optional<double> clip_start{};  ///< Set for a piece.
};

/// The next block of a recording: mono, from -1 to 1. It is empty at the end.
using NextSamples = std::function<std::vector<float>()>;
/// Opens a file, to be read at `rate`. Both functions throw Error with the reason if they cannot.
using ReadRecording = std::function<NextSamples(const std::filesystem::path&, int rate)>;

struct Listener {
    /// Pieces are merged into songs before they are scored. Windows have no frequencies.
    enum class Events : std::uint8_t { pieces, songs, windows };

    Events events = Events::pieces;
    std::string name{};
    int rate = 0;  ///< The samples per second that it takes.
    double song_gap = 0.1;
    std::vector<std::string> classes{};  ///< By class number. Empty if they have no names.
    std::size_t class_count = 0;         ///< 0 if the model does not tell.
    std::vector<Index> only{};           ///< The classes that are kept, or none if all are.
    std::string provenance{};            ///< All that decides its answers, as JSON.
    /// The events of one whole recording.
    std::function<std::vector<SoundEvent>(const NextSamples&)> detect{};
};

/// A model of pictures, which looks at the clips of `front_end`.
Listener on_spectrograms(Detector detector, const FrontEnd& front_end, const Palette& palette,
                         unsigned threads = 0);

/// Whether a model takes a row of samples, and nothing else.
bool is_classifier(const Signature& signature);

/// A model from a window of samples to a score for each class, such as BirdNET or Perch. `overlap`
/// is the share of a window that the next one repeats. Throws Error if nothing tells its rate.
Listener classifier(std::shared_ptr<Backend> backend, const Settings& settings = {},
                    ModelConfig config = {}, double overlap = 0);

/// BirdBox's whole-pipeline graph, which takes samples and gives songs. The defaults for the lowest
/// score and the gap are in its metadata. Throws Error if it is another kind of model.
Listener whole_pipeline(std::shared_ptr<Backend> backend, std::optional<double> min_score = {},
                        std::optional<double> song_gap = {});

}  // namespace detmetrics::runtime
