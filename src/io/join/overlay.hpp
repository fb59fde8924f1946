// The evidence of one side's boxes about the other's.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "detmetrics/metrics/misreadings.hpp"
#include "io/join/join.hpp"

namespace detmetrics::io {

/// A row's box under some reading, in the units of its side.
using Reread = std::function<Box(const Objects&, Index)>;

/// A sample of both sides' objects, laid over each other.
class Overlay {
public:
    explicit Overlay(const Join& join, const Placement* placement = nullptr)
        : join_(join),
          placement_(placement),
          sample_(join.truth.objects, join.detections.objects, join.truth.images.size(),
                  [this](Index row) { return image_of(join_.detections, row); }) {}

    /// The truths that have a close detection, with `reread` applied to `side`.
    [[nodiscard]] std::vector<Index> found(const Annotations* side = nullptr,
                                           const Reread& reread = {}) const {
        const auto box_in = [&](const Annotations& own) {
            return [&](Index row) {
                return comparable(own, row,
                                  &own == side ? reread(own.objects, row) : own.objects.box[row]);
            };
        };
        return sample_.found(box_in(join_.truth), box_in(join_.detections),
                             [this](const Box& a, const Box& b) { return overlap(a, b); });
    }

    /// Gives a question of two readings the truths that each `found`. Those that both did say
    /// nothing, as a box in the corner of a picture is the same by its corners and by its size.
    void count(Question& question, const std::array<std::vector<Index>, 2>& found) const {
        const auto both = static_cast<std::size_t>(std::ranges::count_if(
            found[0], [&](Index row) { return std::ranges::count(found[1], row) > 0; }));
        for (std::size_t i = 0; i < 2; ++i) question.readings[i].fits = found[i].size() - both;
        question.cases = std::max({sample_.cases(), found[0].size(), found[1].size()}) - both;
        question.noun = "truth";
    }

    /// The labels of the truths, each with that of the best-scored detection that lies on it.
    [[nodiscard]] LabelPairs label_pairs() const {
        if (join_.truth.objects.unplaced() || join_.detections.objects.unplaced()) return {};
        const auto box = [&](const Annotations& side, Index row) {
            return comparable(side, row, side.objects.box[row]);
        };
        const Objects& detections = join_.detections.objects;
        LabelPairs pairs;
        for (const BoxSample::Scene& scene : sample_.scenes()) {
            for (const Index truth : scene.truths) {
                const Box truth_box = box(join_.truth, truth);
                Index best = none;
                for (const Index row : scene.detections) {
                    if (overlap(box(join_.detections, row), truth_box) < 0.5) continue;
                    if (best == none ||
                        (detections.scored() && detections.score[row] > detections.score[best]))
                        best = row;
                }
                if (best != none)
                    pairs.emplace_back(join_.truth.objects.label[truth], detections.label[best]);
            }
        }
        return pairs;
    }

private:
    [[nodiscard]] Box comparable(const Annotations& side, Index row, const Box& box) const {
        const bool by_time =
            join_.is_sound() &&
            std::min(join_.truth.objects.domain, join_.detections.objects.domain) == Domain::time;
        if (by_time) return {box.x, 0, box.width, 1};
        const ImageSize size = join_.truth.images.pixels[image_of(side, row)];
        return side.objects.normalised && size.known() ? size.in_pixels(box) : box;
    }

    /// IoU. For points, what makes those within the distance, or the box, close.
    [[nodiscard]] double overlap(const Box& a, const Box& b) const {
        if (!join_.truth.objects.points && !join_.detections.objects.points)
            return similarity(a, b);
        const double reach = join_.options.distance.value_or(std::max({a.width, b.width, 2.0}) / 2);
        return 1 - (1 - BoxSample::close) *
                       std::hypot(a.centre().x - b.centre().x, a.centre().y - b.centre().y) /
                       std::max(reach, 1e-9);
    }

    [[nodiscard]] Index image_of(const Annotations& side, Index row) const {
        const Index image = side.objects.image[row];
        return placement_ == nullptr || &side == &join_.truth ? image : (*placement_)[image];
    }

    const Join& join_;
    const Placement* placement_;
    BoxSample sample_;
};

inline void reread_all(Annotations& side, const Reread& reread) {
    Objects& objects = side.objects;
    for (Index row = 0; row < objects.size(); ++row) {
        located([&] { return concat(side.source, ", box ", row + 1); },
                [&] { validate(objects.box[row] = reread(objects, row)); });
    }
}

}  // namespace detmetrics::io
