// A whole JSON document in memory, for the labelling tools' formats, whose files are small and
// deep.
#pragma once

#include <simdjson.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/geometry/ring.hpp"
#include "internal.hpp"

namespace detmetrics::io {

/// A value, or the lack of one. It knows its key, so an error can name it.
class JsonNode {
public:
    JsonNode(std::optional<simdjson::dom::element> element, std::string_view key)
        : element_(element), key_(key) {}

    /// False if it is absent or null.
    [[nodiscard]] bool given() const { return element_ && !element_->is_null(); }
    [[nodiscard]] bool is_list() const { return element_ && element_->is_array(); }
    [[nodiscard]] bool is_object() const { return element_ && element_->is_object(); }

    [[nodiscard]] JsonNode operator[](std::string_view key) const;
    /// Both are empty for a value of another kind.
    [[nodiscard]] std::vector<JsonNode> items() const;
    [[nodiscard]] std::vector<std::pair<std::string_view, JsonNode>> members() const;

    /// A string, a number or a boolean as text. Empty for anything else.
    [[nodiscard]] std::string text() const;
    /// Throws Error unless it is a finite number.
    [[nodiscard]] double number() const;
    [[nodiscard]] double number_or(double fallback) const { return given() ? number() : fallback; }
    /// A list of [x, y].
    [[nodiscard]] Ring points() const;

private:
    std::optional<simdjson::dom::element> element_;
    std::string_view key_;
};

/// Calls `visit` on the document, and puts `source` in front of any Error.
void read_json(const std::string& source, const std::string& text,
               const std::function<void(JsonNode)>& visit);

}  // namespace detmetrics::io
