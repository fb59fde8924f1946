// Names, flags and numbers, which people and their tools spell in more than one way.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "internal.hpp"

namespace detmetrics::io {

/// `text` with each accented letter as one character. macOS stores it as two.
std::string composed(std::string_view text);

/// The same for names that differ only by case, spacing or Unicode form. An underscore is a space,
/// and so is a hyphen between letters.
std::string spelling_key(std::string_view name);

/// Whether a label says that there is no object: "empty", "no birds", "NA" or nothing at all.
bool means_nothing(std::string_view label);

/// `text` as one word of a command that the user is told to type.
std::string shell_word(std::string_view text);

/// A column's name without case or punctuation: "X Min" and "x_min" are "xmin".
std::string header_key(std::string_view header);

/// A whole number that went through floating point: "7.0" is "7". Other text is unchanged.
std::string_view without_zero_fraction(std::string_view text);

bool is_among(std::string_view word, std::initializer_list<std::string_view> words);

/// These throw Error, naming the field `name`. An empty flag is false.
bool parse_flag(std::string_view text, std::string_view name);
double parse_number(std::string_view text, std::string_view name);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace detmetrics::io
