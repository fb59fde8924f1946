#include "io/metadata/class_names.hpp"

#include <algorithm>

#include "io/parse/data_yaml.hpp"
#include "io/parse/files.hpp"
#include "io/parse/folder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Some tools give a blank line a class number and others do not, so one among the names leaves
/// the later numbers in doubt, unless all the names are spaced alike.
std::vector<std::string> lines_of_names(std::string_view text, const std::string& source) {
    const std::vector<std::string> lines = split(text, text.find('\n') == not_found ? '\r' : '\n');
    std::vector<std::string> names;
    std::vector<std::size_t> blanks;
    for (std::size_t i = 0, previous = 0; i < lines.size(); ++i) {
        if (lines[i].empty()) continue;
        if (!names.empty() && i > previous + 1) blanks.push_back(previous + 2);
        names.push_back(lines[i]);
        previous = i;
    }
    if (blanks.empty() || (blanks.size() > 1 && blanks.size() + 1 == names.size())) return names;
    throw Error(
        source, ", line ", blanks[0],
        ": this blank line may or may not take a class number. Delete it if it does not, or "
        "else write a name there");
}

}  // namespace

ClassNames::ClassNames(const std::filesystem::path& path, Index first) : source_(path.string()) {
    const auto add = [&](std::string_view key, std::string_view name) {
        if (!key.empty() && !to_number<Index>(key))
            throw Error(source_, ": 'names' has the key ", key, ", which is not a class number");
        numbers_.push_back(key.empty() ? concat(first + names_.size()) : std::string(key));
        if (!names_.emplace(numbers_.back(), composed(name)).second)
            throw Error(source_, ": the class ", key, " is named twice");
    };
    if (is_among(extension_of(source_), {"yaml", "yml"})) {
        for (const auto& [key, name] : DataYaml(path).items("names")) add(key, name);
    } else {
        const std::string text = read_text(path);
        if (trimmed(text).starts_with('{') || trimmed(text).starts_with('['))
            throw Error(source_, ": expected a class name on each line, or a data.yaml");
        for (const std::string& name : lines_of_names(text, source_)) add("", name);
    }
    if (names_.empty()) throw Error(source_, ": there are no class names in this file");
}

void ClassNames::require(std::string_view number) const {
    if (names_.contains(number)) return;
    throw Error("the class ", number, " has no name in ", source_, ", which names ",
                numbers_.front(), numbers_.size() > 1 ? concat(" to ", numbers_.back()) : "");
}

void ClassNames::apply(Annotations& side) const {
    for (Index label = 0; label < side.classes.size(); ++label) {
        const auto place = [&] {
            const auto first = std::ranges::find(side.objects.label, label);
            if (first == side.objects.label.end()) return side.source;
            return concat(side.source, ", record ", first - side.objects.label.begin() + 1);
        };
        located(place, [&] { require(side.classes[label]); });
    }
    side.classes.numbered = true;
    for (const std::string& number : numbers_)
        side.classes.meanings.set(side.classes.intern(number), names_.find(number)->second);
    side.notes.push_back(concat(side.format, " class names from ", source_));
}

void tidy_classes(Annotations& side) {
    if (side.classes.numbered) {
        for (Index label = 0; label < side.classes.size(); ++label)
            side.classes.meanings.set(label, composed(side.classes.meanings[label]));
        return;
    }
    const std::vector<std::string>& names = side.classes.names();
    side.classes.numbered =
        !names.empty() && std::ranges::all_of(names, [](const std::string& name) {
            return to_number<Index>(without_zero_fraction(name)).has_value();
        });
    ClassList classes{{}, side.classes.numbered};
    std::vector<Index> moved_to;
    moved_to.reserve(names.size());
    for (const std::string& name : names)
        moved_to.push_back(
            classes.intern(composed(side.classes.numbered ? without_zero_fraction(name) : name)));
    for (Index& label : side.objects.label) label = moved_to[label];
    side.classes = std::move(classes);
}

}  // namespace detmetrics::io
