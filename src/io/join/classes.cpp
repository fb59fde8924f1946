// Classes join by name, and by number only where a side has no names. Nothing is shifted silently.
#include <algorithm>
#include <cstdint>
#include <set>
#include <string_view>

#include "io/formats/collector.hpp"
#include "io/join/overlay.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

std::optional<std::int64_t> as_number(std::string_view text) {
    return to_number<std::int64_t>(text);
}

bool has_names(const Annotations& side) {
    if (side.classes.numbered) return !side.classes.meanings.unused();
    return !std::ranges::all_of(side.classes.names(),
                                [](const auto& name) { return as_number(name).has_value(); });
}

/// The --map options that would undo a shift by one, if that explains every number in use.
std::string shift_advice(const Annotations& truth, const std::vector<std::string>& numbers) {
    for (const std::int64_t shift : {1, -1}) {
        std::string maps;
        std::size_t placed = 0;
        for (const std::string& number : numbers) {
            const auto value = to_number<std::int32_t>(number);
            const Index label = value ? truth.classes.find(concat(*value + shift)) : none;
            if (label == none) break;
            if (++placed <= 6) maps += concat(" --map ", number, '=', truth.classes.name_of(label));
        }
        if (placed == numbers.size())
            return concat("If the ids are shifted by one, pass", maps,
                          placed > 6 ? " and so on" : "");
    }
    return "Name the ids with --classes FILE, or one by one with --map ID=NAME";
}

Error unknown_numbers(const Annotations& truth, const Annotations& detections,
                      const std::vector<bool>& used) {
    std::vector<std::string> numbers;
    for (const Index label : natural_order(detections.classes.names())) {
        if (used[label]) numbers.push_back(detections.classes[label]);
    }
    std::vector<std::string> known;
    for (const Index label : natural_order(truth.classes.names())) {
        const std::string& name = truth.classes.meanings[label];
        known.push_back(concat(truth.classes[label], name.empty() ? "" : concat(" (", name, ")")));
    }
    return Error(detections.source, ": detections use class ids ", examples(numbers, 8),
                 " but the truth has ", examples(known, 8), ".\n", shift_advice(truth, numbers));
}

/// The name, before `map`, of each class of the detections. Takes the entries it uses out of `map`.
std::vector<std::string> detected_names(const Annotations& truth, const Annotations& detections,
                                        const std::vector<bool>& used, ClassMap& map,
                                        bool class_agnostic) {
    const bool by_name =
        has_names(detections) && (has_names(truth) || !detections.classes.numbered);
    // Between two sides that number their classes alike, a mapped number renames both.
    const bool translates =
        !by_name && (has_names(truth) || std::ranges::any_of(map, [&](const auto& entry) {
                         return as_number(entry.first) && truth.classes.find(entry.first) == none;
                     }));
    std::vector<std::string> names;
    for (Index label = 0; label < detections.classes.size(); ++label) {
        const std::string& number = detections.classes[label];
        const Index same_number = truth.classes.find(number);
        if (by_name) {
            names.push_back(detections.classes.name_of(label));
        } else if (const auto entry = map.find(number); translates && entry != map.end()) {
            names.push_back(entry->second);
        } else if (same_number != none) {
            names.push_back(truth.classes.name_of(same_number));
        } else if (!used[label] || class_agnostic || truth.classes.size() == 0) {
            names.push_back(number);
        } else {
            throw unknown_numbers(truth, detections, used);
        }
    }
    if (translates)
        std::erase_if(map, [](const auto& entry) { return as_number(entry.first).has_value(); });
    return names;
}

