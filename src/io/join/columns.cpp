// Which columns hold the class, the score and the frequencies, where the headers leave it open.
#include <algorithm>
#include <cmath>
#include <set>

#include "io/formats/collector.hpp"
#include "io/formats/dialect.hpp"
#include "io/join/join.hpp"
#include "io/parse/csv_columns.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// A column that is none of the usual ones, or a field of JSON. It has a value for each object.
struct SpareColumn {
    const Annotations* side = nullptr;
    std::string header{};
    const Factor* factor = nullptr;  ///< Null for the column that the reader took for the class.
    bool of_image = false;

    [[nodiscard]] Index code(Index row) const {
        if (factor == nullptr) return side->objects.label[row];
        return factor->codes[of_image ? side->objects.image[row] : row];
    }
    [[nodiscard]] const std::vector<std::string>& values() const {
        return factor == nullptr ? side->classes.names() : factor->levels.names();
    }
    /// Its distinct values, if all are numbers.
    [[nodiscard]] std::vector<double> numbers() const {
        std::vector<double> all;
        for (std::string text : values()) {
            std::ranges::replace(text, ',', '.');
            if (text.ends_with('%')) text.pop_back();
            const auto number = to_number(trimmed(text));
            if (!number && !means_nothing(text)) return {};
            if (number) all.push_back(*number);
        }
        return all;
    }
};

std::vector<SpareColumn> spare_columns(const Annotations& side) {
    std::vector<SpareColumn> columns;
    for (const Factors* factors : {&side.objects.attributes, &side.images.conditions}) {
        const bool of_image = factors == &side.images.conditions;
        for (const auto& [header, factor] : *factors) {
            if (factor.levels.size() > 0 && (!of_image || side.doubts.headers.find(header) != none))
                columns.push_back({&side, header, &factor, of_image});
        }
    }
    return columns;
}

bool has_header(const Annotations& side, std::string_view header) {
    return std::ranges::count(side.doubts.headers.names(), header_key(header), header_key) > 0;
}

bool all_whole(const std::vector<double>& numbers) {
    return std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
}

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
    // These readers take the name of an attribute for the class, and look for that themselves.
    const bool by_attribute = is_among(join.truth.format, {"via", "label-studio"}) ||
                              is_among(join.detections.format, {"via", "label-studio"});
    for (const auto& [kind, name] : join.inputs.columns) {
        if (name == no_column || (by_attribute && kind == "label") ||
            has_header(join.truth, name) || has_header(join.detections, name) ||
            join.truth.doubts.condition_headers.find(header_key(name)) != none)
            continue;
        Dictionary known = join.truth.doubts.headers;
        for (const std::string& header : join.detections.doubts.headers.names())
            known.intern(header);
        throw Error("--column ", kind, '=', name, ": ",
                    unknown("column", name, known.names()).what());
    }
}

struct ClassColumn : SpareColumn {
    bool recognised = true;
    bool words = true;
    std::set<std::string> keys{};

    /// Whether both sort the objects into the same groups.
    [[nodiscard]] bool groups_like(const ClassColumn& other) const {
        std::map<Index, Index> forth;
        std::map<Index, Index> back;
        for (Index row = 0; row < side->objects.size() && this != &other; ++row) {
            const Index own = code(row);
            const Index others = other.code(row);
            if (own == none || others == none) continue;
            if (forth.try_emplace(own, others).first->second != others ||
                back.try_emplace(others, own).first->second != own)
                return false;
        }
        return true;
    }
};

