// Whether the two sides number their classes alike, by the labels of the boxes that coincide.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "io/join/overlay.hpp"
#include "io/metadata/class_names.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// A way in which the detections' numbers may stand to those that name the classes.
struct Numbering {
    std::string_view meaning;
    std::int64_t (*renumber)(std::int64_t);
};

constexpr Numbering as_written{"as written", [](std::int64_t id) { return id; }};
constexpr Numbering from_one{"shifted, counting from 1", [](std::int64_t id) { return id - 1; }};
constexpr Numbering from_zero{"shifted, counting from 0", [](std::int64_t id) { return id + 1; }};
constexpr Numbering coco_ids{
    "COCO's ids, 1 to 90", [](std::int64_t id) -> std::int64_t {
        constexpr std::array<std::int64_t, 10> gaps{12, 26, 29, 30, 45, 66, 68, 69, 71, 83};
        return std::ranges::binary_search(gaps, id)
                   ? -1
                   : id - 1 - (std::ranges::lower_bound(gaps, id) - gaps.begin());
    }};

/// The classes that give the detections' numbers their names.
ClassList naming_classes(const Join& join) {
    if (!join.detections.classes.meanings.unused()) return join.detections.classes;
    if (join.inputs.classes.empty()) return join.truth.classes;
    Annotations listed;
    ClassNames(join.inputs.classes).apply(listed);
    return listed.classes;
}

/// None, if a number that is in use would have no class.
std::vector<std::string> names_under(const Join& join, const ClassList& naming,
                                     const Numbering& numbering) {
    const ClassList& classes = join.detections.classes;
    if (&numbering == &coco_ids && naming.size() != 80) return {};
    const std::vector<bool> used = labels_in_use(join.detections.objects, classes.size());
    std::vector<std::string> names;
    for (Index label = 0; label < classes.size(); ++label) {
        const auto id = to_number<std::int32_t>(classes[label]);
        const Index found = id ? naming.find(concat(numbering.renumber(*id))) : none;
        if (found == none && used[label]) return {};
        names.push_back(found == none ? classes.name_of(label) : naming.name_of(found));
    }
    return names;
}

class NumberingEvidence {
public:
    NumberingEvidence(Join& join, const LabelPairs& pairs, const SameClass& same)
        : join_(join), pairs_(pairs), same_(same) {}

    struct Fit {
        std::size_t pairs = 0;
        std::set<Index> labels{};  ///< The truth's: one class alone cannot show an order.
    };

    [[nodiscard]] Fit fit(const std::vector<std::string>& names) const {
        Fit result;
        for (const auto& [truth, detected] : pairs_) {
            if (!same_(join_.truth.classes.name_of(truth), names[detected])) continue;
            ++result.pairs;
            result.labels.insert(truth);
        }
        return result;
    }

    /// Whether each class that was detected is one that has truths.
    [[nodiscard]] bool all_have_truths(const std::vector<std::string>& names) const {
        const ClassList& classes = join_.truth.classes;
        const std::vector<bool> used = labels_in_use(join_.truth.objects, classes.size());
        return std::ranges::all_of(pairs_, [&](const auto& pair) {
            for (Index label = 0; label < classes.size(); ++label) {
                if (used[label] && same_(classes.name_of(label), names[pair.second])) return true;
            }
            return false;
        });
    }

    /// Gives each number the class that it most often lies on, one to one.
    [[nodiscard]] std::vector<std::string> best_names(std::vector<std::string> names) const {
        std::map<std::pair<Index, Index>, std::size_t> counts;
        for (const auto& pair : pairs_) ++counts[pair];
        std::vector<std::pair<std::pair<Index, Index>, std::size_t>> order(counts.begin(),
                                                                           counts.end());
        std::ranges::stable_sort(order, std::greater(),
                                 [](const auto& entry) { return entry.second; });
        std::set<Index> truths;
        std::set<Index> detected;
        for (const auto& [pair, count] : order) {
            if (count < 3 || truths.contains(pair.first) || !detected.insert(pair.second).second)
                continue;
            truths.insert(pair.first);
            names[pair.second] = join_.truth.classes.name_of(pair.first);
        }
        return names;
    }

