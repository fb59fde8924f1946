// Estimates, linear terms and resamples for any family of figures that are functions of sums.
// A family is a struct with:
//   Sums                  what adds up, with `add(other, times)`
//   table                 a Definition for each figure
//   applies(sample)       whether the sample has these figures
//   sum(sample, images, by_block, visit)
//                         calls `visit(block, label, sums)` for each class on each of the images in
//                         turn, and for `sample.all()`. Unless `by_block`, an image's sums all go
//                         to its first block
//   reduce(sample, label, sums, effort) the figures that the table reads
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "detmetrics/geometry/time.hpp"
#include "detmetrics/stats/linear.hpp"
#include "detmetrics/stats/resamples.hpp"
#include "detmetrics/stats/sample.hpp"

namespace detmetrics::detail {

/// How much was looked at. All classes share it.
struct Effort {
    std::int64_t images = 0;
    std::int64_t failed_images = 0;
    double seconds = 0;  ///< NaN if the scored time of some recording is not known.

    static Effort of(const Images& all, Index image) {
        const TimeSpans& scored = all.scored_time[image];
        return {1, all.state[image] == ImageState::failed ? 1 : 0,
                scored.empty() ? std::nan("") : duration(scored)};
    }
    void add(const Effort& other, std::int64_t times = 1) {
        images += other.images * times;
        failed_images += other.failed_images * times;
        seconds += other.seconds * static_cast<double>(times);
    }
};

/// Sums by slot, which is a block or a unit. The slots that have nothing are left out.
template <class Sums>
struct SumColumn {
    struct Entry {
        Index slot = 0;
        Sums sums{};
    };
    std::vector<Entry> entries{};
    Sums total{};

    void add(Index slot, const Sums& sums) {
        if (entries.empty() || entries.back().slot != slot) entries.push_back({.slot = slot});
        entries.back().sums.add(sums, 1);
        total.add(sums, 1);
    }

    /// The entries must be in order.
    [[nodiscard]] Sums at(Index slot) const {
        const auto found = std::ranges::lower_bound(entries, slot, {}, &Entry::slot);
        return found != entries.end() && found->slot == slot ? found->sums : Sums{};
    }

    void resample(Batch batch, std::span<Sums> drawn) const {
        for (const Entry& entry : entries) {
            for (Index i = 0; i < drawn.size(); ++i) drawn[i].add(entry.sums, batch[entry.slot][i]);
        }
    }
};

template <class Family>
class SummedFigures {
    using Sums = typename Family::Sums;
    using Row = typename decltype(Family::table)::value_type;

public:
    static constexpr const auto& table = Family::table;

    Estimate estimate(const Sample& sample, Index label, const Row& row) {
        if (!Family::applies(sample)) return {};
        if (!totals_) totals_ = gather(sample, false, [](Index /*block*/) { return Index{0}; });
        return row.estimate(
            Family::reduce(sample, label, totals_->classes[label].total, totals_->effort.total));
    }

    /// A block's shift is what it adds to a sample that holds very many copies of the whole.
    Linear linearise(const Sample& sample, Index label, const Row& row) {
        constexpr std::int64_t copies = 1 << 16;
        std::optional<Columns>& columns = divisible(row) ? by_block_ : by_image_;
        if (!columns) columns = gather(sample, divisible(row), [](Index block) { return block; });
        const SumColumn<Sums>& own = columns->classes[label];
        const auto with = [&](Sums sums, Effort effort, std::int64_t times) {
            sums.add(own.total, times);
            effort.add(columns->effort.total, times);
            return Family::reduce(sample, label, sums, effort);
        };
        const Estimate whole = row.estimate(with({}, {}, 1));
        Linear linear{.value = whole.average.value_or(0)};
        const double base = row.average(with({}, {}, copies)).value_or(0);
        const auto add = [&](Index block, const Sums& sums, const Effort& effort) {
            const double trials = row.trials(with(sums, effort, 0)).value_or(0);
            const double moved = row.average(with(sums, effort, copies)).value_or(0) - base;
            linear.terms.push_back(
                {block, ratio(trials, whole.trials).value_or(0), moved * copies});
        };
        if (row.of_objects()) {
            for (const auto& [block, sums] : own.entries) add(block, sums, {});
        } else {
            for (const auto& [block, effort] : columns->effort.entries)
                add(block, own.at(block), effort);
        }
        return linear;
    }

