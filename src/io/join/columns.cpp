// Which columns hold the class, the score and the frequencies, where the headers leave it open.
#include <algorithm>
#include <array>

#include "io/formats/collector.hpp"
#include "io/join/join.hpp"
#include "io/join/spare_columns.hpp"
#include "io/parse/csv_columns.hpp"

namespace detmetrics::io {
namespace {

/// `--column score=KEY` also names a field of JSON.
void take_named_score(Join& join) {
    Annotations& side = join.detections;
    const auto named = join.inputs.columns.find("score");
    if (named == join.inputs.columns.end() || side.doubts.headers.size() > 0) return;
    const Factor* field = side.objects.attributes.named(named->second);
    if (field == nullptr) return;
    side.objects.score.resize(side.objects.size());
    for (Index row = 0; row < side.objects.size(); ++row) {
        side.objects.score[row] =
            located([&] { return concat(side.source, ", detection ", row + 1); },
                    [&] { return parse_number((*field)[row], named->second); });
    }
    side.doubts.headers.intern(named->second);
    side.doubts.taken["score"].intern(named->second);
}

void require_named_columns(const Join& join) {
    for (const auto& [kind, name] : join.inputs.columns) {
        if (name == no_column || has_header(join.truth, name) ||
            has_header(join.detections, name) ||
            join.truth.doubts.condition_headers.find(header_key(name)) != none)
            continue;
        Dictionary known = join.truth.doubts.headers;
        for (const std::string& header : join.detections.doubts.headers.names())
            known.intern(header);
        throw Error("--column ", kind, '=', name, ": ",
                    unknown("column", name, known.names()).what());
    }
}

/// Without scores there is no AP, and every weak detection counts.
void require_no_hidden_score(Join& join) {
    const Annotations& side = join.detections;
    if (side.objects.scored() || join.inputs.columns.contains("score")) return;
    Question question{.source = side.source, .subject = "the score"};
    for (const SpareColumn& column : spare_columns(side)) {
        const std::vector<double> numbers = column.numbers();
        const bool percent =
            column.header.find('%') != not_found || column.values()[0].ends_with('%');
        const bool other_unit = !percent && column.header.size() > 1 &&
                                column.header.ends_with(')') &&
                                !is_digit(column.header.rbegin()[1]);
        if (numbers.empty() || other_unit || names_an_aside(column.header) ||
            has_header(join.truth, column.header) ||
            join.truth.objects.attributes.contains(column.header))
            continue;
        const auto [least, most] = std::ranges::minmax(numbers);
        if (least < -100 || most > 100 || (all_whole(numbers) && !percent && most < 50)) continue;
        question.readings.push_back({concat("'", column.header, "'"),
                                     concat("pass --column score=", shell_word(column.header))});
    }
    question.readings.push_back({"absent", concat("pass --column score=", no_column)});
    decide(question, join.notes);
}

/// The columns that may be the low and the high frequency of sounds that seem to have none.
std::vector<std::string> hidden_band(const Annotations& side) {
    std::vector<std::string> headers;
    if (side.objects.domain != Domain::time || side.doubts.taken.contains("frequency"))
        return headers;
    for (const SpareColumn& column : spare_columns(side)) {
        const std::vector<double> numbers = column.numbers();
        const std::string key = header_key(column.header);
        if (numbers.empty() || names_an_aside(key)) continue;
        if (key.ends_with("hz") || key.find("freq") != not_found || key.find("frec") != not_found ||
            std::ranges::max(numbers) >= 500)
            headers.push_back(concat("'", column.header, "'"));
    }
    return headers.size() < 2 ? std::vector<std::string>() : headers;
}

void require_no_hidden_band(Join& join) {
    const std::array hidden{hidden_band(join.truth), hidden_band(join.detections)};
    for (std::size_t side = 0; side < 2 && !join.inputs.shape; ++side) {
        const Annotations& other = *join.sides()[1 - side];
        const bool matters =
            other.objects.size() > 0 &&
            (other.objects.domain == Domain::time_frequency || !hidden[1 - side].empty());
        if (hidden[side].empty() || !matters) continue;
        decide({.source = join.sides()[side]->source,
                .subject = "the frequencies",
                .readings = {{concat("among ", examples(hidden[side])),
                              "pass --column low=NAME --column high=NAME"},
                             {"absent", "pass --shape time"}}},
               join.notes);
    }
}

}  // namespace

void settle_columns(Join& join) {
    take_named_score(join);
    require_named_columns(join);
    if (join.detections.objects.size() > 0 && join.truth.objects.size() > 0)
        settle_class_columns(join);
    require_no_hidden_score(join);
    require_no_hidden_band(join);
    for (const Annotations* side : join.sides()) {
        std::string columns;
        for (const auto& [kind, headers] : side->doubts.taken) {
            columns +=
                concat(columns.empty() ? "" : ", ", kind == "image" ? join.image_noun() : kind);
            for (Index i = 0; i < std::min<Index>(headers.size(), 3); ++i)
                columns += concat(i == 0 ? " '" : " or '", headers[i], "'");
        }
        if (columns.empty()) continue;
        join.notes.push_back(
            concat("columns of the ", side == &join.truth ? "truth: " : "detections: ", columns,
                   side->classes.find(unnamed_class) == none || side->doubts.taken.contains("label")
                       ? ""
                       : ", no label (see --column label=HEADER)"));
    }
}

}  // namespace detmetrics::io
