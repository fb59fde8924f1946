// A detector's raw buffer, seen as truths or detections. Nothing is copied.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <ranges>
#include <span>

#include "detmetrics/objects.hpp"

namespace detmetrics {

/// Which of a row's numbers hold what. By default: x1, y1, x2, y2, score, class.
struct RowLayout {
    static constexpr int absent = -1;

    BoxFormat format = BoxFormat::xyxy;
    int stride = 6;  ///< The numbers in a row.
    int box = 0;     ///< The place of the first of its four.
    int score = 4;
    int label = 5;  ///< If it is absent, every row has the class 0.
};

/// x1, y1, x2, y2, class.
inline constexpr RowLayout truth_layout{.stride = 5, .score = RowLayout::absent, .label = 4};

namespace detail {

template <class Object, class Real>
auto objects_in(std::span<const Real> numbers, const RowLayout& layout) {
    if (layout.box < 0 || std::max({layout.box + 3, layout.score, layout.label}) >= layout.stride)
        throw Error("the layout reaches beyond a row of ", layout.stride, " numbers");
    const auto stride = static_cast<std::size_t>(layout.stride);
    if (numbers.size() % stride != 0)
        throw Error(numbers.size(), " numbers do not make rows of ", stride);
    return std::views::iota(std::size_t{0}, numbers.size() / stride) |
           std::views::transform([=](std::size_t i) {
               const Real* const row = numbers.data() + i * stride;
               const Real* const v = row + layout.box;
               const double label = layout.label < 0 ? 0 : row[layout.label];
               if (!(std::abs(label) <= 0x1p53) || label != std::trunc(label))
                   throw Error("the label ", label, " is not a whole number");
               Object object{make_box(layout.format, v[0], v[1], v[2], v[3]),
                             static_cast<std::int64_t>(label)};
               if constexpr (requires { object.score; }) {
                   if (layout.score >= 0) object.score = row[layout.score];
               }
               return object;
           });
}

}  // namespace detail

/// `numbers` is a span, an array or a vector of floats or doubles, and must outlive the view.
template <std::ranges::contiguous_range Numbers>
auto detection_rows(const Numbers& numbers, const RowLayout& layout = {}) {
    return detail::objects_in<Detection<Box>, std::ranges::range_value_t<Numbers>>(numbers, layout);
}

template <std::ranges::contiguous_range Numbers>
auto truth_rows(const Numbers& numbers, const RowLayout& layout = truth_layout) {
    return detail::objects_in<Truth<Box>, std::ranges::range_value_t<Numbers>>(numbers, layout);
}

}  // namespace detmetrics
