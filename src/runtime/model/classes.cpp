#include "runtime/model/classes.hpp"

#include <algorithm>
#include <set>

#include "io/metadata/class_names.hpp"
#include "runtime/model/families.hpp"

namespace detmetrics::runtime {
namespace {

constexpr std::size_t coco_numbers = 91;

/// Tools spell some of COCO's names in their own ways.
bool is_coco(const std::vector<std::string>& names) {
    const std::vector<std::string> coco = coco_classes();
    if (names.size() != coco.size()) return false;
    std::size_t same = 0;
    for (std::size_t i = 0; i < names.size(); ++i) same += lowercase(names[i]) == coco[i] ? 1U : 0U;
    return 2 * same > coco.size();
}

/// COCO's own numbers run from 1 to 90, with ten gaps. torchvision and the DETRs keep them.
void spread_over_coco_numbers(Model& model) {
    for (const int gap : {0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83})
        model.classes.emplace(model.classes.begin() + gap);
    model.gaps = true;
}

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
            if (std::ranges::count(spellings_of(model.classes[label]), spelling) > 0)
                labels.push_back(label);
        }
        const auto number = to_number<Index>(spelling);
        const std::size_t count = std::max(model.head.classes, model.classes.size());
        if (labels.size() == before && number && (count == 0 || *number < count))
            labels.push_back(*number);
    }
    return labels;
}

}  // namespace

std::vector<std::string> spellings_of(const std::string& name) {
    std::vector<std::string> all = split(name, '_');
    if (all.size() != 2 || all.front().find(' ') == not_found) all.clear();
    all.push_back(name);
    return all;
}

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

void name_classes(Model& model, const Signature& signature, const ModelConfig& config) {
    const std::vector<std::string> own = quoted_names(metadata(signature, "names"));
    std::vector<std::string>& names = model.classes;
    names = config.classes.value_or(own.empty() ? config.fallback_classes : own);
    if (names.empty()) return;
    const std::size_t count = model.head.classes != 0 ? model.head.classes : own.size();
    const bool torchvision = model.family == Family::torchvision;
    const bool tflite = model.family == Family::tflite_detection;
    const std::size_t scored =
        to_number<std::size_t>(metadata(signature, "class_count")).value_or(count);
    if (!config.classes_numbered && is_coco(names) &&
        (scored == coco_numbers || (scored == 0 && (torchvision || tflite)))) {
        spread_over_coco_numbers(model);
        if (tflite) names.erase(names.begin());  // Its operator leaves out the background.
        return;
    }
    // RF-DETR has a place for no object after its classes.
    model.gaps = model.family == Family::rfdetr || tflite;
    if (model.gaps && (config.classes_numbered ? names.size() < count : names.size() + 1 == count))
        names.resize(count);
    if (count != 0 && names.size() != count) {
        throw Error(
            "it gives ", counted(count, "class"), ", but the list of their names has ",
            names.size(), ": ", examples(names),
            config.classes || !own.empty()
                ? ""
                : ".\nIf that list is the truth's, name the model's with --model-classes FILE");
    }
    // The R-CNNs put labels before scores. SSD does not, but like them it scores by softmax.
    const bool background = torchvision && (model.head.labels < model.head.scores ||
                                            metadata(signature, "scoring") == "softmax");
    const std::string first = lowercase(names.front());
    if (background && !config.classes_numbered && first.find("background") == not_found &&
        first != "n/a") {
        throw Error(
            "an R-CNN or SSD keeps class 0 for the background, but the list of names starts with '",
            names.front(), R"('. Put "background" first, or give numbers: {"1": ")", names.front(),
            "\"}");
    }
    if (tflite) std::ranges::replace(names, "???", "");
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
        const std::size_t count = model.head.classes;
        if (labels.empty() && model.classes.empty() &&
            (count == coco_classes().size() || count == coco_numbers)) {
            model.classes = coco_classes();
            if (count == coco_numbers) spread_over_coco_numbers(model);
            warnings.push_back(concat("the model does not name its ", count,
                                      " classes, so they were taken to be COCO's. If they are not, "
                                      "name them with --model-classes FILE"));
            labels = classes_called(name, model, settings.map);
        }
        if (labels.empty() && model.classes.empty()) {
            throw Error("the model has no class '", name,
                        "': its classes have numbers only. Name them with --model-classes FILE");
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
        if (model.gaps && found.label < names.size() && names[found.label].empty()) return true;
        if (!names.empty() && (found.label >= names.size() || names[found.label].empty())) {
            throw Error("the model gave class ", found.label, ", which its list of ",
                        counted(names.size(), "name"), " lacks. The first name is that of class 0");
        }
        return !only.empty() && !std::ranges::binary_search(only, found.label);
    });
}

}  // namespace detmetrics::runtime
