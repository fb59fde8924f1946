// Names and their numbers: tables hold the numbers, people read the names.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/core/error.hpp"
#include "detmetrics/core/index.hpp"

namespace detmetrics {

/// Distinct names, numbered in order of arrival. The hash table holds only the numbers, so each
/// name is stored once and millions of image names stay small.
class Dictionary {
public:
    /// The number of `name`, which is added if it is new.
    Index intern(std::string_view name) {
        if (2 * names_.size() >= slots_.size()) grow();
        Index& slot = slots_[slot_of(name)];
        if (slot == detail::none) {
            slot = size();
            names_.emplace_back(name);
        }
        return slot;
    }

    /// The number of `name`, or `none`.
    [[nodiscard]] Index find(std::string_view name) const {
        return slots_.empty() ? detail::none : slots_[slot_of(name)];
    }

    [[nodiscard]] Index size() const { return detail::size_of(names_); }
    [[nodiscard]] const std::string& operator[](Index number) const { return names_[number]; }
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

private:
    [[nodiscard]] std::size_t slot_of(std::string_view name) const {
        const std::size_t mask = slots_.size() - 1;
        std::size_t slot = std::hash<std::string_view>{}(name)&mask;
        while (slots_[slot] != detail::none && names_[slots_[slot]] != name)
            slot = (slot + 1) & mask;
        return slot;
    }

    void grow() {
        slots_.assign(std::bit_ceil(4 * names_.size() + 4), detail::none);
        for (Index number = 0; number < size(); ++number) slots_[slot_of(names_[number])] = number;
    }

    std::vector<std::string> names_;
    std::vector<Index> slots_;
};

/// New class names by old. Classes that get the same name are merged.
using ClassMap = std::map<std::string, std::string, std::less<>>;

namespace detail {

/// The rows of `names` in the order people expect: numbers first and by value, then the rest.
inline std::vector<Index> natural_order(const std::vector<std::string>& names) {
    std::vector<double> values;
    values.reserve(names.size());
    for (const std::string& name : names) {
        const auto number = to_number(name);
        values.push_back(number && std::isfinite(*number) ? *number : HUGE_VAL);
    }
    std::vector<Index> rows = every_row(names.size());
    std::ranges::sort(rows, {}, [&](Index row) { return std::tie(values[row], names[row]); });
    return rows;
}

}  // namespace detail

/// Values by name, in the order in which they were added.
template <class Value>
struct Named : std::vector<std::pair<std::string, Value>> {
    /// The value called `name`, or null.
    [[nodiscard]] const Value* find(std::string_view name) const {
        const auto entry = std::ranges::find(*this, name, &Named::value_type::first);
        return entry == this->end() ? nullptr : &entry->second;
    }

    /// The value called `name`. Throws Error if there is none.
    [[nodiscard]] const Value& at(std::string_view name) const {
        if (const Value* value = find(name)) return *value;
        throw detail::unknown("name", name, names());
    }

    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all;
        all.reserve(this->size());
        for (const auto& entry : *this) all.push_back(entry.first);
        return all;
    }
};

}  // namespace detmetrics