    /// Calls `visit(Resampled)` for each figure of each of `labels`.
    template <class Visit>
    void resample(const Sample& sample, std::span<const Index> labels, const Resamples& resamples,
                  const Visit& visit) const {
        if (!Family::applies(sample)) return;
        const Blocks& blocks = sample.model.blocks;
        const bool parts_images = std::ranges::any_of(sample.images, [&](Index image) {
            const Index first = blocks.first_on(image);
            return resamples.unit_of(first) !=
                   resamples.unit_of(first + blocks.count_on(image) - 1);
        });
        for (const bool by_block : {false, true}) {
            std::vector<const Row*> rows;
            for (const Row& row : table) {
                if (by_block == (parts_images && divisible(row))) rows.push_back(&row);
            }
            if (rows.empty()) continue;
            Columns columns =
                gather(sample, by_block, [&](Index block) { return resamples.unit_of(block); });
            resample(sample, columns, rows, labels, resamples, visit);
        }
    }

private:
    struct Columns {
        SumColumn<Effort> effort{};
        std::map<Index, SumColumn<Sums>> classes{};
    };

    static bool divisible(const Row& row) { return row.over == Statistic::Over::objects; }

    template <class SlotOf>
    static Columns gather(const Sample& sample, bool by_block, const SlotOf& slot_of) {
        const Blocks& blocks = sample.model.blocks;
        std::vector<Index> images(sample.images.begin(), sample.images.end());
        std::ranges::sort(images, {}, [&](Index image) {
            return std::pair(slot_of(blocks.first_on(image)), blocks.first_on(image));
        });
        Columns columns;
        for (const Index image : images) {
            columns.effort.add(slot_of(blocks.first_on(image)),
                               Effort::of(sample.model.data().images, image));
        }
        Family::sum(sample, images, by_block, [&](Index block, Index label, const Sums& sums) {
            columns.classes[label].add(slot_of(block), sums);
        });
        return columns;
    }

    template <class Visit>
    static void resample(const Sample& sample, Columns& columns, std::span<const Row* const> rows,
                         std::span<const Index> labels, const Resamples& resamples,
                         const Visit& visit) {
        const auto draw = [&]<class Any>(const SumColumn<Any>& column) {
            return resamples.map(
                std::vector<Any>(resamples.count()), sample.threads_for(column.entries.size()),
                [&](Batch batch, std::span<Any> drawn) { column.resample(batch, drawn); });
        };
        const std::vector<Effort> efforts = draw(columns.effort);
        std::vector<double> squares;
        for (const Index label : labels) {
            const auto squared_trials = [&](const Row& row, const Sums& sums,
                                            const Effort& effort) {
                return std::pow(row.trials(Family::reduce(sample, label, sums, effort)).value_or(0),
                                2);
            };
            // Kish's sum of squares over all units, as it would be if they held no objects. That is
            // the same for every class.
            if (label == sample.all()) squares.clear();
            for (const Row* row : rows.subspan(squares.size())) {
                double& sum = squares.emplace_back();
                for (const auto& entry : columns.effort.entries)
                    sum += squared_trials(*row, {}, entry.sums);
            }
            const SumColumn<Sums>& own = columns.classes[label];
            std::vector<decltype(Family::reduce(sample, label, {}, {}))> figures;
            figures.reserve(efforts.size());
            for (const Sums& sums : draw(own))
                figures.push_back(Family::reduce(sample, label, sums, efforts[figures.size()]));
            for (Index i = 0; i < rows.size(); ++i) {
                const Row& row = *rows[i];
                double sum = squares[i];
                for (const auto& [unit, sums] : own.entries) {
                    const Effort effort = row.of_objects() ? Effort() : columns.effort.at(unit);
                    sum += squared_trials(row, sums, effort) - squared_trials(row, {}, effort);
                }
                const Figure units =
                    ratio(squared_trials(row, own.total, columns.effort.total), sum);
                visit(Resampled{label, row, averages_of(row, figures), units.value_or(0)});
            }
        }
    }

    std::optional<Columns> totals_;
    std::optional<Columns> by_image_;
    std::optional<Columns> by_block_;
};

}  // namespace detmetrics::detail
