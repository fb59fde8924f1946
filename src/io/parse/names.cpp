#include "io/parse/names.hpp"

#include <algorithm>
#include <cmath>

#include "detmetrics/core/error.hpp"
#include "io/parse/unicode.hpp"

namespace detmetrics::io {

std::string composed(std::string_view text) { return in_form(UnicodeForm::composed, text); }

std::string spelling_key(std::string_view name) {
    std::string folded = in_form(UnicodeForm::caseless, name);
    if (folded.size() > 2 && folded.ends_with('.')) folded.pop_back();  // "Larus sp."
    const auto is_letter = [&](std::size_t at) {
        return at < folded.size() && static_cast<unsigned char>(folded[at]) >= 'a';
    };
    std::string key;
    bool spaced = false;
    for (std::size_t at = 0; at < folded.size(); ++at) {
        const char c = folded[at];
        const bool space = static_cast<unsigned char>(c) <= ' ' || c == '_' ||
                           (c == '-' && is_letter(at - 1) && is_letter(at + 1));
        // 1_12 is not 11_2.
        if (!space && spaced && is_digit(c) && !key.empty() && is_digit(key.back())) key += ' ';
        if (!space) key += c;
        spaced = space;
    }
    return key;
}

bool means_nothing(std::string_view label) {
    if (label.empty() || is_digit(label.front()))
        return label.empty() || without_zero_fraction(label) == "0";
    const std::string word = lowercase(label);
    return word.starts_with("no ") || word.starts_with("no_") || word.starts_with("no-") ||
           word.starts_with("empty") ||
           is_among(word, {"-", "--", "-1", "na", "n/a", "nan", "null", "none", "no", "nothing",
                           "blank", "background", "bg", "negative", "absent", "false", "noanimal",
                           "nobird", "nocall"});
}

std::string shell_word(std::string_view text) {
    const auto plain = [](char c) {
        return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
               std::string_view("_-=./").find(c) != not_found;
    };
    if (std::ranges::all_of(text, plain)) return std::string(text);
    std::string word = "'";
    for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return word + '\'';
}

std::string header_key(std::string_view header) {
    std::string key = in_form(UnicodeForm::caseless, header);
    std::erase_if(key,
                  [](char c) { return std::string_view(" _-.()[]#%*\r\n").find(c) != not_found; });
    return key;
}

std::string_view without_zero_fraction(std::string_view text) {
    const std::size_t point = text.find_first_not_of("0123456789");
    const bool whole = point != 0 && point != not_found && text[point] == '.' &&
                       point + 1 < text.size() &&
                       text.find_first_not_of('0', point + 1) == not_found;
    return whole ? text.substr(0, point) : text;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

bool parse_flag(std::string_view text, std::string_view name) {
    if (text.empty() || text == "0") return false;
    const std::string word = lowercase(without_zero_fraction(text));
    if (is_among(word, {"1", "true", "yes"})) return true;
    if (is_among(word, {"0", "-1", "false", "no", "unspecified"})) return false;
    throw Error("'", name, "' must be 0 or 1, not ", text);
}

double parse_number(std::string_view text, std::string_view name) {
    if (const auto plain = to_number(text); plain && std::isfinite(*plain)) return *plain;
    if (text.empty()) throw Error("'", name, "' is missing");
    // Tools that follow the locale write a decimal comma.
    std::string pointed(text.substr(text.starts_with('+') ? 1 : 0));
    std::ranges::replace(pointed, ',', '.');
    if (const auto number = to_number(pointed); number && std::isfinite(*number)) return *number;
    throw Error("'", name, "' holds ", text.substr(0, 40), ", which is not a finite number");
}

}  // namespace detmetrics::io
