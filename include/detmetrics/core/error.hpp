// The one exception for bad input. Its message names the file, the record and the way out.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "detmetrics/core/text.hpp"

namespace detmetrics {

class Error : public std::runtime_error {
public:
    template <class... Parts>
    explicit Error(const Parts&... parts) : std::runtime_error(detail::concat(parts...)) {}
};

namespace detail {

/// Runs `body`, and puts `place()` in front of any Error that it throws.
template <class Place, class Body>
decltype(auto) located(const Place& place, const Body& body) {
    try {
        return body();
    } catch (const Error& error) {
        throw Error(place(), ": ", error.what());
    }
}

/// The error for a misspelt name: it offers the nearest of the `known` ones.
template <class Names>
Error unknown(std::string_view kind, std::string_view name, const Names& known) {
    const auto distance = [lower = lowercase(name)](std::string_view other) {
        return edit_distance(lower, lowercase(other));
    };
    const auto nearest = std::ranges::min_element(known, {}, distance);
    if (nearest == std::end(known)) return Error("unknown ", kind, " '", name, "': there are none");
    return Error("unknown ", kind, " '", name, "'. Did you mean '", *nearest,
                 "'? (known: ", examples(known, 12), ")");
}

/// The place of `name` among `names`, as a number or an enumerator.
template <class Enum, class Names>
Enum parse_enum(std::string_view kind, std::string_view name, const Names& names) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) throw unknown(kind, name, names);
    return static_cast<Enum>(found - names.begin());
}

/// The names of an enum's values, in their order. Stored files hold the numbers, so only append.
template <class Enum>
inline constexpr auto names_of = nullptr;

template <class Enum>
std::string_view name_in(Enum value) {
    return names_of<Enum>.at(static_cast<std::size_t>(value));
}

}  // namespace detail

}  // namespace detmetrics
