#include "runtime/sound/front_ends.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "runtime/model/provenance.hpp"

namespace detmetrics::runtime {
namespace {

class ClipEar final : public Listener::Ear {
public:
    ClipEar(Detector detector, const FrontEnd& front_end, const Palette& palette, unsigned threads)
        : detector_(std::move(detector)),
          front_end_(front_end),
          palette_(palette),
          threads_(threads),
          spectrogram_(front_end, threads) {
        rate = front_end.rate;
        classes = detector_.model().classes;
    }

    void reset() override { spectrogram_ = Spectrogram(front_end_, threads_); }

    void hear(std::span<const float> samples, bool last, std::vector<Heard>& sounds) override {
        spectrogram_.push(samples);
        if (last) spectrogram_.finish();
        std::vector<Clip> clips;
        while (std::optional<Clip> clip = spectrogram_.next()) {
            clips.push_back(std::move(*clip));
            if (std::ssize(clips) == detector_.settings().batch)
                look(std::exchange(clips, {}), sounds);
        }
        look(clips, sounds);
    }

    [[nodiscard]] nlohmann::ordered_json description() const override {
        nlohmann::ordered_json json = provenance(detector_);
        const FrontEnd& own = front_end_;
        json["front_end"] = {{"name", FrontEnd::kind_names.at(static_cast<std::size_t>(own.kind))},
                             {"overlap", own.overlap},
                             {"rate", own.rate},
                             {"clip", own.clip},
                             {"fft", own.fft},
                             {"hop", own.hop},
                             {"mels", own.mels},
                             {"low", own.low},
                             {"high", own.high}};
        if (own.kind == FrontEnd::Kind::plain) json["front_end"]["range"] = own.range;
        return json;
    }

private:
    void look(const std::vector<Clip>& clips, std::vector<Heard>& sounds) {
        std::vector<Picture> pictures;
        pictures.reserve(clips.size());
        for (const Clip& clip : clips) pictures.push_back(spectrogram_.picture(clip, palette_));
        for (auto clip = clips.begin(); const Frame& frame : detector_.detect(pictures)) {
            if (!frame.failure.empty()) throw Error("at ", clip->start, " s, ", frame.failure);
            for (const Detection& found : frame.detections) {
                const TimeFrequencyBox extent = spectrogram_.place(*clip, found.box);
                if (extent.time.start < extent.time.end)
                    sounds.push_back({extent, found.score, found.label, clip->start});
            }
            ++clip;
        }
    }

    Detector detector_;
    FrontEnd front_end_;
    Palette palette_;
    unsigned threads_;
    Spectrogram spectrogram_;
};

/// The graph gets a stretch at a time. A minute before each keeps its front end and its clips as
/// they would be in the whole recording, and half a minute after lets songs end.
class PipelineEar final : public Listener::Ear {
public:
    PipelineEar(std::shared_ptr<Backend> backend, std::optional<double> min_score,
                std::optional<double> gap)
        : backend_(std::move(backend)) {
        const Signature& signature = backend_->signature();
        std::set<std::string_view> inputs;
        for (const Input& input : signature.inputs) inputs.insert(input.name);
        if (inputs != std::set<std::string_view>{"audio", "conf", "song_gap"}) {
            throw Error(signature.name,
                        ": it does not take samples, so state the front end that it ",
                        "was trained on with --front-end: ", examples(FrontEnd::kind_names));
        }
        rate = static_cast<int>(stated("sample_rate", {}, 100, 1e6));
        shortest_ = samples_in(stated("min_audio_seconds", 3, 0, 60));
        min_score_ = min_score ? *min_score : stated("default_conf", {}, 0, 1);
        song_gap = gap ? *gap : stated("default_song_gap", song_gap, 0, 3600);
        if (!(min_score_ >= 0 && min_score_ <= 1))
            throw Error("the lowest score must be from 0 to 1, not ", min_score_);
        if (const auto names = signature.metadata.find("names"); names != signature.metadata.end())
            classes = names_in(names->second);
    }

    void reset() override {
        samples_.clear();
        first_ = own_start_ = 0;
    }

