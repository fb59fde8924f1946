// What a row of the table of options holds, and how each type of option is read and written.
// A struct of options lists its rows in `for_each_option(options, row)`, which calls
// `row(member, Option)` for each. The command line, Python's keywords, JSON, stored files and the
// check that two results may be compared all walk that list.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/core/error.hpp"

namespace detmetrics::detail {

struct Option {
    enum Trait : std::uint8_t {
        shared = 1,       ///< Two results must agree on it to be compared.
        of_pictures = 2,  ///< It is refused for sound.
        of_sound = 4,     ///< It is refused for pictures.
        of_one_set = 8,   ///< It describes the test set, so a validation set does without.
        commas = 16,      ///< Its items may be written "a,b".
        unrecorded = 32,  ///< It changes no figure, so a result's JSON leaves it out.
    };

    std::string_view group;  ///< Its heading in the help.
    std::string_view name;   ///< The keyword in Python, and the key in files.
    std::string_view value;  ///< What the help calls its value. Empty for a flag or a choice.
    std::string_view help;
    unsigned traits = 0;
    std::string_view flag{};  ///< On the command line, if that is not the name with dashes.
    std::string_view key{};   ///< In a result's JSON, if that is not the name.

    [[nodiscard]] bool is(Trait trait) const { return (traits & trait) != 0; }
    [[nodiscard]] bool applies(bool sound) const { return !is(sound ? of_pictures : of_sound); }
};

/// A struct `Plain`, const or not.
template <class Self, class Plain>
concept MaybeConst = std::same_as<std::remove_const_t<Self>, Plain>;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

/// A value as people write it: a word, or a word for each item. Those of a map are its keys and
/// values in turn.
using Words = std::vector<std::string>;

inline Words split_at_commas(const Words& words) {
    Words items;
    for (const std::string& word : words)
        std::ranges::move(split(word, ','), std::back_inserter(items));
    return items;
}

/// A type that is none of these has a static `parse`, of a word or of Words.
template <class T>
T parse_option(const Option& option, const Words& words) {
    const auto invalid = [&] {
        return Error("'", examples(words, 12), "' is not a valid value for the option ",
                     option.name);
    };
    if constexpr (Optional<T>) {
        return parse_option<typename T::value_type>(option, words);
    } else if constexpr (List<T>) {
        T items;
        for (const std::string& word : words)
            items.push_back(parse_option<typename T::value_type>(option, {word}));
        return items;
    } else if constexpr (requires { typename T::mapped_type; }) {
        T map;
        for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
            const auto value = parse_option<typename T::mapped_type>(option, {words[i + 1]});
            if (const auto& kept = map.try_emplace(words[i], value).first->second; kept != value)
                throw Error(option.name, " sends ", words[i], " to both ", kept, " and ", value);
        }
        return map;
    } else if constexpr (requires { T::parse(words); }) {
        return T::parse(words);
    } else {
        if (words.size() != 1) throw invalid();
        const std::string& word = words[0];
        if constexpr (std::same_as<T, bool>) {
            const std::string flag = lowercase(word);
            if (flag != "true" && flag != "false" && flag != "1" && flag != "0") throw invalid();
            return flag == "true" || flag == "1";
        } else if constexpr (std::is_arithmetic_v<T>) {
            if (const auto number = to_number<T>(trimmed(word))) return *number;
            throw invalid();
        } else if constexpr (std::is_enum_v<T>) {
            return parse_enum<T>(option.name, word, names_of<T>);
        } else if constexpr (requires { T::parse(word); }) {
            return T::parse(word);
        } else {
            return T(word);
        }
    }
}

/// One text for each distinct value, whatever the order of a list. Saved baselines hold these.
template <class T>
std::string option_text(const T& value) {
    if constexpr (Optional<T>) {
        return value ? option_text(*value) : "off";
    } else if constexpr (std::same_as<T, bool>) {
        return value ? "on" : "off";
    } else if constexpr (std::is_enum_v<T>) {
        return std::string(name_in(value));
    } else if constexpr (requires { value.text(); }) {
        return std::string(value.text());
    } else if constexpr (requires { value.first; }) {
        return concat(value.first, '=', value.second);
    } else if constexpr (List<T> || requires { typename T::mapped_type; }) {
        Words items;
        for (const auto& item : value) items.push_back(option_text(item));
        std::ranges::sort(items);
        return examples(items, items.size());
    } else {
        return concat(value);
    }
}

/// Sets the option called `name`, and says whether `options` has one. Throws Error on a bad value.
template <class Options>
bool set_option(Options& options, std::string_view name, const Words& words) {
    bool found = false;
    for_each_option(options, [&]<class T>(T& member, const Option& option) {
        if (option.name != name) return;
        member =
            parse_option<T>(option, option.is(Option::commas) ? split_at_commas(words) : words);
        found = true;
    });
    return found;
}

/// The options for which `wanted(option)` holds, as text.
template <class Options, class Wanted>
Named<std::string> option_texts(const Options& options, const Wanted& wanted) {
    Named<std::string> texts;
    for_each_option(options, [&](const auto& member, const Option& option) {
        if (wanted(option)) texts.emplace_back(option.name, option_text(member));
    });
    return texts;
}

}  // namespace detmetrics::detail
