// The one rule by which every guess about what input means is settled: which column, which layout,
// which image, which class. Whoever meets a doubt counts the evidence, and `decide` ends it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/core/error.hpp"

namespace detmetrics::detail {

/// One thing that the input could mean.
struct Reading {
    std::string meaning{};  ///< "corners".
    std::string remedy{};   ///< How a user says so: "pass --box-format xyxy".
    std::size_t fits = 0;   ///< How many of the cases it explains.
};

/// What the first reading has in its favour before any evidence is counted.
enum class Standing : std::uint8_t {
    equal,     ///< Nothing. One reading must fit far better than all the others.
    usual,     ///< It stands, unless another fits far better, which then takes its place.
    declared,  ///< The input says so. If another fits far better, the input contradicts itself.
};

struct Question {
    std::string source{};     ///< The file.
    std::string subject{};    ///< What is in doubt: "its boxes".
    std::size_t cases = 0;    ///< How many things were tried under each reading.
    std::string_view noun{};  ///< What one of those is: "row".
    std::vector<Reading> readings{};
    Standing standing = Standing::equal;
    std::size_t least = 1;  ///< Fewer fits than this could be chance.

    /// A poor model fits every reading badly, so it is not enough to beat the other one.
    [[nodiscard]] bool far_better(const Reading& one, const Reading& other) const {
        constexpr std::size_t beyond_chance = 20;
        return one.fits >= std::max({least, 3 * other.fits, std::size_t{1}}) &&
               (2 * one.fits >= cases || one.fits >= beyond_chance);
    }

    /// The evidence, and the way to state each reading.
    [[nodiscard]] std::string text() const {
        std::string lines = concat(source, source.empty() ? "" : ": ", subject, " could be");
        for (const Reading& reading : readings) {
            if (reading.fits == 0 && &reading != readings.data() && standing != Standing::equal)
                continue;
            lines += concat("\n  ", reading.meaning);
            if (cases > 0)
                lines += concat(" (fits ", reading.fits, " of ", counted(cases, noun), ")");
            if (!reading.remedy.empty()) lines += concat(": ", reading.remedy);
        }
        return lines;
    }
};

/// The number of the reading to take. If the evidence chose it, `notes` gets a clause that says so.
/// Throws Error if nothing settles the question. Ask only what the user has not stated, and leave
/// out readings that the input rules out or that give the same figures as an earlier one.
inline std::size_t decide(const Question& question, std::vector<std::string>& notes) {
    const std::vector<Reading>& readings = question.readings;
    if (readings.size() < 2) return 0;
    const auto best = std::ranges::max_element(readings, {}, &Reading::fits);
    if (question.standing != Standing::equal && !question.far_better(*best, readings.front()))
        return 0;
    const auto beaten = [&](const Reading& other) {
        return &other == &*best || question.far_better(*best, other);
    };
    if (question.standing == Standing::declared || !std::ranges::all_of(readings, beaten))
        throw Error(question.text());
    notes.push_back(
        concat("in ", question.source, " took ", question.subject, " as ", best->meaning));
    return static_cast<std::size_t>(best - readings.begin());
}

}  // namespace detmetrics::detail