    /// How a user gives the numbers these names.
    [[nodiscard]] std::string remedy(const std::vector<std::string>& names,
                                     bool as_they_are) const {
        const ClassList& classes = join_.detections.classes;
        const std::string& first = names[pairs_.front().second];
        if (!classes.meanings.unused())
            return as_they_are ? concat("pass --map ", shell_word(concat(first, '=', first)))
                               : "correct the list of class names";
        const std::vector<bool> used = labels_in_use(join_.detections.objects, classes.size());
        std::string options = "pass";
        std::size_t shown = 0;
        for (const Index label : natural_order(classes.names())) {
            if (used[label] && ++shown <= 6)
                options += concat(" --map ", shell_word(concat(classes[label], '=', names[label])));
        }
        return shown > 6 ? concat(options, " and so on") : options;
    }

private:
    Join& join_;
    const LabelPairs& pairs_;
    const SameClass& same_;
};

}  // namespace

std::vector<std::string> ultralytics_names(Join& join) {
    const ClassList naming = naming_classes(join);
    const Index zero = join.truth.classes.find("0");
    // Against COCO labels it is right as written, unless those count from 0 too.
    const bool like_coco = join.inputs.classes.empty() && join.truth.images.own_ids &&
                           std::ranges::count(join.truth.objects.label, zero) == 0;
    for (const Numbering* numbering :
         {like_coco ? &as_written : &from_one, &coco_ids, &as_written}) {
        std::vector<std::string> names = names_under(join, naming, *numbering);
        if (names.empty()) continue;
        if (numbering != &as_written)
            join.notes.push_back(concat("took Ultralytics' class numbers as ", numbering->meaning));
        return names;
    }
    return {};
}

std::vector<std::string> check_numbering(Join& join, const LabelPairs& pairs,
                                         std::vector<std::string> names, const SameClass& same) {
    const NumberingEvidence evidence(join, pairs, same);
    const std::size_t as_read = evidence.fit(names).pairs;
    if (pairs.empty() || 3 * as_read > pairs.size()) return names;
    const Annotations& detections = join.detections;
    const auto ask = [&](const std::string& meaning, const std::vector<std::string>& others,
                         std::size_t least, Standing standing) {
        return decide({.source = detections.source,
                       .subject = "the class numbers",
                       .cases = pairs.size(),
                       .noun = "box",
                       .readings = {{"right as they are", evidence.remedy(names, true), as_read},
                                    {meaning, evidence.remedy(others, false),
                                     evidence.fit(others).pairs}},
                       .standing = standing,
                       .least = std::max(
                           {least, BoxSample::beyond_luck(pairs.size()), pairs.size() / 2})},
                      join.notes) == 1;
    };
    if (detections.classes.numbered && !detections.doubts.names_its_classes) {
        const ClassList naming = naming_classes(join);
        const bool counts_from_zero =
            !detections.images.own_ids || detections.classes.find("0") != none;
        for (const Numbering* numbering : {&as_written, &from_one, &from_zero, &coco_ids}) {
            std::vector<std::string> others = names_under(join, naming, *numbering);
            if (others.empty() || 2 * evidence.fit(others).pairs < pairs.size()) continue;
            // A poor model may call everything by one wrong class, which a shift would explain too.
            const bool several = evidence.fit(others).labels.size() > 1;
            const bool fills_gap =
                !evidence.all_have_truths(names) && evidence.all_have_truths(others);
            // So with one class, it takes COCO's ids against a count from 0, and no exception.
            const bool against_coco =
                numbering == &from_zero && counts_from_zero && join.truth.images.own_ids;
            if (!several &&
                !(fills_gap && against_coco && evidence.fit(others).pairs == pairs.size()))
                continue;
            // And a list that starts at 1 is not what counting from 1 is out of step with.
            const bool usual_slip =
                numbering == &from_zero ? counts_from_zero : naming.find("0") != none;
            const bool ultralytics = detections.format == "ultralytics";
            if (ask(concat(numbering->meaning), others,
                    (fills_gap && usual_slip) || ultralytics ? 2 : 8,
                    ultralytics ? Standing::usual : Standing::declared))
                return others;
        }
    }
    const std::vector<std::string> others = evidence.best_names(names);
    if (evidence.fit(others).labels.size() > 1)
        ask("in another order, or shifted", others, std::max<std::size_t>(10, pairs.size() * 4 / 5),
            Standing::declared);
    return names;
}

}  // namespace detmetrics::io
