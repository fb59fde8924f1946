// What to look at first: the worst images, misses and false alarms at the operating point.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "detmetrics/diagnosis/error_types.hpp"
#include "detmetrics/diagnosis/field_counts.hpp"

namespace detmetrics {

struct WorstImage {
    Index image = 0;
    FrameCounts counts{};
};

struct WorstObject {
    Index row = 0;  ///< Of the truths or of the detections.
    std::string_view
        cause{};  ///< One of `error_type_names`, or "score" for a hit under the threshold.
};

struct Worst {
    std::vector<WorstImage> images{};         ///< By their misses and false alarms together.
    std::vector<WorstObject> misses{};        ///< The largest of each of those images in turn.
    std::vector<WorstObject> false_alarms{};  ///< By falling score.
    /// False alarms near no truth that score as high as the median hit. They are often real animals
    /// that nobody labelled.
    std::vector<WorstObject> suspects{};
    std::int64_t suspect_count = 0;  ///< With those that are not listed.
};

namespace detail {

/// Keeps the `most` rows that have the least `key`, in its order.
template <class Row, class Key>
void keep_first(std::vector<Row>& rows, std::size_t most, const Key& key) {
    const auto end = rows.begin() + static_cast<std::ptrdiff_t>(std::min(most, rows.size()));
    std::ranges::partial_sort(rows, end, {}, key);
    rows.erase(end, rows.end());
}

inline std::vector<WorstImage> worst_images(const Images& images,
                                            std::span<const FrameCounts> frames, std::size_t most) {
    std::vector<WorstImage> worst;
    for (Index image = 0; image < frames.size(); ++image) {
        if (frames[image].fp + frames[image].fn > 0) worst.push_back({image, frames[image]});
    }
    keep_first(worst, most, [&](const WorstImage& each) {
        return std::pair(-each.counts.fp - each.counts.fn,
                         std::string_view(images.name(each.image)));
    });
    return worst;
}

inline std::vector<WorstObject> worst_misses(const Matcher& matcher, const Matches& matches,
                                             const TypedErrors& errors,
                                             std::span<const FrameCounts> frames,
                                             std::size_t most) {
    const Dataset& data = matcher.data();
    std::vector<std::pair<Index, Index>> turns;  // A miss's place in its image, and its row.
    for (Index image = 0; image < frames.size(); ++image) {
        std::vector<Index> rows;
        for (const Index row : matcher.truths_on(image)) {
            if (matcher.counted(row) && matches.hit_by[row] == none) rows.push_back(row);
        }
        keep_first(rows, most, [&](Index row) {
            return std::pair(-area(data.truths.box[row]), data.truths.box[row]);
        });
        for (Index place = 0; place < rows.size(); ++place) turns.emplace_back(place, rows[place]);
    }
    keep_first(turns, most, [&](const std::pair<Index, Index>& turn) {
        const Index image = data.truths.image[turn.second];
        return std::tuple(turn.first, -frames[image].fn, std::string_view(data.images.name(image)));
    });
    std::vector<WorstObject> misses;
    for (const auto& [place, row] : turns) {
        const Index mender = errors.mended_by(row);
        const ErrorType type = mender == none ? ErrorType::missed : errors.detection(mender).type;
        misses.push_back({row, errors.found(row)
                                   ? "score"
                                   : error_type_names.at(static_cast<std::size_t>(type))});
    }
    return misses;
}

inline Worst worst_of(const Matcher& matcher, const Matches& matches, const TypedErrors& errors,
                      std::span<const FrameCounts> frames, std::size_t most) {
    const Dataset& data = matcher.data();
    const Objects& detections = data.detections;
    Worst worst{.images = worst_images(data.images, frames, most),
                .misses = worst_misses(matcher, matches, errors, frames, most)};
    std::vector<double> hit_scores;
    for (const Index row : matcher.ranking().pooled) {
        if (matches.fate[row] == Fate::hit) hit_scores.push_back(detections.score[row]);
    }
    for (Index row = 0; row < detections.size(); ++row) {
        const TypedErrors::Judged& judged = errors.detection(row);
        if (matches.fate[row] != Fate::false_alarm) continue;
        // Optimal matching may give a truth to a closer detection than the curve does.
        const ErrorType type = judged.outcome.hit != 0 ? ErrorType::duplicate : judged.type;
        worst.false_alarms.push_back({row, error_type_names.at(static_cast<std::size_t>(type))});
        if (type == ErrorType::background && !hit_scores.empty() &&
            detections.score[row] >= hit_scores[hit_scores.size() / 2])
            worst.suspects.push_back(worst.false_alarms.back());
    }
    worst.suspect_count = std::ssize(worst.suspects);
    const auto by_score = [&](const WorstObject& each) {
        return std::tuple(detections.scored() ? -detections.score[each.row] : 0,
                          std::string_view(data.images.name(detections.image[each.row])),
                          detections.box[each.row]);
    };
    keep_first(worst.false_alarms, most, by_score);
    keep_first(worst.suspects, most, by_score);
    return worst;
}

}  // namespace detail

}  // namespace detmetrics
