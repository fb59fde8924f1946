// Which column holds the class, where a file has several that could, or none with a usual header.
#include <algorithm>
#include <set>
#include <utility>

#include "io/formats/collector.hpp"
#include "io/formats/dialect.hpp"
#include "io/join/join.hpp"
#include "io/join/spare_columns.hpp"
#include "io/parse/csv_columns.hpp"

namespace detmetrics::io {
namespace {

struct ClassColumn : SpareColumn {
    bool recognised = true;
    bool words = true;
    std::set<std::string> keys{};

    /// Whether both sort the objects into the same groups.
    [[nodiscard]] bool groups_like(const ClassColumn& other) const {
        std::vector<Index> forth(values().size(), none);
        std::vector<Index> back(other.values().size(), none);
        for (Index row = 0; row < side->objects.size() && this != &other; ++row) {
            const Index own = code(row);
            const Index others = other.code(row);
            if (own == none || others == none || forth[own] == others) continue;
            if (std::exchange(forth[own], others) != none ||
                std::exchange(back[others], own) != none)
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
    // One class for all may be a higher taxon, beside a column of species.
    const bool one_class = classless || (doubts.headers.size() > 0 && side.classes.size() == 1 &&
                                         !join.inputs.columns.contains("label"));
    for (const SpareColumn& column : spare_columns(side)) {
        const bool recognised = doubts.class_columns.find(column.header) != none;
        if (recognised ||
            (one_class && !names_an_aside(column.header) && !is_stratum(column.header)))
            columns.push_back({column, recognised});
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
        former.set(row, name);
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
    /// Whether each detection only repeats what the truth says of its image.
    [[nodiscard]] bool is_condition() const {
        const Annotations& side = *detections->side;
        for (Index row = 0; row < side.objects.size() && truth->of_image; ++row) {
            const Index image =
                truth->side->images.ids.find(side.images.ids[side.objects.image[row]]);
            if (image != none && (*truth->factor)[image] != (*detections->factor)[row])
                return false;
        }
        return truth->of_image;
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
        known.reserve(join.truth.classes.size());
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

void settle_class_columns(Join& join) {
    settle_rival_format(join);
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
            if (choice.known() && !recognised && truths[0].recognised && detections[0].recognised)
                continue;
            // Beside the class columns of both sides, it takes more to make a rival.
            if (!choice.known() && truths[0].recognised && detections[0].recognised &&
                !(choice.same_header() && choice.words() && !choice.is_condition()))
                continue;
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
    if (!best.known() && !(truths[0].recognised && detections[0].recognised)) {
        if (choices.size() == 1 && best.shared == 1 && best.truth->keys == best.detections->keys &&
            best.truth->keys.size() == 1)
            return;
        question.readings.push_back(
            {"in no column", concat("pass --column label=", no_column), question.readings[0].fits});
    }
    // A header that is not known never displaces one that is.
    if (!best.known() && choices.size() > 1) throw Error(question.text());
    std::vector<std::string> unsaid;  // The first line names the columns anyway.
    const ClassChoice& chosen = choices[decide(question, unsaid)];
    take_for_class(join, join.truth, *chosen.truth);
    take_for_class(join, join.detections, *chosen.detections);
}

}  // namespace detmetrics::io
