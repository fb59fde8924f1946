#include "io/metadata/taxonomy.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

constexpr auto genus = static_cast<std::size_t>(Rank::genus);
constexpr auto species = static_cast<std::size_t>(Rank::species);

/// Lists the lineage under each of its own names, cut off there.
void add_lineage(Taxonomy& taxonomy, Lineage lineage) {
    for (std::size_t rank = rank_count; rank-- > 0; lineage[rank].clear()) {
        if (!lineage[rank].empty()) taxonomy.try_emplace(spelling_key(lineage[rank]), lineage);
    }
}

/// A column for each rank. Every other cell of a row is one more name for it: a code, say.
Taxonomy read_taxonomy(const std::string& path, std::string_view rank) {
    NamedTable table(path, rank == "species" ? "family" : rank);
    const RankColumns ranks(table);
    if (std::ranges::min(ranks.columns) == not_found)
        throw Error(
            path,
            ": expected columns headed by ranks, such as family, genus and species, but found ",
            examples(table.header(), 8));
    Taxonomy taxonomy;
    std::set<std::string> repeated;
    while (table.next()) {
        const Lineage lineage = ranks.lineage(table);
        for (std::size_t column = 0; column < table.header().size(); ++column) {
            if (std::ranges::count(ranks.columns, column) > 0 || table.cell(column).empty())
                continue;
            const auto [entry, fresh] =
                taxonomy.try_emplace(spelling_key(table.cell(column)), lineage);
            if (!fresh && entry->second != lineage) repeated.insert(entry->first);
        }
        add_lineage(taxonomy, lineage);
    }
    for (const std::string& key : repeated)
        taxonomy.erase(key);  // It is no name, but a status, say.
    for (const auto& entry : Taxonomy(taxonomy)) add_lineage(taxonomy, entry.second);
    return taxonomy;
}

/// The classes of one side, at the rank.
struct RankedClasses {
    std::vector<Lineage> lineages{};  ///< Empty for what is no taxon, such as a vehicle.
    std::vector<bool> vague{};
};

RankedClasses rename_at_rank(Annotations& side, const Taxonomy& taxonomy, std::size_t rank,
                             Dictionary& unplaced) {
    RankedClasses ranked;
    ClassList classes;
    std::vector<Index> moved_to;
    const std::set<Index> used(side.objects.label.begin(), side.objects.label.end());
    for (Index label = 0; label < side.classes.size(); ++label) {
        const std::string& name = side.classes.name_of(label);
        const auto known = taxonomy.find(spelling_key(name));
        Lineage lineage = known == taxonomy.end() ? Lineage() : known->second;
        if (spelling_key(name) == "animal") lineage = {"animal"};
        if (lowest_name(lineage).empty() && used.contains(label)) unplaced.intern(name);
        const bool finer =
            std::any_of(lineage.begin() + static_cast<std::ptrdiff_t>(rank), lineage.end(),
                        [](const std::string& one) { return !one.empty(); });
        if (finer && lineage[rank].empty())
            throw Error("the taxonomy gives no ", names_of<Rank>.at(rank), " for ", name);
        std::fill(lineage.begin() + static_cast<std::ptrdiff_t>(rank) + 1, lineage.end(), "");
        moved_to.push_back(
            classes.intern(lowest_name(lineage).empty() ? name : lowest_name(lineage)));
        if (moved_to.back() < ranked.vague.size()) continue;
        ranked.vague.push_back(!finer && !lowest_name(lineage).empty());
        ranked.lineages.push_back(std::move(lineage));
    }
    for (Index& label : side.objects.label) label = moved_to[label];
    side.classes = std::move(classes);
    side.doubts.class_columns = {};
    return ranked;
}

/// Whether one of the two taxa holds the other.
bool one_line_of_descent(const Lineage& a, const Lineage& b) {
    const auto holds = [](const Lineage& upper, const Lineage& lower) {
        const std::string key = spelling_key(lowest_name(upper));
        return !key.empty() && !lowest_name(lower).empty() &&
               (key == "animal" || std::ranges::count(lower, key, spelling_key) > 0);
    };
    return holds(a, b) || holds(b, a);
}

