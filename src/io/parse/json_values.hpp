// Single JSON values as people write them: ids that are numbers or strings, flags that are 1 or
// true.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/columns.hpp"
#include "io/parse/json_file.hpp"

namespace detmetrics::io {

inline bool is_null(json::value& value) { return value.raw_json_token().starts_with("null"); }

/// A string's content, or a number or boolean as written. Empty for null, lists and objects,
/// and for the NaN that Python writes for a missing value.
inline std::string_view scalar_text(json::value& value) {
    if (value.raw_json_token().starts_with("NaN")) return {};
    if (value.raw_json_token().starts_with("Infinity")) return "Infinity";
    switch (value.type()) {
        case json::json_type::string: return value.get_string();
        case json::json_type::number:
        case json::json_type::boolean: return trimmed(value.raw_json_token());
        default: return {};
    }
}

/// A number that is quoted, not finite or not a number at all: all but the common case.
[[gnu::noinline]] double unusual_number(json::value& value, std::string_view name);

inline double number(json::value value, std::string_view name) {
    double result = 0;
    return value.get(result) == simdjson::SUCCESS ? result : unusual_number(value, name);
}

/// A list of exactly Count numbers. Nothing if it is empty or null.
template <std::size_t Count>
std::optional<std::array<double, Count>> numbers(json::value& value, std::string_view name) {
    std::array<double, Count> result{};
    std::size_t count = 0;
    json::array list;
    const bool is_list = value.get(list) == simdjson::SUCCESS;
    if (is_list) {
        for (auto element : list) {
            if (count < Count) result[count] = number(element.value(), name);
            ++count;
        }
    }
    if (count == Count) return result;
    if (is_list ? count == 0 : is_null(value)) return std::nullopt;
    throw Error("'", name, "' must be a list of ", Count, " numbers");
}

std::vector<double> number_list(json::value& value, std::string_view name);

bool flag(json::value& value, std::string_view name);

/// An id. Most are small whole numbers, which need no text until they are first seen.
struct JsonId {
    static constexpr std::uint64_t absent = ~std::uint64_t{0};
    std::uint64_t number = absent;
    std::string_view text{};

    JsonId() = default;
    explicit JsonId(json::value& value) {
        if (value.get(number) == simdjson::SUCCESS && number != absent) return;
        number = absent;
        read_unusual(value);
    }
    [[nodiscard]] bool given() const { return number != absent || !text.empty(); }

private:
    [[gnu::noinline]] void read_unusual(json::value& value);
};

/// Numbers the ids of one dictionary, remembering recent ones so that most cost one comparison.
class IdCache {
public:
    explicit IdCache(Dictionary& ids) : ids_(ids), recent_(1024, {JsonId::absent, none}) {}

    Index operator()(const JsonId& id) {
        if (id.number == JsonId::absent) return ids_.intern(id.text);
        auto& [number, index] = recent_[id.number % 1024];
        if (std::exchange(number, id.number) != id.number) index = ids_.intern(concat(id.number));
        return index;
    }

private:
    Dictionary& ids_;
    std::vector<std::pair<std::uint64_t, Index>> recent_;
};

/// Fields that a format does not define, which become conditions or attributes.
struct ExtraFields : std::vector<std::pair<std::string_view, std::string_view>> {
    /// Takes a scalar, or the scalars in an object called "attributes".
    void add(json::field& field);
    void store(Factors& factors, Index row) const;
};

}  // namespace detmetrics::io
