// The two ways in which a model hears: through spectrograms, or by taking the samples itself.
#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "detmetrics/runtime/listener.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

class Listener::Ear {
public:
    Ear() = default;
    Ear(const Ear&) = delete;
    Ear& operator=(const Ear&) = delete;
    virtual ~Ear() = default;

    /// Forgets the last recording.
    virtual void reset() = 0;
    virtual void hear(std::span<const float> samples, bool last, std::vector<Heard>& sounds) = 0;
    /// All that decides what it hears, for the record.
    [[nodiscard]] virtual nlohmann::ordered_json description() const = 0;

    int rate = 0;
    double song_gap = 0.1;
    std::vector<std::string> classes;
};

std::shared_ptr<Listener::Ear> clip_ear(Detector detector, const FrontEnd& front_end,
                                        const Palette& palette, unsigned threads);
std::shared_ptr<Listener::Ear> pipeline_ear(std::shared_ptr<Backend> backend,
                                            std::optional<double> min_score,
                                            std::optional<double> song_gap);

}  // namespace detmetrics::runtime