/// One spelling for each class, the truth's if it has one. Two spellings are two classes only where
/// a file lists both as classes, both sides use both, or --map sends them apart.
class ClassSpellings {
public:
    ClassSpellings(const Join& join, const std::vector<std::string>& detected) {
        std::map<std::string, std::array<std::set<std::string>, 2>> spellings;
        for (Index label = 0; label < join.truth.classes.size(); ++label) {
            const std::string& name = join.truth.classes.name_of(label);
            spellings[spelling_key(name)][0].insert(name);
            chosen_.try_emplace(spelling_key(name), name);
        }
        for (const std::string& name : detected) {
            const std::string key = spelling_key(name);
            spellings[key][1].insert(name);
            chosen_.try_emplace(key, name);
            if (spellings[key][0].contains(name)) chosen_[key] = name;
        }
        for (const std::string& name : join.options.ignore_classes)
            chosen_[spelling_key(name)] = name;
        for (const auto& [key, sides] : spellings) {
            if (sides[0].size() + sides[1].size() < 2) continue;
            const auto shared = std::ranges::count_if(
                sides[0], [&others = sides[1]](const auto& name) { return others.contains(name); });
            std::set<std::string> targets;
            for (const auto& names : sides) {
                for (const std::string& name : names) {
                    if (const auto entry = join.options.map.find(name);
                        entry != join.options.map.end())
                        targets.insert(entry->second);
                }
            }
            if (shared > 1 || targets.size() > 1 ||
                (sides[0].size() > 1 && join.truth.classes.numbered) ||
                (sides[1].size() > 1 && join.detections.doubts.names_its_classes)) {
                chosen_.erase(key);
            } else if (sides[0].size() > 1 || sides[1].size() > 1 ||
                       (shared == 0 && !sides[0].empty())) {
                merged.push_back(chosen_[key]);
            }
        }
    }

    [[nodiscard]] const std::string& operator()(const std::string& name) const {
        const auto entry = chosen_.find(spelling_key(name));
        return entry == chosen_.end() ? name : entry->second;
    }

    std::vector<std::string> merged;

private:
    std::map<std::string, std::string> chosen_;
};

/// A class that the truth lacks may be one of its own, misspelt: "crows" that lie on a "crow".
void require_no_misspelling(Join& join, const std::string& truth, const std::string& detected) {
    const std::string a = spelling_key(truth);
    const std::string b = spelling_key(detected);
    const auto has_digit = [](const std::string& name) {
        return std::ranges::any_of(name, is_digit);
    };
    if (std::min(a.size(), b.size()) < 4 || has_digit(a) || has_digit(b) ||
        edit_distance(a, b) > (a.size() < 8 ? 1U : 2U))
        return;
    decide({.source = join.detections.source,
            .subject = concat("the class '", detected, "', which the truth lacks,"),
            .readings = {{concat("its '", truth, "'"),
                          concat("pass --map ", shell_word(concat(detected, '=', truth)))},
                         {"another class",
                          concat("pass --map ", shell_word(concat(detected, '=', detected)))}}},
           join.notes);
}

/// Refuses two sides with no class in common, and warns of detected classes that the truth lacks.
/// `truths` and `detected` have the final name of each label.
void check_shared(Join& join, const std::vector<std::string>& truths,
                  const std::vector<std::string>& detected, const std::vector<bool>& used) {
    Dictionary known;
    for (const std::string& name : truths) known.intern(name);
    Dictionary offered;
    Dictionary lacking;
    bool shared = false;
    for (Index label = 0; label < detected.size(); ++label) {
        offered.intern(detected[label]);
        const bool found = known.find(detected[label]) != none;
        shared = shared || found;
        if (!found && used[label]) lacking.intern(detected[label]);
    }
    for (const auto& [side, own, others] : {std::tuple(&join.truth, &known, &offered),
                                            std::tuple(&join.detections, &offered, &known)}) {
        if (!shared || side->classes.numbered || own->find(unnamed_class) == none ||
            others->find(unnamed_class) != none || join.options.map.contains(unnamed_class))
            continue;
        throw Error(side->source,
                    ": some of its objects have no class, and others have. Name the class of those "
                    "with --map ",
                    unnamed_class, "=NAME, or pass --class-agnostic");
    }
    if (lacking.size() == 0 || known.size() == 0) return;
    const std::string sides =
        concat(examples(lacking.names()), "; the truth has ", examples(known.names()));
    if (!shared) {
        std::string headers;
        for (const Annotations* side : join.sides()) {
            if (side->doubts.headers.size() > 0 && !side->doubts.taken.contains("label"))
                headers +=
                    concat(".\nNo column of ", side->source, " was taken for the class. It has '",
                           examples(side->doubts.headers.names(), 12),
                           "': name one with --column label=HEADER");
        }
        throw Error(join.detections.source, ": no class name is shared with ", join.truth.source,
                    ". The detections have ", sides,
                    ".\nJoin them with --map FROM=TO, name class ids with --classes FILE, or pass "
                    "--class-agnostic",
                    headers);
    }
    for (const auto& [truth, label] : Overlay(join).label_pairs()) {
        if (lacking.find(detected[label]) != none && offered.find(truths[truth]) == none &&
            !join.options.map.contains(detected[label]))
            require_no_misspelling(join, truths[truth], detected[label]);
    }
    join.detections.warnings.push_back(
        concat("detections of classes that the truth lacks count as false alarms: ", sides,
               ". To merge classes, pass --map FROM=TO"));
}

