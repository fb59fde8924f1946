// Classes join by name, and by number only where a side has no names. Nothing is shifted silently.
#include <algorithm>
#include <cstdint>
#include <string_view>

#include "detmetrics/prepare/selection.hpp"
#include "io/join/join.hpp"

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

std::vector<bool> labels_in_use(const Objects& objects, Index classes) {
    std::vector<bool> used(classes);
    for (const Index label : objects.label) used[label] = true;
    return used;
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

/// Refuses two sides with no class in common, and warns of detected classes that the truth lacks.
void check_shared(Dataset& data, const Annotations& truth, const Annotations& detections,
                  const std::vector<std::string>& names, const std::vector<bool>& used,
                  const ClassMap& map) {
    const auto mapped = [&](const std::string& name) {
        const auto entry = map.find(name);
        return entry == map.end() ? name : entry->second;
    };
    Dictionary known;
    for (Index label = 0; label < truth.classes.size(); ++label)
        known.intern(mapped(truth.classes.name_of(label)));
    Dictionary lacking;
    bool shared = false;
    for (Index label = 0; label < names.size(); ++label) {
        const bool found = known.find(mapped(names[label])) != none;
        shared = shared || found;
        if (!found && used[label]) lacking.intern(mapped(names[label]));
    }
    if (lacking.size() == 0 || known.size() == 0) return;
    const std::string sides =
        concat(examples(lacking.names()), "; the truth has ", examples(known.names()));
    if (!shared) {
        throw Error(detections.source, ": no class name is shared with ", truth.source,
                    ". The detections have ", sides,
                    ".\nJoin them with --map FROM=TO, name class ids with --classes FILE, or pass "
                    "--class-agnostic");
    }
    data.warnings.push_back(
        concat("detections of classes that the truth lacks count as false alarms: ", sides,
               ". If those are other spellings, pass --map FROM=TO"));
}

}  // namespace

std::string join_classes(Dataset& data, const Annotations& truth, const Annotations& detections,
                         ClassMap map, bool class_agnostic) {
    const std::vector<bool> used = labels_in_use(data.detections, detections.classes.size());
    const std::size_t entries = map.size();
    const std::vector<std::string> names =
        detected_names(truth, detections, used, map, class_agnostic);
    if (!class_agnostic) check_shared(data, truth, detections, names, used, map);

    std::vector<Index> moved_to(truth.classes.size());
    for (const Index label : natural_order(truth.classes.names()))
        moved_to[label] = data.classes.intern(truth.classes.name_of(label));
    for (Index& label : data.truths.label) label = moved_to[label];
    moved_to.assign(names.size(), none);
    for (const Index label : natural_order(names)) {
        if (used[label] || map.contains(names[label]))
            moved_to[label] = data.classes.intern(names[label]);
    }
    for (Index& label : data.detections.label) label = moved_to[label];
    if (!map.empty()) map_classes(data, map);

    if (class_agnostic || data.detections.size() == 0) return {};
    if (map.size() < entries) return "--map";
    return has_names(truth) && has_names(detections) ? "name" : "id";
}

}  // namespace detmetrics::io