/// The reader's choice and the others with a usual header. If it had none, all that might be it.
std::vector<ClassColumn> class_columns(const Join& join, const Annotations& side) {
    const Doubts& doubts = side.doubts;
    const auto taken = doubts.taken.find("label");
    const bool classless =
        doubts.headers.size() > 0 && taken == doubts.taken.end() &&
        side.classes.names() == std::vector<std::string>{std::string(unnamed_class)};
    std::vector<ClassColumn> columns;
    if (!classless)
        columns.push_back({{&side, taken == doubts.taken.end() ? "" : taken->second[0]}});
    const auto is_stratum = [&](const std::string& header) {
        const auto mentions = [&](const std::string& text) {
            return header_key(text).find(header_key(header)) != not_found;
        };
        return std::ranges::any_of(join.options.by, mentions) ||
               std::ranges::any_of(join.options.where, mentions);
    };
    for (const SpareColumn& column : spare_columns(side)) {
        if (classless ? !names_an_aside(column.header) && !is_stratum(column.header)
                      : doubts.class_columns.find(column.header) != none)
            columns.push_back({column, !classless});
    }
    std::erase_if(columns, [&](ClassColumn& column) {
        const bool named = column.factor == nullptr && !side.classes.meanings.unused();
        const std::vector<double> numbers = named ? std::vector<double>() : column.numbers();
        column.words = numbers.empty();
        for (Index value = 0; value < column.values().size() && all_whole(numbers); ++value) {
            column.keys.insert(spelling_key(without_zero_fraction(column.values()[value])));
            if (named) column.keys.insert(spelling_key(side.classes.name_of(value)));
        }
        for (const auto& [from, to] : join.options.map) {
            if (column.keys.erase(spelling_key(from)) > 0) column.keys.insert(spelling_key(to));
        }
        return !column.recognised && !all_whole(numbers);
    });
    return columns;
}

void take_for_class(Join& join, Annotations& side, const ClassColumn& column) {
    if (column.factor == nullptr) return;
    ClassList classes;
    Factor former;
    for (Index row = 0; row < side.objects.size(); ++row) {
        const std::string& name = side.classes.name_of(side.objects.label[row]);
        const Index code = column.code(row);
        if (column.recognised) former.set(row, name);
        side.objects.label[row] = classes.intern(code == none ? name : column.values()[code]);
    }
    Dictionary& taken = side.doubts.taken["label"];
    if (taken.size() > 0) side.objects.attributes.try_emplace(taken[0], std::move(former));
    taken = {};
    taken.intern(column.header);
    side.classes = std::move(classes);
    name_classes(side, join.inputs.classes);
}

struct ClassChoice {
    const ClassColumn* truth;
    const ClassColumn* detections;
    std::size_t shared;

    [[nodiscard]] bool words() const { return truth->words && detections->words; }
    [[nodiscard]] bool known() const { return truth->recognised || detections->recognised; }
    [[nodiscard]] bool same_header() const {
        return !truth->header.empty() &&
               header_key(truth->header) == header_key(detections->header);
    }
    [[nodiscard]] Reading reading() const {
        const std::string& header =
            (detections->factor != nullptr || truth->header.empty() ? detections : truth)->header;
        const bool one = same_header() || truth->header.empty() || detections->header.empty();
        // Both sides having the header is a little evidence, though every class be wrong.
        return {one ? concat("'", header, "'")
                    : concat("'", truth->header, "' against '", detections->header, "'"),
                concat("pass --column label=", shell_word(header)),
                std::max<std::size_t>(shared, 1)};
    }
};

