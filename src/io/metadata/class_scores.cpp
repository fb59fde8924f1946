#include "io/metadata/class_scores.hpp"

#include <algorithm>
#include <cmath>

#include "io/parse/files.hpp"
#include "io/parse/json_document.hpp"
#include "io/parse/names.hpp"
#include "io/parse/table.hpp"

namespace detmetrics::io {
namespace {

/// A class at which no threshold holds counts nothing.
void add_json_scores(JsonNode root, ClassScores& scores) {
    const std::string format = root["format"].text();
    if (format != "detmetrics.thresholds") {
        const JsonNode all =
            format == "detmetrics.result" ? root["settings"]["class_scores"] : root;
        for (const auto& [name, score] : all.members())
            scores.emplace(name, score.number_or(HUGE_VAL));
        return;
    }
    const bool certified = root["settings"]["precision"].given();
    for (const auto& [name, own] : root["classes"].members()) {
        const JsonNode score = own[certified ? "certified_score" : "score_at_probability"];
        scores.emplace(name, score.number_or(HUGE_VAL));
    }
}

void add_table_scores(const std::string& path, const std::string& text, ClassScores& scores) {
    const auto is_score = [](std::string_view cell) {
        return is_among(header_key(cell), {"score", "threshold", "confidence", "minconfidence"});
    };
    Table table(path, text,
                [&](const Table::Row& row) { return std::ranges::any_of(row, is_score); });
    const std::vector<std::string>& header = table.header();
    if (header.size() == 2 && !header[1].empty() && is_digit(header[1].front()))
        table.supply_header({"class", "score"});
    const auto score =
        static_cast<std::size_t>(std::ranges::find_if(header, is_score) - header.begin());
    if (score == header.size() || header.size() < 2)
        throw Error(path, ": expected the columns class and score, but found ",
                    examples(header, 8));
    const auto named = std::ranges::find_if(header, [](std::string_view cell) {
        return is_among(header_key(cell), {"class", "species", "label"});
    });
    const std::size_t name = named != header.end()
                                 ? static_cast<std::size_t>(named - header.begin())
                             : score == 0 ? 1
                                          : 0;
    while (table.next()) {
        const double value = table.row()[score] == "inf" ? HUGE_VAL : table.number(score);
        if (scores.emplace(composed(table.row()[name]), value).first->second != value)
            throw Error(table.place(), ": ", table.row()[name], " has two thresholds");
    }
}

}  // namespace

ClassScores read_class_scores(const std::filesystem::path& path) {
    const std::string text = read_text(path);
    ClassScores scores;
    if (trimmed(text).starts_with('{')) {
        read_json(path.string(), text, [&](JsonNode root) { add_json_scores(root, scores); });
    } else {
        add_table_scores(path.string(), text, scores);
    }
    if (scores.empty()) throw Error(path.string(), ": it gives no class a threshold");
    return scores;
}

}  // namespace detmetrics::io
