// BirdBox's whole-pipeline graph gets a stretch at a time. A minute before each keeps its front end
// and its clips as they would be in the whole recording, and half a minute after lets songs end.
#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "detmetrics/runtime/listener.hpp"
#include "report/json.hpp"
#include "runtime/model/families.hpp"
#include "runtime/model/provenance.hpp"

namespace detmetrics::runtime {
namespace {

struct WholePipeline {
    static constexpr double before = 60;
    static constexpr double stretch = 240;
    static constexpr double after = 30;
    static constexpr std::size_t columns = 8;

    std::shared_ptr<Backend> backend;
    double rate;
    double shortest;  ///< The seconds that the graph needs.
    double min_score;
    double song_gap;
    std::size_t classes;

    [[nodiscard]] std::size_t samples_in(double seconds) const {
        return static_cast<std::size_t>(seconds * rate);
    }

    std::vector<SoundEvent> operator()(const NextSamples& next) const {
        std::vector<SoundEvent> songs;
        std::vector<float> samples;
        double first = 0;  // The time of the first of those.
        TimeSpan own{0, stretch};
        for (std::vector<float> block; !(block = next()).empty();) {
            samples.insert(samples.end(), block.begin(), block.end());
            while (samples.size() > samples_in(own.end + after - first)) {
                listen(std::span(samples).first(samples_in(own.end + after - first)), first, own,
                       songs);
                const auto done = static_cast<std::ptrdiff_t>(samples_in(own.end - before - first));
                samples.erase(samples.begin(), samples.begin() + done);
                first = own.end - before;
                own = {own.end, own.end + stretch};
            }
        }
        listen(samples, first, {own.start, HUGE_VAL}, songs);
        return songs;
    }

    /// Adds the songs that start within `own`.
    void listen(std::span<const float> samples, double first, TimeSpan own,
                std::vector<SoundEvent>& songs) const {
        std::vector<Tensor> inputs;
        for (const Input& input : backend->signature().inputs) {
            std::vector values{static_cast<float>(input.name == "conf" ? min_score : song_gap)};
            if (input.name == "audio") {
                values.assign(samples.begin(), samples.end());
                values.resize(std::max(samples.size(), samples_in(shortest)));
            }
            const Dimensions shape{std::ssize(values)};
            inputs.push_back(Tensor::holding(input.name, shape, std::move(values)));
        }
        const std::vector<Tensor> outputs = backend->forward(inputs);
        const auto table = std::ranges::find(outputs, "detections", &Tensor::name);
        if (table == outputs.end() || table->shape.size() != 2 || table->shape[1] != columns)
            throw Error("the model has no output 'detections' of ", columns, " columns");
        const double end = first + static_cast<double>(samples.size()) / rate;
        for (std::size_t at = 0; at < table->values.size(); at += columns) {
            const auto row = table->values.subspan(at, columns);
            const auto most = static_cast<float>(classes == 0 ? 1'000'000 : classes);
            if (!(row[7] >= 0 && row[7] < most)) throw Error("the model gave the class ", row[7]);
            if (!std::isfinite(row[5])) throw Error("the model gave the score ", row[5]);
            SoundEvent song{{{first + row[0], std::min(end, first + row[1])}, row[2], row[3]},
                            row[5],
                            static_cast<Index>(row[7])};
            TimeSpan& time = song.extent.time;
            // The stretch before has such a song already, as far as it could hear.
            if (own.start > 0 && time.start < own.start) time.start = own.start + after;
            if (time.start >= std::min(time.end, own.end)) continue;
            validate(bounds(song.extent));
            songs.push_back(song);
        }
    }
};

}  // namespace

Listener whole_pipeline(std::shared_ptr<Backend> backend, std::optional<double> min_score,
                        std::optional<double> song_gap) {
    const Signature& signature = backend->signature();
    std::set<std::string_view> inputs;
    for (const Input& input : signature.inputs) inputs.insert(input.name);
    if (inputs != std::set<std::string_view>{"audio", "conf", "song_gap"}) {
        throw Error(signature.name, ": it does not take samples, so state the front end that it ",
                    "was trained on with --front-end: ", examples(FrontEnd::kind_names));
    }
    const auto stated = [&](std::string_view key, std::optional<double> value, double least,
                            double most) {
        if (signature.metadata.contains(key)) value = to_number(metadata(signature, key));
        if (value >= least && value <= most) return *value;
        throw Error(signature.name, ": its metadata has no usable '", key, "'");
    };
    Listener listener{.events = Listener::Events::songs,
                      .name = signature.name,
                      .rate = static_cast<int>(stated("sample_rate", {}, 100, 1e6))};
    listener.song_gap =
        song_gap ? *song_gap : stated("default_song_gap", listener.song_gap, 0, 3600);
    const double least = min_score ? *min_score : stated("default_conf", {}, 0, 1);
    if (!(least >= 0 && least <= 1))
        throw Error("the lowest score must be from 0 to 1, not ", least);
    if (const std::string_view names = metadata(signature, "names"); !names.empty()) {
        ModelConfig config;
        located([&] { return concat(signature.name, ", its 'names'"); },
                [&] { config.fill_from(concat(R"({"classes": )", names, '}')); });
        listener.classes = *config.classes;
    }
    report::Json json = provenance(signature);
    json["settings"].update({{"min_score", least}, {"song_gap", listener.song_gap}});
    json["front_end"] = {{"name", "in the model"}, {"rate", listener.rate}};
    listener.provenance = report::one_line(json);
    const double shortest = stated("min_audio_seconds", 3, 0, 60);
    listener.detect = WholePipeline{std::move(backend), 1.0 * listener.rate,    shortest, least,
                                    listener.song_gap,  listener.classes.size()};
    return listener;
}

}  // namespace detmetrics::runtime
