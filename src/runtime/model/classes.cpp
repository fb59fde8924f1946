#include "runtime/model/classes.hpp"

#include <algorithm>
#include <set>

#include "io/metadata/class_names.hpp"

namespace detmetrics::runtime {
namespace {

/// The classes that `name` stands for: by the model's name or number, or by what `map` makes of it.
std::vector<Index> classes_called(const std::string& name, const Model& model,
                                  const ClassMap& map) {
    std::vector<std::string> spellings{name};
    for (const auto& [from, to] : map) {
        if (to == name) spellings.push_back(from);
    }
    std::vector<Index> labels;
    for (const std::string& spelling : spellings) {
        const std::size_t before = labels.size();
        for (Index label = 0; label < model.classes.size(); ++label) {
            if (model.classes[label] == spelling) labels.push_back(label);
        }
        const auto number = to_number<Index>(spelling);
        const std::size_t count = std::max(model.head.classes, model.classes.size());
        if (labels.size() == before && number && (count == 0 || *number < count))
            labels.push_back(*number);
    }
    return labels;
}

}  // namespace

std::vector<std::string> coco_classes() {
    return split(
        "person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, "
        "fire hydrant, stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, "
        "elephant, bear, zebra, giraffe, backpack, umbrella, handbag, tie, suitcase, frisbee, "
        "skis, snowboard, sports ball, kite, baseball bat, baseball glove, skateboard, surfboard, "
        "tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl, banana, apple, "
        "sandwich, orange, broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, "
        "potted plant, bed, dining table, toilet, tv, laptop, mouse, remote, keyboard, cell phone, "
        "microwave, oven, toaster, sink, refrigerator, book, clock, vase, scissors, teddy bear, "
        "hair drier, toothbrush",
        ',');
}

std::vector<std::string> class_list(const std::filesystem::path& path) {
    io::Annotations named{.classes = {{}, true}};
    io::ClassNames(path).apply(named);
    std::vector<std::string> names(named.classes.size());
    for (Index label = 0; label < names.size(); ++label) {
        const Index row = named.classes.find(concat(label));
        if (row == none) throw Error(path.string(), ": it has no name for class ", label);
        names[label] = named.classes.name_of(row);
    }
    return names;
}

std::vector<std::string> quoted_names(std::string_view literal) {
    std::vector<std::string> names;
    for (std::size_t at = 0; (at = literal.find_first_of("'\"", at)) != not_found;) {
        const char quote = literal[at++];
        std::string name;
        for (; at < literal.size() && literal[at] != quote; ++at) {
            if (literal[at] == '\\' && at + 1 < literal.size()) ++at;
            name += literal[at];
        }
        at = std::min(at + 1, literal.size());
        const bool key = trimmed(literal.substr(at)).starts_with(':');
        if (!key) names.push_back(name);
    }
    return names;
}

std::vector<Index> choose_classes(Model& model, const Settings& settings,
                                  std::vector<std::string>& warnings) {
    std::vector<std::string> wanted = settings.only;
    // Of classes without names, only those that the map names can be scored.
    for (const auto& [from, to] : settings.map) {
        if (settings.only.empty() && model.classes.empty() && to_number<Index>(from))
            wanted.push_back(from);
    }
    std::set<Index> kept;
    for (const std::string& name : wanted) {
        std::vector<Index> labels = classes_called(name, model, settings.map);
        if (labels.empty() && model.classes.empty() &&
            model.head.classes == coco_classes().size()) {
            model.classes = coco_classes();
            warnings.emplace_back(
                "the model does not name its 80 classes, so they were taken to be COCO's. If they "
                "are not, name them with --classes FILE");
            labels = classes_called(name, model, settings.map);
        }
        if (labels.empty() && model.classes.empty()) {
            throw Error("the model has no class '", name,
                        "': its classes have numbers only. Name them with --classes FILE");
        }
        if (labels.empty()) throw unknown("class", name, model.classes);
        kept.insert(labels.begin(), labels.end());
    }
    return {kept.begin(), kept.end()};
}

void keep_classes(std::vector<Detection>& detections, const Model& model,
                  const std::vector<Index>& only) {
    const std::vector<std::string>& names = model.classes;
    std::erase_if(detections, [&](const Detection& found) {
        if (!names.empty() && (found.label >= names.size() || names[found.label].empty())) {
            throw Error("the model gave class ", found.label, ", which its list of ",
                        counted(names.size(), "name"), " lacks. The first name is that of class 0");
        }
        return !only.empty() && !std::ranges::binary_search(only, found.label);
    });
}

}  // namespace detmetrics::runtime
