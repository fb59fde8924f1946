#include "io/formats/pictures/regions.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "detmetrics/core/decide.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// A box that is grouped with outlines is drawn around them, so it gives the bounds.
Mark merged_parts(std::vector<Mark>& marks, const std::vector<std::size_t>& parts) {
    std::array<std::vector<Ring>, 2> extents;  // Of the boxes, and of the others.
    std::vector<Ring> rings;
    bool painted = false;
    for (const std::size_t place : parts) {
        const Mark& part = marks[place];
        const bool outline = part.form == Mark::Form::outline;
        extents.at(outline ? 1 : 0).push_back(ring_of(part.box));
        rings.insert(rings.end(), part.rings.begin(), part.rings.end());
        painted = painted || (outline && part.rings.empty());
    }
    Mark whole = std::move(marks[parts[0]]);
    whole.box = bounds_of(extents.at(extents[0].empty() ? 1 : 0));
    whole.form = extents[1].empty() ? Mark::Form::box : Mark::Form::outline;
    whole.rings = painted ? std::vector<Ring>() : std::move(rings);
    return whole;
}

/// Empty if there is none.
std::string class_attribute(const std::vector<Frame>& frames, const Dictionary& candidates,
                            const std::string& source, const ColumnNames& columns) {
    Dictionary attributes;
    for (const Frame& frame : frames) {
        for (const Mark& mark : frame.marks) {
            for (const auto& [name, value] : mark.attributes) {
                if (!value.empty()) attributes.intern(name);
            }
        }
    }
    const std::vector<std::string>& all = attributes.names();
    if (const auto named = columns.find("label"); named != columns.end()) {
        const auto found = std::ranges::find(all, header_key(named->second), header_key);
        if (found != all.end()) return *found;
    }
    const auto called = [&](std::initializer_list<std::string_view> usual) {
        std::vector<std::string> names = candidates.size() > 0 ? candidates.names() : all;
        std::erase_if(names, [&](const auto& name) { return !is_among(header_key(name), usual); });
        return names;
    };
    for (const auto& names : {called({"label", "class", "species", "category"}), called({"type"}),
                              called({"name"}), candidates.names()}) {
        if (names.empty()) continue;
        Question question{.source = source, .subject = "the class"};
        for (const std::string& name : names)
            question.readings.push_back(
                {concat("the attribute '", name, "'"), concat("pass --column label=", name)});
        std::vector<std::string> no_notes;
        return names[decide(question, no_notes)];
    }
    return {};
}

}  // namespace

std::size_t merge_groups(std::vector<Mark>& marks, const std::vector<std::string>& groups) {
    if (std::ranges::all_of(groups, &std::string::empty)) return 0;
    std::map<std::pair<std::string, std::string>, std::size_t> objects;
    std::vector<std::vector<std::size_t>> parts;
    for (std::size_t i = 0; i < marks.size(); ++i) {
        std::size_t object = parts.size();
        if (!groups[i].empty() && marks[i].form != Mark::Form::point)
            object =
                objects.try_emplace({composed(marks[i].label), groups[i]}, object).first->second;
        if (object == parts.size()) parts.emplace_back();
        parts[object].push_back(i);
    }
    std::vector<Mark> merged;
    merged.reserve(parts.size());
    for (const auto& of_one : parts)
        merged.push_back(of_one.size() == 1 ? std::move(marks[of_one[0]])
                                            : merged_parts(marks, of_one));
    return std::exchange(marks, std::move(merged)).size() - parts.size();
}

void take_classes_from_attribute(std::vector<Frame>& frames, const Dictionary& candidates,
                                 const std::string& source, const ReadOptions& options,
                                 Doubts& doubts) {
    const std::string chosen = class_attribute(frames, candidates, source, options.columns);
    if (!chosen.empty()) doubts.taken["label"].intern(chosen);
    for (Frame& frame : frames) {
        for (Mark& mark : frame.marks) {
            const auto field =
                std::ranges::find(mark.attributes, chosen, &Fields::value_type::first);
            const bool has_class = field != mark.attributes.end() && !field->second.empty();
            mark.label = has_class ? field->second : std::string(unnamed_class);
            if (field != mark.attributes.end()) mark.attributes.erase(field);
        }
    }
}

}  // namespace detmetrics::io
