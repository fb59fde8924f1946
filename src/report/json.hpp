// The pieces that every JSON report is made of.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "detmetrics/metrics/metrics.hpp"
#include "detmetrics/result.hpp"
#include "internal.hpp"

namespace detmetrics::report {

using Json = nlohmann::ordered_json;

inline Json json_of(const Figure& figure) { return figure ? Json(*figure) : Json(nullptr); }
inline Json json_of(std::int64_t count) { return count; }
inline Json json_of(const std::optional<std::int64_t>& count) {
    return count ? Json(*count) : Json();
}
inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json json_of(const Metrics& metrics);
Json json_of(const Breakdown& breakdown);
/// The options in force, as far as they apply.
Json settings_json(const Result& result);

/// Appends directly, because ordered_json searches all earlier keys on each insertion.
template <class Value>
Json json_of(const Named<Value>& values) {
    Json::object_t object;
    object.reserve(values.size());
    for (const auto& [name, value] : values) object.emplace_back(name, json_of(value));
    return object;
}

/// Indented text. Bytes that are not UTF-8, which a file name may hold, become U+FFFD.
std::string dump(const Json& json);
/// The same with no white space.
std::string one_line(const Json& json);

}  // namespace detmetrics::report
