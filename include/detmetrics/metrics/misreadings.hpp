// Evidence of the slips that make a good detector score badly: how many of a sample of truths would
// have a detection if one side's numbers meant something else.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/core/decide.hpp"
#include "detmetrics/geometry/box.hpp"
#include "detmetrics/match/matcher.hpp"
#include "detmetrics/metrics/metrics.hpp"

namespace detmetrics::detail {

/// Some truths from all over a set, each with the best-scored detections of its image.
class BoxSample {
public:
    /// A random box seldom overlaps a truth this much, and a model that found it mostly does.
    static constexpr double close = 0.75;

    struct Scene {
        std::vector<Index> truths{};
        std::vector<Index> detections{};
        Index all_truths = 0;
    };

    /// `image_of(row)` is the image of a detection, or `none`.
    template <class ImageOf>
    BoxSample(const Objects& truths, const Objects& detections, Index images,
              const ImageOf& image_of) {
        // In a crowd, fewer truths are tried, each against more detections.
        const Index crowd = detections.size() / std::max<Index>(images, 1) + 1;
        const Index stride = truths.size() / std::clamp<Index>(500'000 / crowd, 32, 256) + 1;
        std::vector<Index> scene_of(images, none);
        for (Index row = 0; row < truths.size(); row += stride) {
            Index& scene = scene_of[truths.image[row]];
            if (scene == none) {
                scene = size_of(scenes_);
                scenes_.emplace_back();
            }
            if (truths.role[row] == Role::object) scenes_[scene].truths.push_back(row);
        }
        for (const Index image : truths.image) {
            if (scene_of[image] != none) ++scenes_[scene_of[image]].all_truths;
        }
        for (Index row = 0; row < detections.size(); ++row) {
            const Index image = image_of(row);
            if (image != none && scene_of[image] != none)
                scenes_[scene_of[image]].detections.push_back(row);
        }
        for (Scene& scene : scenes_) {
            std::vector<Index>& rows = scene.detections;
            if (const Index most = 2 * scene.all_truths;
                rows.size() > most && detections.scored()) {
                std::ranges::nth_element(rows, rows.begin() + most, {}, [&](Index row) {
                    return std::pair(-detections.score[row], row);
                });
                rows.resize(most);
            }
            cases_ += std::min(scene.truths.size(), rows.size());
        }
    }

    [[nodiscard]] const std::vector<Scene>& scenes() const { return scenes_; }
    /// Among a handful of cases, a poor model fits a wrong reading now and then, but seldom most.
    static std::size_t beyond_luck(std::size_t cases) {
        return std::clamp<std::size_t>((3 * cases + 3) / 4, 2, 6);
    }

    /// How many of the truths could have a detection.
    [[nodiscard]] std::size_t cases() const { return cases_; }

    /// Those that have a close one, given the box of each row. None, if a box is inside out.
    template <class TruthBox, class DetectionBox, class Overlap>
    [[nodiscard]] std::vector<Index> found(const TruthBox& truth_box,
                                           const DetectionBox& detection_box,
                                           const Overlap& overlap) const {
        const auto inside_out = [](const Box& box) { return box.width < 0 || box.height < 0; };
        std::vector<Index> rows;
        std::vector<Box> detected;
        for (const Scene& scene : scenes_) {
            detected.clear();
            for (const Index row : scene.detections) detected.push_back(detection_box(row));
            if (std::ranges::any_of(detected, inside_out)) return {};
            for (const Index row : scene.truths) {
                const Box truth = truth_box(row);
                if (inside_out(truth)) return {};
                if (std::ranges::any_of(
                        detected, [&](const Box& box) { return overlap(box, truth) >= close; }))
                    rows.push_back(row);
            }
        }
        return rows;
    }

private:
    std::vector<Scene> scenes_;
    std::size_t cases_ = 0;
};

/// Another meaning that a box's four numbers might have had.
struct Misreading {
    std::string_view meaning;
    Box (*reread)(const Box&, const ImageSize&);
};

inline constexpr std::array<Misreading, 5> misreadings{{
    {"corners (x1, y1, x2, y2)",
     [](const Box& b, const ImageSize&) { return Box{b.x, b.y, b.width - b.x, b.height - b.y}; }},
    {"a corner and a size (x, y, width, height)",
     [](const Box& b, const ImageSize&) { return Box{b.x, b.y, b.right(), b.bottom()}; }},
    {"a centre and a size",
     [](const Box& b, const ImageSize&) { return Box::from_centre(b.x, b.y, b.width, b.height); }},
    {"y before x", [](const Box& b, const ImageSize&) { return Box{b.y, b.x, b.height, b.width}; }},
    {"shares of the image's width and height",
     [](const Box& b, const ImageSize& s) { return s.in_pixels(b); }},
}};

/// Names a reading of one side's boxes that fits far better than the declared one, if there is one.
inline std::string likely_misreading(const Dataset& data) {
    if (data.truths.points || data.detections.points || data.is_sound()) return {};
    const BoxSample sample(data.truths, data.detections, data.images.size(),
                           [&](Index row) { return data.detections.image[row]; });
    const auto fits = [&](const Objects* side, const Misreading& way) {
        const auto box_in = [&](const Objects& objects) {
            return [&](Index row) {
                const Box& box = objects.box[row];
                return &objects == side ? way.reread(box, data.images.pixels[objects.image[row]])
                                        : box;
            };
        };
        return Reading{.fits =
                           sample
                               .found(box_in(data.truths), box_in(data.detections),
                                      [](const Box& a, const Box& b) { return similarity(a, b); })
                               .size()};
    };
    const Question question{.cases = sample.cases(),
                            .least = BoxSample::beyond_luck(sample.cases())};
    const Reading declared = fits(nullptr, misreadings[0]);
    if (3 * declared.fits > question.cases) return {};
    for (const Misreading& way : misreadings) {
        for (const Objects* side : {&data.detections, &data.truths}) {
            if (!question.far_better(fits(side, way), declared)) continue;
            return concat("few boxes match as declared, but far more would if the ",
                          side == &data.truths ? "truths" : "detections", " were read as ",
                          way.meaning, ". Check their format");
        }
    }
    return {};
}

/// For boxes whose format and class numbers the caller has stated, which are scored as stated.
inline std::vector<std::string> misreading_warnings(const Matcher& matcher,
                                                    const Metrics& overall) {
    std::vector<std::string> warnings;
    if (2 * overall.found < overall.truths) {
        if (auto warning = likely_misreading(matcher.data()); !warning.empty())
            warnings.push_back(std::move(warning));
    }
    if (overall.found >= 10 && 5 * overall.tp < overall.found) {
        warnings.push_back(
            concat("of ", overall.found, " truths found, only ", overall.tp,
                   " got the right class. Check that both sides number their classes alike"));
    }
    return warnings;
}

}  // namespace detmetrics::detail
