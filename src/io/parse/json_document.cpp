#include "io/parse/json_document.hpp"

#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {

JsonNode JsonNode::operator[](std::string_view key) const {
    simdjson::dom::element child;
    if (element_ && element_->at_key(key).get(child) == simdjson::SUCCESS) return {child, key};
    return {std::nullopt, key};
}

std::vector<JsonNode> JsonNode::items() const {
    std::vector<JsonNode> nodes;
    if (!is_list()) return nodes;
    for (const auto item : simdjson::dom::array(*element_)) nodes.emplace_back(item, key_);
    return nodes;
}

std::vector<std::pair<std::string_view, JsonNode>> JsonNode::members() const {
    std::vector<std::pair<std::string_view, JsonNode>> nodes;
    if (!is_object()) return nodes;
    for (const auto [key, value] : simdjson::dom::object(*element_)) {
        nodes.emplace_back(key, JsonNode(value, key));
    }
    return nodes;
}

std::string JsonNode::text() const {
    if (!given() || is_list() || is_object()) return {};
    if (element_->is_string()) return std::string(trimmed(std::string_view(*element_)));
    if (element_->is_bool()) return static_cast<bool>(*element_) ? "true" : "false";
    return element_->is_int64() ? concat(std::int64_t(*element_)) : concat(double(*element_));
}

double JsonNode::number() const {
    return element_ && element_->is_number() ? double(*element_) : parse_number(text(), key_);
}

Ring JsonNode::points() const {
    std::vector<double> coordinates;
    for (const JsonNode& point : items()) {
        const std::vector<JsonNode> pair = point.items();
        if (pair.size() != 2) throw Error("'", key_, "' must be a list of [x, y]");
        coordinates.insert(coordinates.end(), {pair[0].number(), pair[1].number()});
    }
    if (coordinates.empty()) throw Error("'", key_, "' is missing or empty");
    return ring_of(coordinates);
}

void read_json(const std::string& source, const std::string& text,
               const std::function<void(JsonNode)>& visit) {
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    if (const auto failure = parser.parse(text).get(root); failure != simdjson::SUCCESS) {
        if (failure == simdjson::UTF8_ERROR) throw not_utf8(source);
        throw Error(source, ": this is not valid JSON: ", simdjson::error_message(failure));
    }
    located([&] { return source; }, [&] { visit(JsonNode(root, "")); });
}

}  // namespace detmetrics::io
