// What inference needs to know of a figure. Each family of figures has a table of these rows.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/metrics/metrics.hpp"

namespace detmetrics::detail {

struct Statistic {
    enum class Better : std::int8_t { lower = -1, neither = 0, higher = 1 };
    enum class Form : std::uint8_t {
        proportion,  ///< The share of the trials that succeeded.
        share,       ///< Some other figure from 0 to 1.
        error,       ///< An error as a share of the truth, which may pass 1.
        rate,        ///< Events per trial.
        size,        ///< A measurement that cannot be negative.
        number,
        given,  ///< It describes the test set, so it has no uncertainty.
    };
    /// What the figure adds up over.
    enum class Over : std::uint8_t {
        objects,           ///< So a block of an image has its own part of it.
        objects_by_image,  ///< Objects, but each image's all at once.
        images,            ///< So a class has the figure even where it has no objects.
    };

    std::string_view name;
    Better better;
    Form form;
    Over over;
    /// About the least by which one trial can move the figure, times the number of trials.
    double grain = 1;
    bool total = false;  ///< The figure is the sum over the trials, not their average.

    [[nodiscard]] bool bounded() const { return form == Form::proportion || form == Form::share; }
    [[nodiscard]] bool of_objects() const { return over != Over::images; }
    /// Whether it says how well objects are found, from 0 for not at all.
    [[nodiscard]] bool rates_finding() const {
        return better == Better::higher && bounded() && of_objects();
    }
};

/// A figure as it was observed.
struct Estimate {
    Figure value{};
    /// The figure per trial. Samples differ in size, so totals are compared in this form.
    Figure average{};
    double trials = 0;
};

/// A row of a family's table: a statistic, and how to read it from the family's `Figures`.
template <class Figures>
struct Definition : Statistic {
    using Read = Figure (*)(const Figures&);

    Read value;
    Read trials;  ///< How many things the figure is an average over.

    [[nodiscard]] Figure average(const Figures& figures) const {
        const Figure figure = value(figures);
        return total && figure ? ratio(*figure, *trials(figures)) : figure;
    }
    [[nodiscard]] Estimate estimate(const Figures& figures) const {
        return {value(figures), average(figures), trials(figures).value_or(0)};
    }
};

/// A member or a method, as a `Read`.
template <auto Member, class Figures>
Figure figure_of(const Figures& figures) {
    const auto value = std::invoke(Member, figures);
    if constexpr (std::is_integral_v<decltype(value)>) {
        return static_cast<double>(value);
    } else {
        return value ? Figure(static_cast<double>(*value)) : Figure();
    }
}

}  // namespace detmetrics::detail
