// The kinds of column that tables are made of.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/core/index.hpp"

namespace detmetrics {

namespace detail {

/// Keeps only `rows` of a column. They must be in rising order.
template <class Value>
void keep_rows(std::vector<Value>& column, std::span<const Index> rows) {
    std::size_t kept = 0;
    for (; kept < rows.size() && rows[kept] < column.size(); ++kept) {
        if (rows[kept] != kept) column[kept] = std::move(column[rows[kept]]);
    }
    column.resize(kept);
}

}  // namespace detail

/// A column that reads as `fallback` until a row is set, so that it costs nothing where unused.
template <class Value>
class OptionalColumn {
public:
    explicit OptionalColumn(Value fallback = {}) : fallback_(std::move(fallback)) {}

    [[nodiscard]] const Value& operator[](Index row) const {
        return row < values_.size() ? values_[row] : fallback_;
    }
    [[nodiscard]] bool unused() const { return values_.empty(); }

    void set(Index row, Value value) {
        if (row < values_.size()) {
            values_[row] = std::move(value);
        } else if (value != fallback_) {
            values_.resize(row, fallback_);
            values_.push_back(std::move(value));
        }
    }
    /// Gives the rows from `first` on the values that `other` has at `rows`.
    void copy(Index first, const OptionalColumn& other, std::span<const Index> rows) {
        for (Index i = 0; i < rows.size() && !other.unused(); ++i) set(first + i, other[rows[i]]);
    }
    void keep(std::span<const Index> rows) { detail::keep_rows(values_, rows); }
    /// The rows up to the last one that was set.
    std::vector<Value>& stored() { return values_; }

private:
    std::vector<Value> values_;
    Value fallback_;
};

/// A column of text with few distinct values, such as lighting. An empty value is a missing one.
struct Factor {
    Dictionary levels{};
    OptionalColumn<Index> codes{detail::none};
    bool ordered = false;  ///< The levels are bins: each is shown, and in this order.

    void set(Index row, std::string_view value) {
        codes.set(row, value.empty() ? detail::none : levels.intern(value));
    }
    [[nodiscard]] std::string_view operator[](Index row) const {
        return codes[row] == detail::none ? std::string_view{} : levels[codes[row]];
    }
};

/// Factors by name: the conditions of images, or the attributes of objects.
struct Factors : std::map<std::string, Factor, std::less<>> {
    /// The factor of that name, or else of one that is spelt alike, or null.
    [[nodiscard]] const Factor* named(std::string_view name) const {
        if (const auto exact = find(name); exact != end()) return &exact->second;
        for (const auto& [own, factor] : *this) {
            if (detail::spelt_alike(own, name)) return &factor;
        }
        return nullptr;
    }

    void set(std::string_view name, Index row, std::string_view value) {
        auto factor = find(name);
        if (factor == end()) factor = emplace(name, Factor{}).first;
        factor->second.set(row, value);
    }

    /// Gives `row` the values that `other` has at `other_row`.
    void copy(Index row, const Factors& other, Index other_row) {
        for (const auto& [name, factor] : other) {
            if (!factor[other_row].empty()) set(name, row, factor[other_row]);
        }
    }

    void keep(std::span<const Index> rows) {
        for (auto& entry : *this) entry.second.codes.keep(rows);
    }
};

}  // namespace detmetrics
