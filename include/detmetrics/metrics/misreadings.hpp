// Looks for the slips that make a good detector score badly. It only warns: input is scored as
// declared.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/geometry/box.hpp"
#include "detmetrics/match/matcher.hpp"
#include "detmetrics/metrics/metrics.hpp"

namespace detmetrics::detail {

/// Another meaning that a box's four numbers might have had.
struct Misreading {
    std::string_view meaning;
    Box (*reread)(const Box&, const ImageSize&);
};

inline constexpr std::array<Misreading, 4> misreadings{{
    {"corners (x1, y1, x2, y2)",
     [](const Box& b, const ImageSize&) { return Box{b.x, b.y, b.width - b.x, b.height - b.y}; }},
    {"a corner and a size (x, y, width, height)",
     [](const Box& b, const ImageSize&) { return Box{b.x, b.y, b.right(), b.bottom()}; }},
    {"a centre and a size",
     [](const Box& b, const ImageSize&) { return Box::from_centre(b.x, b.y, b.width, b.height); }},
    {"shares of the image's width and height",
     [](const Box& b, const ImageSize& s) { return s.in_pixels(b); }},
}};

/// The share of a sample of truths for which `overlap(detection, truth, image size)` reaches 0.5.
template <class Overlaps>
double share_covered(const Matcher& matcher, const Overlaps& overlap) {
    const Dataset& data = matcher.data();
    const Index stride = data.truths.size() / 64 + 1;
    double sampled = 0;
    double covered = 0;
    for (Index truth = 0; truth < data.truths.size(); truth += stride, ++sampled) {
        const Index image = data.truths.image[truth];
        const auto covers = [&](Index row) {
            return overlap(data.detections.box[row], data.truths.box[truth],
                           data.images.pixels[image]) >= 0.5;
        };
        if (std::ranges::any_of(matcher.detections_on(image), covers)) ++covered;
    }
    return covered / sampled;
}

/// Names a reading of one side's boxes under which most truths would have a detection, if few do
/// now.
inline std::string likely_misreading(const Matcher& matcher) {
    const auto as_declared = [](const Box& a, const Box& b, const ImageSize&) {
        return similarity(a, b);
    };
    const double enough = std::max(0.5, 3 * share_covered(matcher, as_declared));
    for (const Misreading& way : misreadings) {
        for (const bool truths : {false, true}) {
            const auto reread = [&](const Box& a, const Box& b, const ImageSize& size) {
                return truths ? similarity(a, way.reread(b, size))
                              : similarity(way.reread(a, size), b);
            };
            if (share_covered(matcher, reread) < enough) continue;
            return concat("few boxes match as declared, but most would if the ",
                          truths ? "truths" : "detections", " were read as ", way.meaning,
                          ". Check their format");
        }
    }
    return {};
}

inline std::vector<std::string> misreading_warnings(const Matcher& matcher,
                                                    const Metrics& overall) {
    const Dataset& data = matcher.data();
    std::vector<std::string> warnings;
    if (2 * overall.found < overall.truths && !data.truths.points && !data.detections.points) {
        if (auto warning = likely_misreading(matcher); !warning.empty())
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