/// Of several class columns, takes those whose values the two sides share.
void settle_class_columns(Join& join) {
    const auto named = join.inputs.columns.find("label");
    if (join.options.class_agnostic ||
        (named != join.inputs.columns.end() && named->second == no_column))
        return;
    if (join.truth.doubts.headers.size() + join.detections.doubts.headers.size() == 0 &&
        join.detections.doubts.class_columns.size() == 0)
        return;
    const std::vector<ClassColumn> truths = class_columns(join, join.truth);
    const std::vector<ClassColumn> detections = class_columns(join, join.detections);
    std::vector<ClassChoice> choices;
    for (const ClassColumn& truth : truths) {
        for (const ClassColumn& detected : detections) {
            const auto shared = std::ranges::count_if(
                detected.keys, [&](const auto& key) { return truth.keys.contains(key); });
            const ClassChoice choice{&truth, &detected, static_cast<std::size_t>(shared)};
            const bool recognised = truth.recognised && detected.recognised;
            if (choice.same_header() || (shared > 0 && (recognised || choice.words())) ||
                (!choice.known() && choice.words()))
                choices.push_back(choice);
        }
    }
    if (choices.empty()) return;
    // Numbers coincide by chance, so words that are shared come first.
    std::ranges::stable_sort(choices, std::greater(), [](const ClassChoice& one) {
        return std::pair(one.words() && one.shared > 0, one.shared);
    });
    const ClassChoice best = choices.front();
    std::erase_if(choices, [&](const ClassChoice& one) {
        if (one.truth == best.truth && one.detections == best.detections) return false;
        return (best.words() && best.shared > 0 && !one.words()) ||
               ((one.shared == best.shared || best.shared > 1 || !one.same_header()) &&
                one.truth->groups_like(*best.truth) &&
                one.detections->groups_like(*best.detections));
    });
    Question question{.source = concat(join.truth.source, " and ", join.detections.source),
                      .subject = "the class"};
    for (const ClassChoice& choice : choices) question.readings.push_back(choice.reading());
    if (!best.known()) {
        if (choices.size() == 1 && best.shared == 1 && best.truth->keys == best.detections->keys &&
            best.truth->keys.size() == 1)
            return;
        question.readings.push_back(
            {"in no column", concat("pass --column label=", no_column), question.readings[0].fits});
    }
    std::vector<std::string> unsaid;  // The first line names the columns anyway.
    const ClassChoice& chosen = choices[decide(question, unsaid)];
    take_for_class(join, join.truth, *chosen.truth);
    take_for_class(join, join.detections, *chosen.detections);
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
        const bool other_unit = !percent && column.header.ends_with(')');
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

/// A file with a classifier's answers beside a detector's is read for the classes that the truth
/// has.
void settle_rival_format(Join& join) {
    const std::string rival = join.detections.doubts.rival_format;
    if (rival.empty() || !join.inputs.detections_format.empty() || join.options.class_agnostic ||
        !join.options.map.empty())
        return;
    const auto explained = [&](const Annotations& side) {
        std::set<std::string> keys;
        for (Index label = 0; label < side.classes.size(); ++label)
            keys.insert(spelling_key(side.classes.name_of(label)));
        std::vector<bool> known;
        for (Index label = 0; label < join.truth.classes.size(); ++label)
            known.push_back(keys.contains(spelling_key(join.truth.classes.name_of(label))));
        return static_cast<std::size_t>(std::ranges::count_if(
            join.truth.objects.label, [&](Index label) { return known[label]; }));
    };
    if (explained(join.detections) == join.truth.objects.size()) return;
    InputOptions inputs = join.inputs;
    inputs.detections_format = rival;
    Annotations other = read_detections(join.detections.source, inputs, join.options.threads);
    Question question{.source = other.source,
                      .subject = "the classes",
                      .cases = join.truth.objects.size(),
                      .noun = "truth"};
    for (const Annotations* side : {&join.detections, &other}) {
        const std::string& format = side == &other ? rival : side->format;
        question.readings.push_back({concat("those of ", format),
                                     concat("pass --detections-format ", format),
                                     explained(*side)});
    }
    if (question.readings[1].fits > question.readings[0].fits && decide(question, join.notes) == 1)
        join.detections = std::move(other);
}

}  // namespace

void settle_columns(Join& join) {
    take_named_score(join);
    require_named_columns(join);
    if (join.detections.objects.size() > 0 && join.truth.objects.size() > 0) {
        settle_rival_format(join);
        settle_class_columns(join);
    }
    require_no_hidden_score(join);
    require_no_hidden_band(join);
    for (const Annotations* side : join.sides()) {
        std::string columns;
        for (const auto& [kind, headers] : side->doubts.taken) {
            columns += concat(columns.empty() ? "" : ", ", kind);
            for (Index i = 0; i < std::min<Index>(headers.size(), 3); ++i)
                columns += concat(i == 0 ? " '" : " or '", headers[i], "'");
        }
        if (columns.empty()) continue;
        join.notes.push_back(
            concat("columns of ", side->source, ": ", columns,
                   side->classes.find(unnamed_class) == none || side->doubts.taken.contains("label")
                       ? ""
                       : ", no label (see --column label=HEADER)"));
    }
}

}  // namespace detmetrics::io