/// Whether a side has only numbers, and the user has not said what they mean.
bool numbering_is_open(const Join& join) {
    const auto bare = [](const Annotations& side) {
        return side.classes.numbered && !side.doubts.names_its_classes;
    };
    const auto states = [](const auto& entry) {
        return as_number(entry.first) || entry.first == entry.second;
    };
    return !join.options.class_agnostic && (bare(join.truth) || bare(join.detections)) &&
           std::ranges::none_of(join.options.map, states);
}

}  // namespace

std::vector<bool> labels_in_use(const Objects& objects, Index classes) {
    std::vector<bool> used(classes);
    for (const Index label : objects.label) used[label] = true;
    return used;
}

ClassJoin join_classes(Join& join) {
    Annotations& truth = join.truth;
    Annotations& detections = join.detections;
    const bool class_agnostic = join.options.class_agnostic;
    const std::vector<bool> used = labels_in_use(detections.objects, detections.classes.size());
    ClassMap map = join.options.map;
    std::vector<std::string> names;
    if (detections.format == "ultralytics" && numbering_is_open(join))
        names = ultralytics_names(join);
    if (names.empty()) names = detected_names(truth, detections, used, map, class_agnostic);
    // Camera-trap labels say "human" where MegaDetector says "person".
    const auto labels = [&](std::string_view key) {
        return std::ranges::any_of(every_row(truth.classes.size()), [&](Index label) {
            return spelling_key(truth.classes.name_of(label)) == key;
        });
    };
    if (join.presence && !map.contains("person") && labels("human") && !labels("person"))
        std::ranges::replace(names, std::string("person"), std::string("human"));
    const bool by_map = map.size() < join.options.map.size();

    ClassJoin result;
    const ClassSpellings spelt(join, names);
    for (const auto& [from, to] : map) result.map[spelt(from)] = spelt(to);
    const auto final_name = [&](const std::string& name) -> const std::string& {
        const auto entry = result.map.find(spelt(name));
        return entry == result.map.end() ? spelt(name) : entry->second;
    };
    if (numbering_is_open(join) && detections.objects.size() > 0 &&
        truth.classes.size() + names.size() > 2)
        names = check_numbering(
            join, Overlay(join).label_pairs(), std::move(names),
            [&](const auto& a, const auto& b) { return final_name(a) == final_name(b); });
    if (!class_agnostic) {
        std::vector<std::string> truths;
        std::vector<std::string> detected;
        truths.reserve(truth.classes.size());
        for (Index label = 0; label < truth.classes.size(); ++label)
            truths.push_back(final_name(truth.classes.name_of(label)));
        std::ranges::transform(names, std::back_inserter(detected), final_name);
        check_shared(join, truths, detected, used);
    }
    if (!spelt.merged.empty())
        join.notes.push_back(
            concat("took other spellings of ", examples(spelt.merged), " for the same class"));

    std::vector<Index> moved_to(truth.classes.size());
    for (const Index label : natural_order(truth.classes.names()))
        moved_to[label] = result.classes.intern(spelt(truth.classes.name_of(label)));
    for (Index& label : truth.objects.label) label = moved_to[label];
    moved_to.assign(names.size(), none);
    for (const Index label : natural_order(names)) {
        if (used[label] || result.map.contains(spelt(names[label])))
            moved_to[label] = result.classes.intern(spelt(names[label]));
    }
    for (Index& label : detections.objects.label) label = moved_to[label];
    for (const auto& entry : truth.doubts.boxless) {
        if (result.classes.find(entry.second) == none) result.map.erase(entry.second);
    }
    if (!class_agnostic && detections.objects.size() > 0)
        result.by = by_map ? "--map" : has_names(truth) && has_names(detections) ? "name" : "id";
    return result;
}

}  // namespace detmetrics::io
