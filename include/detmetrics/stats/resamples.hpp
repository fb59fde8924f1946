// The draws of a bootstrap. A resample is a weight on each unit: the number of times that it was
// drawn. A unit is an image, or all the images of a site or a sequence.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/strata/axis.hpp"

namespace detmetrics {

struct Resampling {
    std::string group_by{};  ///< A condition whose images are drawn together. Empty for none.
    std::int64_t resamples = 1000;
    std::uint64_t seed = 0;

    void validate() const {
        if (resamples < 20 || resamples > 100'000)
            throw Error("give from 20 to 100000 resamples, not ", resamples);
    }
};

namespace detail {

/// Resamples are stored side by side in batches, so that one vector addition serves a whole batch.
inline constexpr Index resamples_per_batch = 16;
template <class Number>
using PerResample = std::array<Number, resamples_per_batch>;

class Resamples {
public:
    /// More groups than this are dealt at random into this many units. Those are as independent as
    /// the groups were, so the variance is the same, and its cost stops growing.
    static constexpr Index most_units = 10'000;

    Resamples(const Dataset& data, const Resampling& plan) {
        plan.validate();
        count_ = static_cast<Index>(plan.resamples);
        if (plan.group_by.empty()) {
            number_images(data.images);
        } else {
            number_groups(data, plan.group_by);
        }
        // The standard fixes this engine's output but not its distributions', so none is used.
        std::mt19937_64 engine(plan.seed);
        const auto draw = [&](Index bound) {
            return static_cast<Index>(((engine() >> 32U) * bound) >> 32U);
        };
        if (groups_ > most_units) {
            std::vector<Index> place = every_row(groups_);
            for (Index i = groups_; i > 1; --i) std::swap(place[i - 1], place[draw(i)]);
            for (Index& unit : unit_of_) unit = place[unit] % most_units;
        }
        weights_.resize(std::size_t{batches()} * units());
        for (Index resample = 0; resample < count_; ++resample) {
            const std::size_t first = std::size_t{resample / resamples_per_batch} * units();
            for (Index i = 0; i < units(); ++i)
                ++weights_[first + draw(units())][resample % resamples_per_batch];
        }
    }

    [[nodiscard]] Index count() const { return count_; }
    [[nodiscard]] Index groups() const { return groups_; }
    [[nodiscard]] Index units() const { return std::min(groups_, most_units); }
    [[nodiscard]] Index unit_of(Index image) const { return unit_of_[image]; }
    [[nodiscard]] Index batches() const { return (count_ - 1) / resamples_per_batch + 1; }

    /// The weights of each unit in one batch.
    [[nodiscard]] std::span<const PerResample<std::uint8_t>> batch(Index number) const {
        return std::span(weights_).subspan(std::size_t{number} * units(), units());
    }

private:
    /// By name, so that the order of a file's records does not change the draws.
    void number_images(const Images& images) {
        std::vector<std::string> names;
        names.reserve(images.size());
        for (Index image = 0; image < images.size(); ++image) names.push_back(images.name(image));
        unit_of_.resize(images.size());
        for (const Index image : natural_order(names)) unit_of_[image] = groups_++;
    }

    void number_groups(const Dataset& data, const std::string& condition) {
        const Axis axis = condition_axis(data.images, condition, "column to group by");
        groups_ = size_of(axis.levels);
        if (groups_ < 2) {
            throw Error("cannot group by ", condition, ": every image has the same value (",
                        examples(axis.levels), "), and resampling needs two groups or more");
        }
        for (Index image = 0; image < data.images.size(); ++image)
            unit_of_.push_back(axis.level_of_image(image));
    }

    Index count_ = 0;
    Index groups_ = 0;
    std::vector<Index> unit_of_;
    std::vector<PerResample<std::uint8_t>> weights_;
};

}  // namespace detail

}  // namespace detmetrics
