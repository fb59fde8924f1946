// Words and numbers for messages and option values. Nothing here depends on the locale.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace detmetrics::detail {

inline constexpr std::size_t not_found = std::string_view::npos;

/// Its arguments as one string. A number takes the shortest form that reads back exactly.
template <class... Parts>
std::string concat(const Parts&... parts) {
    std::string text;
    const auto append = [&text]<class Part>(const Part& part) {
        if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
            std::array<char, 32> digits{};
            const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr;
            text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
        } else {
            text += part;
        }
    };
    (append(parts), ...);
    return text;
}

/// "1 image", "2 images"; "1 class", "2 classes".
inline std::string counted(std::size_t count, std::string_view noun) {
    const bool hisses = noun.ends_with('s') || noun.ends_with('x');
    const std::string_view plural = hisses ? "es" : "s";
    return concat(count, ' ', noun, count == 1 ? "" : plural);
}

/// The first few of `names`, for a message: "a, b, c and 12 more".
template <class Names>
std::string examples(const Names& names, std::size_t most = 4) {
    std::string text;
    std::size_t shown = 0;
    for (const auto& name : names) {
        if (shown == most) return concat(text, " and ", std::size(names) - most, " more");
        text += concat(shown++ == 0 ? "" : ", ", name);
    }
    return shown == 0 ? "none" : text;
}

inline std::string_view trimmed(std::string_view text) {
    const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!text.empty() && blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && blank(text.back())) text.remove_suffix(1);
    return text;
}

inline std::string lowercase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

/// Whether two names of columns differ at most in case, spaces and punctuation.
inline bool spelt_alike(std::string_view a, std::string_view b) {
    const auto key = [](std::string_view name) {
        std::string letters = lowercase(name);
        std::erase_if(letters,
                      [](char c) { return std::string_view(" _-.()#").find(c) != not_found; });
        return letters;
    };
    return key(a) == key(b);
}

/// The trimmed pieces of `text` between separators.
inline std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    for (std::size_t begin = 0; begin <= text.size();) {
        const std::size_t end = std::min(text.find(separator, begin), text.size());
        pieces.emplace_back(trimmed(text.substr(begin, end - begin)));
        begin = end + 1;
    }
    return pieces;
}

/// The number that the whole of `text` spells, if it spells one.
template <class Number = double>
std::optional<Number> to_number(std::string_view text) {
    Number number{};
    const char* const begin = text.data();
    const char* const end = begin + text.size();
    const auto parsed = std::from_chars(begin, end, number);
    if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
    return number;
}

/// Levenshtein distance.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace detmetrics::detail
