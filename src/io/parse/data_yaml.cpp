#include "io/parse/data_yaml.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "detmetrics/core/error.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
    const unsigned trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    const std::uint32_t lead = trailing == 0 ? 0 : 0xFF80U >> trailing;
    text += static_cast<char>(lead | code >> (6 * trailing));
    for (unsigned i = trailing; i-- > 0;)
        text += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
}

/// Takes the scalars of one value, in order.
class YamlValue {
public:
    explicit YamlValue(std::string_view text) : rest_(text) {}

    DataYaml::Items items() {
        DataYaml::Items items;
        flow_ = take('[') || take('{');
        while (!at_end()) {
            if (flow_ && (take(']') || take('}'))) {
                if (!at_end()) break;
                return items;
            }
            if (!flow_ && rest_.starts_with("- ")) take('-');
            std::string first = scalar();
            if (take(':')) {
                items.emplace_back(std::move(first), scalar());
            } else if (flow_ || !is_among(first, {"null", "~"})) {
                items.emplace_back("", std::move(first));
            }
            if (flow_) take(',');
        }
        if (flow_) throw Error("its brackets do not pair up");
        return items;
    }

private:
    /// Passes over white space and comments.
    bool at_end() {
        while ((rest_ = trimmed(rest_)).starts_with('#'))
            rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
        return rest_.empty();
    }

    bool take(char wanted) {
        if (at_end() || rest_.front() != wanted) return false;
        rest_.remove_prefix(1);
        return true;
    }

    char next() {
        if (rest_.empty()) throw Error("a quote is not closed");
        const char c = rest_.front();
        rest_.remove_prefix(1);
        return c;
    }

    std::string scalar() {
        if (take('"')) return in_quotes('"');
        if (take('\'')) return in_quotes('\'');
        const auto blank = [&](std::size_t at) { return trimmed(rest_.substr(at, 1)).empty(); };
        std::size_t end = 0;
        for (; end < rest_.size(); ++end) {
            const char c = rest_[end];
            if (flow_ ? c == ',' || c == ']' || c == '}' : c == '\n') break;
            if ((c == ':' && blank(end + 1)) || (c == '#' && blank(end - 1))) break;
        }
        if (end == 0 || rest_.find_first_of("[{&*!|>") == 0)
            throw Error("expected plain names, in a list or by number");
        std::string text;
        for (const std::string& line : split(trimmed(rest_.substr(0, end)), '\n'))
            text += concat(text.empty() ? "" : " ", line);
        rest_.remove_prefix(end);
        return text;
    }

    std::string in_quotes(char quote) {
        std::string text;
        for (char c = next();; c = next()) {
            if (c == quote && (quote == '"' || !rest_.starts_with(quote))) return text;
            if (c == '\\' && quote == '"') {
                append_escape(text);
            } else {
                text += c == quote ? next() : c;
            }
        }
    }

    void append_escape(std::string& text) {
        const char kind = next();
        const std::size_t length = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
        if (length == 0) return text.push_back(kind);
        std::string digits;
        while (digits.size() < length) digits += next();
        std::uint32_t code = 0;
        std::from_chars(digits.data(), digits.data() + length, code, 16);
        append_utf8(text, code);
    }

    std::string_view rest_;
    bool flow_ = false;
};

}  // namespace

DataYaml::DataYaml(const std::filesystem::path& path) : source_(path.string()) {
    std::string text = read_text(path);
    std::ranges::replace(text, '\r', '\n');
    std::string* value = nullptr;
    for (std::size_t begin = 0; begin < text.size();) {
        const std::size_t end = std::min(text.find('\n', begin), text.size());
        std::string_view line = std::string_view(text).substr(begin, end - begin);
        begin = end + 1;
        if (line.starts_with("---") || line.starts_with("...") || line.starts_with("```")) continue;
        const std::size_t colon = line.find(':');
        if (colon != not_found && line.find_first_of(" \t-#0123456789") != 0) {
            std::string key = lowercase(trimmed(line.substr(0, colon)));
            std::erase_if(key, [](char c) { return c == '"' || c == '\''; });
            value = &(values_[key] = "");
            line.remove_prefix(colon + 1);
        }
        if (value != nullptr) *value += concat(line, '\n');
    }
}

DataYaml::Items DataYaml::items(std::string_view key) const {
    const auto value = values_.find(key);
    if (value == values_.end()) return {};
    return located([&] { return concat(source_, ", '", key, "'"); },
                   [&] { return YamlValue(value->second).items(); });
}

}  // namespace detmetrics::io
