// A model of pictures hears through the clips of a spectrogram.
#include <utility>

#include "detmetrics/runtime/listener.hpp"
#include "report/json.hpp"
#include "runtime/model/provenance.hpp"

namespace detmetrics::runtime {
namespace {

std::vector<SoundEvent> events_in_clips(Detector& detector, Spectrogram spectrogram,
                                        const Palette& palette, const NextSamples& next) {
    std::vector<SoundEvent> events;
    std::vector<Clip> clips;
    std::vector<Picture> pictures;
    const auto look = [&] {
        for (auto clip = clips.begin(); const Frame& frame : detector.detect(pictures)) {
            if (!frame.failure.empty()) throw Error("at ", clip->start, " s, ", frame.failure);
            for (const Detection& found : frame.detections) {
                const TimeFrequencyBox extent = spectrogram.place(*clip, found.box);
                if (extent.time.start < extent.time.end)
                    events.push_back({extent, found.score, found.label, clip->start});
            }
            ++clip;
        }
        clips.clear();
        pictures.clear();
    };
    for (bool last = false; !last;) {
        const std::vector<float> samples = next();
        spectrogram.push(samples);
        last = samples.empty();
        if (last) spectrogram.finish();
        while (std::optional<Clip> clip = spectrogram.next()) {
            pictures.push_back(spectrogram.picture(clips.emplace_back(std::move(*clip)), palette));
            if (std::ssize(clips) == detector.settings().batch) look();
        }
    }
    look();
    return events;
}

}  // namespace

Listener on_spectrograms(Detector detector, const FrontEnd& front_end, const Palette& palette,
                         unsigned threads) {
    const Spectrogram validated(front_end, 1);
    const auto& [kind, overlap, rate, clip, fft, hop, mels, low, high, range] = front_end;
    report::Json json = provenance(detector);
    json["front_end"] = {{"name", FrontEnd::kind_names.at(static_cast<std::size_t>(kind))},
                         {"overlap", overlap},
                         {"rate", rate},
                         {"clip", clip},
                         {"fft", fft},
                         {"hop", hop},
                         {"mels", mels},
                         {"low", low},
                         {"high", high}};
    if (kind == FrontEnd::Kind::plain)
        json["front_end"].update({{"range", range}, {"colours", palette[128]}});
    Listener listener{.name = detector.signature().name,
                      .rate = rate,
                      .classes = detector.model().classes,
                      .only = detector.only(),
                      .provenance = report::one_line(json)};
    listener.detect = [=, own = std::move(detector)](const NextSamples& next) mutable {
        return events_in_clips(own, Spectrogram(front_end, threads), palette, next);
    };
    return listener;
}

}  // namespace detmetrics::runtime
