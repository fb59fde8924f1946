// The totals of any set of a survey's images, by class. Time and memory follow the objects, not
// images times classes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/decisions/design.hpp"
#include "detmetrics/decisions/head_counts.hpp"
#include "detmetrics/decisions/total.hpp"
#include "detmetrics/stats/uncertainty.hpp"

namespace detmetrics {

struct Total {
    double detected = 0;  ///< The detector's own count.
    double counted = 0;   ///< On the labelled images, by the truth.
    Figure total{};       ///< Undefined where no label speaks for the images.
    std::optional<Interval> interval{};
    std::optional<std::int64_t> more_to_halve{};  ///< Images to label, for half the interval.
};

struct TotalBreakdown {
    Index images = 0;
    Index labelled = 0;
    Total overall{};
    Named<Total> classes{};
};

namespace detail {

/// Some images as the units that were sampled.
struct SampleFrame {
    struct Unit {
        double images = 0;
        double labelled = 0;
        Index place = none;  ///< Among the units with labels.
    };
    std::vector<Index> unit_of{};  ///< By place among the images. It never falls.
    std::vector<Unit> units{};
    std::vector<double> weights{};  ///< Of the units with labels, as is the next.
    std::vector<double> unseen{};
    bool covered = true;
};

/// Sorts `images` by group.
inline SampleFrame frame_of(std::vector<Index>& images, const Design& design) {
    const bool grouped = !design.group.empty();
    std::map<Index, Share> groups;
    if (grouped) {
        std::ranges::stable_sort(images, {}, [&](Index image) { return design.group[image]; });
        for (const Index image : images) groups[design.group[image]].add(design, image);
    }
    // Where every group has labels, it is only images that were left to chance.
    const bool by_group =
        std::ranges::any_of(groups, [](const auto& entry) { return entry.second.labelled == 0; });
    SampleFrame frame;
    for (Index i = 0; i < images.size(); ++i) {
        const Index image = images[i];
        if (!by_group || i == 0 || design.group[image] != design.group[images[i - 1]])
            frame.units.emplace_back();
        SampleFrame::Unit& unit = frame.units.back();
        frame.unit_of.push_back(size_of(frame.units) - 1);
        frame.covered = frame.covered && design.chance[image] > 0;
        ++unit.images;
        if (!design.labelled[image] || unit.labelled++ > 0) continue;
        unit.place = size_of(frame.weights);
        const Share group = grouped ? groups[design.group[image]] : Share();
        const double within = grouped ? group.labelled / group.images : design.chance[image];
        frame.weights.push_back(by_group ? 1 : 1 / within);
        frame.unseen.push_back(by_group ? 1 - within : 0);
    }
    return frame;
}

class Survey {
public:
    /// Every object of `data` counts. Both must outlive this.
    Survey(const Dataset& data, const Design& design)
        : data_(data),
          design_(design),
          sides_{Side(data.truths, data.images), Side(data.detections, data.images)} {}

    [[nodiscard]] TotalBreakdown totals(std::vector<Index> images) const {
        const SampleFrame frame = frame_of(images, design_);
        TotalBreakdown result{.images = size_of(images)};
        std::vector<Entry> entries;
        for (Index i = 0; i < images.size(); ++i) {
            const bool labelled = design_.labelled[images[i]];
            if (labelled) ++result.labelled;
            for (const Side& side : sides_) {
                const bool truth = &side == sides_.data();
                for (const Index row : side.on_image[images[i]]) {
                    entries.push_back({side.objects->label[row], frame.unit_of[i], side.counts[row],
                                       truth, labelled});
                }
            }
        }
        result.overall = total(entries, frame);
        const auto by_class = group_by(
            entries.size(), data_.classes.size(), [&](Index i) { return entries[i].label; },
            [&](Index i) { return entries[i]; });
        const bool every_class = data_.classes.size() <= most_classes_listed;
        for (Index label = 0; label < by_class.size(); ++label) {
            if (!every_class && by_class[label].empty()) continue;
            result.classes.emplace_back(data_.classes[label], total(by_class[label], frame));
        }
        return result;
    }

private:
    struct Side {
        Side(const Objects& own, const Images& images)
            : objects(&own),
              on_image(group_rows(own.image, images.size())),
              counts(head_counts(own, images)) {}

        const Objects* objects;
        Groups<> on_image;
        std::vector<double> counts;
    };

    struct Entry {
        Index label = 0;
        Index unit = 0;
        double count = 0;
        bool truth = false;
        bool labelled = false;
    };

    /// `entries` are in the order of their units.
    static Total total(std::span<const Entry> entries, const SampleFrame& frame) {
        const auto size = std::ssize(frame.weights);
        using Column = Eigen::Map<const Eigen::ArrayXd>;
        LabelledUnits labelled{Eigen::ArrayXd::Zero(size), Eigen::ArrayXd::Zero(size),
                               Column(frame.weights.data(), size),
                               Column(frame.unseen.data(), size)};
        Total result;
        std::vector<double> detected;
        Index last = none;
        for (const Entry& entry : entries) {
            (entry.truth ? result.counted : result.detected) += entry.count;
            const SampleFrame::Unit& unit = frame.units[entry.unit];
            if (!entry.truth && entry.count > 0) {
                if (std::exchange(last, entry.unit) != entry.unit) detected.push_back(0);
                detected.back() += entry.count;
                if (unit.place != none) labelled.detected[unit.place] += entry.count;
            }
            // A group holds its detections, and the errors seen in it, scaled up to all its images.
            if (entry.labelled) {
                labelled.truth[unit.place] +=
                    (entry.truth ? 1 : -1) * entry.count * unit.images / unit.labelled;
            }
        }
        if (size == 0 || !frame.covered) return result;
        labelled.truth = (labelled.truth + labelled.detected).max(0.0);
        const double units = size_of(frame.units);
        const Margins margins = margins_of(labelled, detected, units, result.counted);
        const double total = result.counted + margins.rest;
        result.total = total;
        result.interval = {std::max(result.counted, total - margins.below()),
                           total + margins.above()};
        const double more = more_to_halve(margins, static_cast<double>(size), units);
        result.more_to_halve = std::llround(std::ceil(more * size_of(frame.unit_of) / units));
        return result;
    }

    const Dataset& data_;
    const Design& design_;
    std::array<Side, 2> sides_;
};

}  // namespace detail

}  // namespace detmetrics
