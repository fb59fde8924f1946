// A classifier of sound scores every class in each window of samples.
#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "detmetrics/runtime/listener.hpp"
#include "report/json.hpp"
#include "runtime/model/classes.hpp"
#include "runtime/model/families.hpp"
#include "runtime/model/provenance.hpp"
#include "runtime/model/tensors.hpp"

namespace detmetrics::runtime {
namespace {

struct Classifier {
    std::shared_ptr<Backend> backend;
    Model model{};
    std::vector<Index> only{};
    double min_score = 0;
    int rate = 0;
    std::size_t length = 0;  ///< The samples in a window.
    std::size_t step = 0;
    std::size_t batch = 1;

    /// `windows` follow one another. Silence fills a batch of fixed size.
    [[nodiscard]] std::vector<Tensor> outputs_for(std::vector<float> windows) const {
        const Input& input = backend->signature().inputs.front();
        windows.resize(std::max(windows.size(), length * static_cast<std::size_t>(model.batch)));
        Dimensions shape(input.shape.size(), 1);
        shape.front() = static_cast<std::int64_t>(windows.size() / length);
        shape.back() = static_cast<std::int64_t>(length);
        const std::array inputs{Tensor::holding(input.name, shape, std::move(windows))};
        return forward(*backend, inputs, model.outputs);
    }

    void score(std::vector<float> windows, std::span<const TimeSpan> times,
               std::vector<SoundEvent>& events) const {
        const Tensor output = outputs_for(std::move(windows)).front();
        const auto classes = static_cast<Eigen::Index>(model.head.classes);
        if (output.values.size() < times.size() * model.head.classes)
            throw Error("for ", counted(times.size(), "window"), " the model gave ",
                        shape_text(output.shape));
        for (const float* row = output.values.data(); const TimeSpan& time : times) {
            Eigen::ArrayXf scores = Eigen::ArrayXf::Map(std::exchange(row, row + classes), classes);
            if (scores.hasNaN()) throw Error("at ", time.start, " s, the model's output holds NaN");
            if (model.head.logits) scores = 1 / (1 + (-scores).exp());
            if (scores.minCoeff() < -0.001F || scores.maxCoeff() > 1.001F)
                throw Error(
                    R"(the model's scores are not from 0 to 1. If they are logits, put "logits": true in a model file)");
            for (Index label = 0; label < classes; ++label) {
                const bool kept = scores[label] >= min_score &&
                                  (only.empty() || std::ranges::binary_search(only, label));
                if (kept) events.push_back({{time}, std::min(scores[label], 1.0F), label});
            }
        }
    }