    void hear(std::span<const float> samples, bool last, std::vector<Heard>& sounds) override {
        samples_.insert(samples_.end(), samples.begin(), samples.end());
        while (samples_.size() > samples_in(own_start_ + stretch + after - first_)) {
            const double own_end = own_start_ + stretch;
            listen(samples_in(own_end + after - first_), own_end, sounds);
            const auto done = static_cast<std::ptrdiff_t>(samples_in(own_end - before - first_));
            samples_.erase(samples_.begin(), samples_.begin() + done);
            first_ = own_end - before;
            own_start_ = own_end;
        }
        if (last) listen(samples_.size(), HUGE_VAL, sounds);
    }

    [[nodiscard]] nlohmann::ordered_json description() const override {
        const Signature& signature = backend_->signature();
        return {{"model", {{"name", signature.name}, {"sha256", signature.sha256}}},
                {"settings", {{"device", signature.device}, {"min_score", min_score_}}},
                {"front_end", {{"name", "in the model"}, {"rate", rate}}}};
    }

private:
    static constexpr double before = 60;
    static constexpr double stretch = 240;
    static constexpr double after = 30;
    static constexpr std::size_t columns = 8;

    [[nodiscard]] std::size_t samples_in(double seconds) const {
        return static_cast<std::size_t>(seconds * rate);
    }

    [[nodiscard]] double stated(std::string_view key, std::optional<double> value, double least,
                                double most) const {
        const Signature& signature = backend_->signature();
        if (const auto entry = signature.metadata.find(key); entry != signature.metadata.end())
            value = to_number(entry->second);
        if (value >= least && value <= most) return *value;
        throw Error(signature.name, ": its metadata has no usable '", key, "'");
    }

    [[nodiscard]] std::vector<std::string> names_in(const std::string& json) const {
        ModelConfig config;
        located([&] { return concat(backend_->signature().name, ", its 'names'"); },
                [&] { config.fill_from(concat(R"({"classes": )", json, '}')); });
        return config.classes.value_or(std::vector<std::string>());
    }

    void listen(std::size_t count, double own_end, std::vector<Heard>& sounds) {
        std::vector<Tensor> inputs;
        for (const Input& input : backend_->signature().inputs) {
            std::vector values{static_cast<float>(input.name == "conf" ? min_score_ : song_gap)};
            if (input.name == "audio") {
                values.assign(samples_.data(), samples_.data() + count);
                values.resize(std::max(count, shortest_));
            }
            const Dimensions shape{std::ssize(values)};
            inputs.push_back(Tensor::holding(input.name, shape, std::move(values)));
        }
        const std::vector<Tensor> outputs = backend_->forward(inputs);
        const auto songs = std::ranges::find(outputs, "detections", &Tensor::name);
        if (songs == outputs.end() || songs->shape.size() != 2 || songs->shape[1] != columns)
            throw Error("the model has no output 'detections' of ", columns, " columns");
        const double end = first_ + static_cast<double>(count) / rate;
        for (std::size_t at = 0; at < songs->values.size(); at += columns) {
            const auto row = songs->values.subspan(at, columns);
            const auto most = static_cast<float>(classes.empty() ? 1'000'000 : classes.size());
            if (!(row[7] >= 0 && row[7] < most)) throw Error("the model gave the class ", row[7]);
            if (!std::isfinite(row[5])) throw Error("the model gave the score ", row[5]);
            Heard song{{{first_ + row[0], std::min(end, first_ + row[1])}, row[2], row[3]},
                       row[5],
                       static_cast<Index>(row[7])};
            TimeSpan& time = song.extent.time;
            // The stretch before has such a song already, as far as it could hear.
            if (own_start_ > 0 && time.start < own_start_) time.start = own_start_ + after;
            if (time.start >= std::min(time.end, own_end)) continue;
            validate(bounds(song.extent));
            sounds.push_back(song);
        }
    }

    std::shared_ptr<Backend> backend_;
    double min_score_ = 0;
    std::size_t shortest_ = 0;
    std::vector<float> samples_;
    double first_ = 0;  ///< The time of the first of those.
    double own_start_ = 0;
};

}  // namespace

std::shared_ptr<Listener::Ear> clip_ear(Detector detector, const FrontEnd& front_end,
                                        const Palette& palette, unsigned threads) {
    return std::make_shared<ClipEar>(std::move(detector), front_end, palette, threads);
}

std::shared_ptr<Listener::Ear> pipeline_ear(std::shared_ptr<Backend> backend,
                                            std::optional<double> min_score,
                                            std::optional<double> song_gap) {
    return std::make_shared<PipelineEar>(std::move(backend), min_score, song_gap);
}

}  // namespace detmetrics::runtime
