#include "io/parse/json_values.hpp"

namespace detmetrics::io {

double unusual_number(json::value& value, std::string_view name) {
    const std::string_view token = trimmed(value.raw_json_token());
    const std::string_view text =
        token.starts_with('"') ? std::string_view(value.get_string()) : token;
    const auto result = to_number(trimmed(text));
    if (result && std::isfinite(*result)) return *result;
    throw Error("'", name, "' holds ", token.substr(0, 40), ", which is not a finite number");
}

[[gnu::flatten]] std::vector<double> number_list(json::value& value, std::string_view name) {
    json::array list;
    if (value.get(list) != simdjson::SUCCESS) throw Error("'", name, "' must be a list of numbers");
    std::vector<double> result;
    result.reserve(64);
    for (json::value element : list) result.push_back(number(element, name));
    return result;
}

bool flag(json::value& value, std::string_view name) {
    const std::string_view written = scalar_text(value);
    if (written == "0" || written == "1") return written == "1";
    const std::string text = lowercase(written);
    if (text.empty() || text == "false" || to_number(text) == 0) return false;
    if (text == "true" || to_number(text) == 1) return true;
    throw Error("'", name, "' must be 0 or 1, not ", text);
}

void JsonId::read_unusual(json::value& value) {
    const bool numeric = value.type() == json::json_type::number;
    text = scalar_text(value);
    if (!numeric || text.find_first_of(".eE") == not_found) return;
    // An id that went through floating point: 7.0 is 7.
    const std::size_t point = text.find('.');
    const double real = to_number(text).value_or(-1);
    if (point != not_found && text.find_first_not_of('0', point + 1) == not_found) {
        text = text.substr(0, point);
    } else if (real >= 0 && real < 0x1p63 && real == std::floor(real)) {
        number = static_cast<std::uint64_t>(real);
    }
}

void ExtraFields::add(json::field& field) {
    const std::string_view key = field.unescaped_key();
    json::value& value = field.value();
    if (key == "attributes" && value.type() == json::json_type::object) {
        for (json::field inner : value.get_object()) {
            const std::string_view name = inner.unescaped_key();
            emplace_back(name, scalar_text(inner.value()));
        }
    } else {
        emplace_back(key, scalar_text(value));
    }
}

void ExtraFields::store(Factors& factors, Index row) const {
    for (const auto& [name, value] : *this) {
        if (!value.empty()) factors.set(name, row, trimmed(value));
    }
}

}  // namespace detmetrics::io