/// Gives each truth a twin for each detected class that is the same taxon at another rank. One
/// detection of that class on it is then ignored. A vague truth is itself neither found nor missed.
void excuse_vague_names(Annotations& truth, const RankedClasses& labelled, Annotations& detections,
                        const RankedClasses& detected) {
    const std::set<Index> used(detections.objects.label.begin(), detections.objects.label.end());
    std::vector<std::vector<Index>> twins(labelled.vague.size());
    for (Index own = 0; own < twins.size(); ++own) {
        for (const Index other : used) {
            if (!(labelled.vague[own] || detected.vague[other]) ||
                !one_line_of_descent(labelled.lineages[own], detected.lineages[other]))
                continue;
            if (const Index twin = truth.classes.intern(detections.classes[other]); twin != own)
                twins[own].push_back(twin);
        }
    }
    Objects& truths = truth.objects;
    Objects added;
    for (Index row = 0; row < truths.size(); ++row) {
        for (const Index twin : twins[truths.label[row]])
            added.append(truths, row, truths.image[row], twin);
        if (labelled.vague[truths.label[row]]) truths.role.set(row, Role::vague);
    }
    for (Index row = 0; row < added.size(); ++row) {
        truths.append(added, row, added.image[row], added.label[row]);
        truths.role.set(truths.size() - 1, Role::vague);
    }
    for (Index row = 0; row < detections.objects.size(); ++row) {
        if (detected.vague[detections.objects.label[row]])
            detections.objects.role.set(row, Role::vague);
    }
}

}  // namespace

RankColumns::RankColumns(const NamedTable& table) {
    for (std::size_t rank = 0; rank < rank_count; ++rank)
        columns.at(rank) = table.find(names_of<Rank>.at(rank));
    for (const char* name : {"scientific name", "sci name", "latin name"}) {
        if (table.find(name) != not_found) columns[species] = table.find(name);
    }
}

Lineage RankColumns::lineage(const NamedTable& table) const {
    Lineage names;
    for (std::size_t rank = 0; rank < rank_count; ++rank) {
        // eBird writes "Anatidae (Ducks, Geese, and Waterfowl)".
        const std::string_view cell = table.cell(columns.at(rank));
        if (!means_unknown(cell)) names.at(rank) = trimmed(cell.substr(0, cell.find('(')));
    }
    return with_binomial(std::move(names));
}

Lineage with_binomial(Lineage lineage) {
    std::string& name = lineage[species];
    const std::size_t space = name.find(' ');
    // A word that heads a higher rank too, as in "Anatidae sp.", is no genus.
    if (lineage[genus].empty() && space != not_found &&
        std::ranges::count(lineage, name.substr(0, space)) == 0)
        lineage[genus] = name.substr(0, space);
    if (name.ends_with(" sp.") || name == "sp.") name.clear();
    if (!name.empty() && space == not_found && !lineage[genus].empty())
        name = concat(lineage[genus], ' ', name);
    return lineage;
}

std::string_view lowest_name(const Lineage& lineage) {
    const auto name = std::find_if(lineage.rbegin(), lineage.rend(),
                                   [](const std::string& one) { return !one.empty(); });
    return name == lineage.rend() ? std::string_view() : *name;
}

void score_at_rank(Annotations& truth, Annotations& detections, const InputOptions& inputs) {
    if (inputs.taxonomy.empty() && !inputs.rank) return;
    const Rank rank = inputs.rank.value_or(Rank::species);
    Taxonomy taxonomy;
    if (!inputs.taxonomy.empty()) taxonomy = read_taxonomy(inputs.taxonomy.string(), name_in(rank));
    for (const Annotations* side : {&truth, &detections}) {
        taxonomy.insert(side->taxonomy.begin(), side->taxonomy.end());
        for (const auto& entry : side->taxonomy) add_lineage(taxonomy, entry.second);
    }
    if (taxonomy.empty())
        throw Error("neither file gives the lineage of its classes. Pass --taxonomy FILE");
    Dictionary unplaced;
    const RankedClasses labelled =
        rename_at_rank(truth, taxonomy, static_cast<std::size_t>(rank), unplaced);
    const RankedClasses detected =
        rename_at_rank(detections, taxonomy, static_cast<std::size_t>(rank), unplaced);
    std::vector<std::string> strangers = unplaced.names();
    std::erase_if(strangers, [](const std::string& name) {
        return is_among(spelling_key(name), {"vehicle", "person", "human", "noise"});
    });
    if (!strangers.empty()) {
        throw Error("the taxonomy lacks ", examples(strangers, 8),
                    ". Add a row for each. For what is no taxon, give its name as the ",
                    name_in(rank));
    }
    excuse_vague_names(truth, labelled, detections, detected);
    truth.notes.push_back(concat("scored by ", name_in(rank)));
}

}  // namespace detmetrics::io
