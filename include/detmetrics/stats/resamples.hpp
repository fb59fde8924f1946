// The draws of a bootstrap. A resample is a weight on each unit: the number of times that it was
// drawn.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/core/parallel.hpp"
#include "detmetrics/stats/sampling.hpp"

namespace detmetrics::detail {

/// Resamples are stored side by side in batches, so that one vector addition serves a whole batch.
inline constexpr Index resamples_per_batch = 16;
template <class Number>
using PerResample = std::array<Number, resamples_per_batch>;
/// The weights of each unit in one batch.
using Batch = std::span<const PerResample<std::uint8_t>>;

class Resamples {
public:
    /// More units than this are dealt at random into this many. Those are as independent as the
    /// units were, so the variance is the same, and its cost stops growing.
    static constexpr Index most_units = 10'000;

    Resamples(const Units& units, const Resampling& plan)
        : count_(static_cast<Index>(plan.resamples)),
          units_(std::min(units.size(), most_units)),
          unit_of_(units.of_block) {
        // The standard fixes this engine's output but not its distributions', so none is used.
        std::mt19937_64 engine(plan.seed);
        const auto draw = [&](Index bound) {
            return static_cast<Index>(((engine() >> 32U) * bound) >> 32U);
        };
        if (units.size() > most_units) {
            std::vector<Index> place = every_row(units.size());
            for (Index i = units.size(); i > 1; --i) std::swap(place[i - 1], place[draw(i)]);
            for (Index& unit : unit_of_) unit = place[unit] % most_units;
        }
        weights_.resize(std::size_t{batches()} * units_);
        for (Index resample = 0; resample < count_; ++resample) {
            const std::size_t first = std::size_t{resample / resamples_per_batch} * units_;
            for (Index i = 0; i < units_; ++i)
                ++weights_[first + draw(units_)][resample % resamples_per_batch];
        }
    }

    [[nodiscard]] Index count() const { return count_; }
    [[nodiscard]] Index unit_of(Index block) const { return unit_of_[block]; }

    /// Calls `fill(batch, its part of result)` for each batch. `result` has a place for each
    /// resample.
    template <class Figures, class Fill>
    [[nodiscard]] std::vector<Figures> map(std::vector<Figures> result, unsigned threads,
                                           const Fill& fill) const {
        parallel_for(batches(), threads, [&, own = fill](Index number) mutable {
            const Index first = number * resamples_per_batch;
            own(Batch(weights_).subspan(std::size_t{number} * units_, units_),
                std::span(result).subspan(first, std::min(resamples_per_batch, count_ - first)));
        });
        return result;
    }

private:
    [[nodiscard]] Index batches() const { return (count_ - 1) / resamples_per_batch + 1; }

    Index count_;
    Index units_;
    std::vector<Index> unit_of_;
    std::vector<PerResample<std::uint8_t>> weights_;
};

}  // namespace detmetrics::detail