    /// Silence completes the last window, which ends where the recording does.
    std::vector<SoundEvent> operator()(const NextSamples& next) const {
        std::vector<SoundEvent> events;
        std::vector<float> samples;
        std::vector<float> windows;
        std::vector<TimeSpan> times;
        std::size_t start = 0;  // Of `samples`, in the recording.
        for (bool last = false; !last;) {
            const std::vector<float> block = next();
            last = block.empty();
            samples.insert(samples.end(), block.begin(), block.end());
            std::span<const float> left = samples;
            while (left.size() >= length ||
                   (last && left.size() > (start == 0 ? 0 : length - step))) {
                const auto window = left.first(std::min(length, left.size()));
                times.push_back({static_cast<double>(start) / rate,
                                 static_cast<double>(start + window.size()) / rate});
                windows.insert(windows.end(), window.begin(), window.end());
                windows.resize(times.size() * length);
                left = left.subspan(std::min(step, left.size()));
                start += step;
                if (times.size() == batch)
                    score(std::exchange(windows, {}), std::exchange(times, {}), events);
            }
            samples.erase(samples.begin(), samples.end() - std::ssize(left));
        }
        if (!times.empty()) score(std::move(windows), times, events);
        return events;
    }
};

/// Only BirdNET and Perch are told by their graphs, which hold no metadata.
void fill_from_known_model(ModelConfig& config, std::size_t length,
                           std::span<const Tensor> outputs) {
    const auto gives = [&](std::string_view name) {
        return std::ranges::count(outputs, name, &Tensor::name) > 0;
    };
    if (length == 144'000 && outputs.size() == 1 && config.sample_rate.value_or(48'000) == 48'000)
        config.sample_rate = 48'000;
    if (length == 160'000 && gives("label") && gives("embedding"))
        config.fill_from(R"({"sample_rate": 32000, "outputs": "label", "logits": true})");
}

/// Tries the model on noise, and completes its description.
void describe_classifier(Classifier& self, ModelConfig config) {
    const Signature& signature = self.backend->signature();
    const Dimensions& shape = signature.inputs.front().shape;
    if (!config.sample_rate)
        config.sample_rate = to_number<float>(metadata(signature, "sample_rate"));
    const double stated =
        std::round(double{config.window.value_or(0)} * config.sample_rate.value_or(0));
    const double length = shape.back() > 0 ? static_cast<double>(shape.back()) : stated;
    if (!(length >= 1 && length < 1e8) || (stated > 0 && stated != length)) {
        throw Error("it takes ", shape_text(shape),
                    ". Give its rate, and the seconds that it takes at a time, in a model file: ",
                    R"({"sample_rate": 32000, "window": 5})");
    }
    self.length = static_cast<std::size_t>(length);
    self.model.batch =
        shape.size() == 1 ? 1 : static_cast<int>(std::max<std::int64_t>(shape.front(), 0));
    self.model.outputs = config.outputs.value_or(std::vector<std::string>());
    std::vector<float> noise(self.length);
    std::minstd_rand random;
    for (float& sample : noise) sample = static_cast<float>(random() % 2001) / 10'000 - 0.1F;
    std::vector<Tensor> outputs = self.outputs_for(noise);

    fill_from_known_model(config, self.length, outputs);
    if (!(config.sample_rate >= 100 && config.sample_rate <= 1e6F)) {
        throw Error("it takes ", self.length, " samples, but does not say at what rate. ",
                    R"(Pass --model-config with a model file such as {"sample_rate": 32000})");
    }
    self.rate = static_cast<int>(*config.sample_rate);
    self.model.outputs = config.outputs.value_or(std::vector<std::string>());
    if (outputs.size() > 1) outputs = self.outputs_for(noise);
    const auto rows = static_cast<std::size_t>(std::max(self.model.batch, 1));
    if (outputs.size() != 1 || outputs[0].values.empty() ||
        outputs[0].values.size() != rows * static_cast<std::size_t>(outputs[0].shape.back())) {
        throw Error("it gives ", shapes_text(outputs),
                    ". Name the output that has one score for each class ",
                    R"(in a model file: {"outputs": ["scores"]})");
    }
    self.model.head.classes = outputs[0].values.size() / rows;
    // On noise, some class is less likely than not, so logits show a value below 0.
    self.model.head.logits = config.logits.value_or(
        std::ranges::any_of(outputs[0].values, [](float x) { return x < 0 || x > 1.001F; }));
    name_classes(self.model, signature, config);
}

}  // namespace

bool is_classifier(const Signature& signature) {
    if (signature.inputs.size() != 1 || signature.inputs.front().integer) return false;
    const Dimensions& shape = signature.inputs.front().shape;
    return shape.size() == 1 || shape.size() == 2 || (shape.size() == 3 && shape[1] == 1);
}

Listener classifier(std::shared_ptr<Backend> backend, const Settings& settings, ModelConfig config,
                    double overlap) {
    const Signature& signature = backend->signature();
    if (!is_classifier(signature)) throw Error(signature.name, ": it does not take samples alone");
    Settings checked = settings;
    checked.overlap = overlap;
    check_settings(checked);
    config.fill_from(signature);
    Classifier self{.backend = std::move(backend), .min_score = settings.min_score};
    located([&] { return signature.name; }, [&] { describe_classifier(self, config); });
    std::vector<std::string> warnings;
    self.only = choose_classes(self.model, settings, warnings);
    self.step = std::max<std::size_t>(
        1,
        static_cast<std::size_t>(std::llround(static_cast<double>(self.length) * (1 - overlap))));
    self.batch = static_cast<std::size_t>(self.model.batch != 0 ? self.model.batch
                                                                : settings.batch.value_or(1));

    report::Json json = provenance(signature);
    json["model"].update({{"family", "classifier"},
                          {"logits", self.model.head.logits},
                          {"outputs", self.model.outputs}});
    json["settings"].update(
        {{"min_score", self.min_score}, {"batch", self.batch}, {"only", self.only}});
    json["front_end"] = {{"name", "in the model"},
                         {"rate", self.rate},
                         {"window", static_cast<double>(self.length) / self.rate},
                         {"overlap", overlap}};
    return {.events = Listener::Events::windows,
            .name = signature.name,
            .rate = self.rate,
            .classes = self.model.classes,
            .class_count = self.model.head.classes,
            .only = self.only,
            .provenance = report::one_line(json),
            .detect = self};
}

}  // namespace detmetrics::runtime
