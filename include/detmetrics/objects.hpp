// One truth and one detection, as a C++ caller hands them over.
#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "detmetrics/geometry/shape.hpp"

namespace detmetrics {

/// A class: its position in the evaluator's list, as any integer or enumerator, or its name.
struct Label : std::variant<std::int64_t, std::string> {
    Label() = default;

    template <class Number>
        requires std::integral<Number> || std::is_enum_v<Number>
    Label(Number number) : variant(static_cast<std::int64_t>(number)) {}

    template <std::convertible_to<std::string_view> Name>
    Label(const Name& name) : variant(std::string(name)) {}
};

/// An image's name, or its number.
struct ImageId : std::string {
    ImageId(std::integral auto number) : std::string(detail::concat(number)) {}

    template <std::convertible_to<std::string_view> Name>
    ImageId(const Name& name) : std::string(name) {}
};

/// Named values to split by: {{"lighting", "dusk"}}.
using Properties = std::map<std::string, std::string>;
#if __GNUC__ == 12  // It crashes on the initialiser in Truth unless it has worked this out before.
static_assert(std::is_nothrow_default_constructible_v<Properties>);
#endif

template <Shape S>
struct Truth {
    S shape{};
    Label label{};
    Role role = Role::object;
    Properties attributes{};
};

template <Shape S>
struct Detection {
    S shape{};
    Label label{};
    std::optional<double> score{};
};

}  // namespace detmetrics
