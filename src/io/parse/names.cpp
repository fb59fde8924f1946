#include "io/parse/names.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "detmetrics/core/error.hpp"

namespace detmetrics::io {
namespace {

/// A combining mark, the letters that take it, and what they become: two bytes each.
struct Accent {
    std::string_view mark;
    std::string_view letters;
    std::string_view accented;
};

constexpr std::array accents{
    Accent{"\u0300", "AEINOUaeinou", "ÀÈÌǸÒÙàèìǹòù"},
    Accent{"\u0301", "ACEGILNORSUYZacegilnorsuyz", "ÁĆÉǴÍĹŃÓŔŚÚÝŹáćéǵíĺńóŕśúýź"},
    Accent{"\u0302", "ACEGHIJOSUWYaceghijosuwy", "ÂĈÊĜĤÎĴÔŜÛŴŶâĉêĝĥîĵôŝûŵŷ"},
    Accent{"\u0303", "AINOUainou", "ÃĨÑÕŨãĩñõũ"},
    Accent{"\u0304", "AEIOUYaeiouy", "ĀĒĪŌŪȲāēīōūȳ"},
    Accent{"\u0306", "AEGIOUaegiou", "ĂĔĞĬŎŬăĕğĭŏŭ"},
    Accent{"\u0307", "ACEGIOZacegoz", "ȦĊĖĠİȮŻȧċėġȯż"},
    Accent{"\u0308", "AEIOUYaeiouy", "ÄËÏÖÜŸäëïöüÿ"},
    Accent{"\u030A", "AUau", "ÅŮåů"},
    Accent{"\u030B", "OUou", "ŐŰőű"},
    Accent{"\u030C", "ACDEGHIKLNORSTUZacdeghijklnorstuz", "ǍČĎĚǦȞǏǨĽŇǑŘŠŤǓŽǎčďěǧȟǐǰǩľňǒřšťǔž"},
    Accent{"\u030F", "AEIORUaeioru", "ȀȄȈȌȐȔȁȅȉȍȑȕ"},
    Accent{"\u0311", "AEIORUaeioru", "ȂȆȊȎȒȖȃȇȋȏȓȗ"},
    Accent{"\u031B", "OUou", "ƠƯơư"},
    Accent{"\u0326", "STst", "ȘȚșț"},
    Accent{"\u0327", "CEGKLNRSTcegklnrst", "ÇȨĢĶĻŅŖŞŢçȩģķļņŗşţ"},
    Accent{"\u0328", "AEIOUaeiou", "ĄĘĮǪŲąęįǫų"},
};

}  // namespace

std::string composed(std::string_view text) {
    std::string result(text);
    // Every mark starts with this byte.
    for (auto at = result.find('\xCC', 1); at != not_found; at = result.find('\xCC', at + 1)) {
        const auto accent =
            std::ranges::find(accents, std::string_view(result).substr(at, 2), &Accent::mark);
        if (accent == accents.end()) continue;
        const std::size_t letter = accent->letters.find(result[at - 1]);
        if (letter != not_found) result.replace(at - 1, 3, accent->accented.substr(2 * letter, 2));
    }
    return result;
}

std::string header_key(std::string_view header) {
    std::string key = lowercase(composed(header));
    std::erase_if(key, [](char c) { return std::string_view(" _-.()#\r\n").find(c) != not_found; });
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
