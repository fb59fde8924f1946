#include "runtime/model/batches.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "runtime/pictures/heads.hpp"
#include "runtime/pictures/preprocess.hpp"

namespace detmetrics::runtime {
namespace {

/// The strongest detections in three numbers, which the order of near ties does not upset.
struct Gist {
    static constexpr float faintest = 1e-4F;
    static constexpr double tolerance = 0.05;

    Gist(const Model& model, std::span<const Tensor> outputs, std::size_t item, std::size_t count,
         Size size) {
        for (const Detection& found :
             decode(model.head, outputs, item, count, size, faintest).detections) {
            const double weight = double{found.score} * found.score;
            best = std::max<double>(best, found.score);
            total += weight;
            across += weight * found.box.centre().x / size.width;
        }
    }

    [[nodiscard]] bool like(const Gist& other) const {
        const double room = tolerance * std::max(total, other.total) + 1e-6;
        return std::abs(total - other.total) <= 2 * room &&
               std::abs(across - other.across) <= 2 * room;
    }

    double best = 0;
    double total = 0;
    double across = 0;
};

Gist alone(Backend& backend, const Model& model, const Batch& picture) {
    return {model, forward(backend, picture, model.outputs), 0, 1, picture.size};
}

}  // namespace

Agreement try_batch(Backend& backend, const Model& model, std::size_t count) {
    const int side = std::min({model.input.size.width, model.input.size.height, 640});
    const Size size = place({.size = {side, side}}, model.input, false).input;
    // The last picture is another one, or a copy of the first answer would pass.
    std::vector seeds(count, 1U);
    seeds.back() = 2;
    const Gist first = alone(backend, model, trial_pictures(size, std::span(seeds).first(1)));
    const Gist last = alone(backend, model, trial_pictures(size, std::span(seeds).last(1)));
    try {
        const auto outputs = forward(backend, trial_pictures(size, seeds), model.outputs);
        for (std::size_t i = 0; i < count; ++i) {
            if (!Gist(model, outputs, i, count, size).like(i + 1 < count ? first : last))
                return Agreement::differs;
        }
    } catch (const Error&) {
        return Agreement::differs;
    }
    return last.best > 0 ? Agreement::agrees : Agreement::nothing_seen;
}

Agreement try_last(Backend& backend, const Model& model, const Batch& batch,
                   std::span<const Tensor> outputs) {
    // A floor inside the model could part two scores that differ only by rounding.
    const double clear = 0.02 + model.score_floor.value_or(0);
    const std::size_t count = batch.unpadded.size();
    if (Gist(model, outputs, count - 1, count, batch.size).best > 0) return Agreement::agrees;
    const std::size_t values = 3 * pixel_count(batch.size);
    const auto planes = std::span(*batch.planes).subspan((count - 1) * values, values);
    const Batch last{std::make_shared<std::vector<float>>(planes.begin(), planes.end()),
                     batch.size,
                     {batch.unpadded.back()}};
    return alone(backend, model, last).best > clear ? Agreement::differs : Agreement::nothing_seen;
}

}  // namespace detmetrics::runtime
