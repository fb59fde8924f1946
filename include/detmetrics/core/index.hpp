// Row numbers, and rows grouped by a key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace detmetrics {

/// A row of a table. Half the size of a pointer, which halves every index array.
using Index = std::uint32_t;

namespace detail {

inline constexpr Index none = std::numeric_limits<Index>::max();

template <class Container>
Index size_of(const Container& container) {
    return static_cast<Index>(container.size());
}

/// 0, 1, ..., count - 1.
inline std::vector<Index> every_row(std::size_t count) {
    std::vector<Index> rows(count);
    std::iota(rows.begin(), rows.end(), Index{0});
    return rows;
}

/// Lists of items, stored end to end.
template <class Item = Index>
struct Groups {
    std::vector<Index> starts{0};
    std::vector<Item> items{};

    [[nodiscard]] Index size() const { return size_of(starts) - 1; }
    [[nodiscard]] std::span<const Item> operator[](Index group) const {
        return {items.data() + starts[group], items.data() + starts[group + 1]};
    }
    /// Ends a group that holds the items appended since the last one.
    void close() { starts.push_back(size_of(items)); }
};

/// A stable counting sort of `item(0)` ... `item(count - 1)` by `key(0)` ... `key(count - 1)`.
/// Each key is below `groups`, or `none` to leave the item out.
template <class Key, class Item>
auto group_by(std::size_t count, std::size_t groups, const Key& key, const Item& item) {
    Groups<decltype(item(Index{}))> result{.starts = std::vector<Index>(groups + 2)};
    auto& starts = result.starts;
    for (Index i = 0; i < count; ++i) {
        if (const Index group = key(i); group != none) ++starts[group + 2];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    result.items.resize(starts.back());
    for (Index i = 0; i < count; ++i) {
        if (const Index group = key(i); group != none) result.items[starts[group + 1]++] = item(i);
    }
    starts.pop_back();
    return result;
}

/// The rows that hold each value of `keys`.
inline Groups<> group_rows(std::span<const Index> keys, std::size_t groups) {
    return group_by(
        keys.size(), groups, [&](Index row) { return keys[row]; }, [](Index row) { return row; });
}

}  // namespace detail

}  // namespace detmetrics
