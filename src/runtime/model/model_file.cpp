// The JSON model file, which says what cannot be read from a model.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "detmetrics/core/error.hpp"
#include "detmetrics/runtime/model.hpp"
#include "runtime/model/classes.hpp"
#include "runtime/model/families.hpp"

namespace detmetrics::runtime {
namespace {

using Field = nlohmann::json;

constexpr auto model_fields = std::to_array<std::string_view>(
    {"version", "family",     "classes",        "size",  "resize",      "antialias", "channels",
     "pad",     "divisor",    "mean",           "std",   "logits",      "tile",      "outputs",
     "pad_to",  "round_down", "max_detections", "bands", "sample_rate", "window"});
constexpr int longest_side = 16384;
constexpr Index most_classes = 1'000'000;

void expect(bool holds, std::string_view wanted, const Field& field) {
    if (holds) return;
    throw Error("expected ", wanted, ", not ", field.is_structured() ? "this " : "",
                field.is_structured() ? field.type_name() : field.dump());
}

std::string text_in(const Field& field) {
    expect(field.is_string() && !trimmed(field.get_ref<const std::string&>()).empty(), "a name",
           field);
    return std::string(trimmed(field.get_ref<const std::string&>()));
}

bool flag_in(const Field& field) {
    expect(field.is_boolean(), "true or false", field);
    return field.get<bool>();
}

float number_in(const Field& field) {
    expect(field.is_number() && std::abs(field.get<double>()) < 1e9, "a number", field);
    return field.get<float>();
}

float positive_in(const Field& field) {
    expect(number_in(field) > 0, "a number above 0", field);
    return number_in(field);
}

int side_in(const Field& field) {
    expect(field.is_number_integer() && field >= 0 && field <= longest_side,
           concat("a number of pixels up to ", longest_side), field);
    return field.get<int>();
}

Size size_in(const Field& field) {
    expect(!field.is_array() || field.size() == 2, "one side or [width, height]", field);
    const Size size = field.is_array() ? Size{side_in(field[0]), side_in(field[1])}
                                       : Size{side_in(field), side_in(field)};
    expect(size.width > 0 && size.height > 0, "a size above 0", field);
    return size;
}

Colour colour_in(const Field& field, float (*channel)(const Field&)) {
    if (!field.is_array()) return {channel(field), channel(field), channel(field)};
    expect(field.size() == 3, "one number or three", field);
    return {channel(field[0]), channel(field[1]), channel(field[2])};
}

std::vector<std::string> classes_in(const Field& field) {
    if (field == "coco") return coco_classes();
    expect(field.is_structured() && !field.empty(), R"(a list, names by number, or "coco")", field);
    std::vector<std::string> names;
    for (const auto& [key, name] : field.items()) {
        const Index label = to_number<Index>(key).value_or(most_classes);
        expect(label < most_classes, "a class number", key);
        names.resize(std::max<std::size_t>(names.size(), label + 1));
        names[label] = text_in(name);
    }
    return names;
}

int count_in(const Field& field) {
    expect(field.is_number_integer() && field >= 1 && field <= most_classes,
           "a whole number above 0", field);
    return field.get<int>();
}

std::vector<std::string> outputs_in(const Field& field) {
    expect(!field.empty() && !field.is_object(), "a name or a list of names", field);
    std::vector<std::string> names;
    for (const Field& name : field) names.push_back(text_in(name));
    return names;
}

/// RF-DETR's account of an export, as a model file.
Field from_rfdetr(std::string_view json) try {
    const Field own = Field::parse(json);
    if (own.value("task", "detect") == "keypoints")
        throw Error("the scores of a model of keypoints depend on those, which are not decoded");
    const Field names = own.value("class_id_to_name", Field());
    Field fields{{"family", "rfdetr"},
                 {"mean", own.at("means")},
                 {"std", own.at("stds")},
                 {"antialias", own.value("resize_antialias", false)},
                 {"classes", names.empty() ? own.at("class_names") : names}};
    if (own.contains("num_select")) fields["max_detections"] = own["num_select"];
    const Field outputs = own.value("outputs", Field::object());
    if (outputs.value("pred_boxes", Field()).is_string())
        fields["outputs"] = Field::array({outputs.at("pred_boxes"), outputs.at("pred_logits")});
    return fields;
} catch (const Field::exception& error) {
    throw Error("cannot read its 'rfdetr_inference': ", error.what());
}

void fill_field(ModelConfig& config, const std::string& key, const Field& field) {
    const auto fill = [](auto& member, const auto& value) {
        if (!member) member = value;
    };
    if (key == "version")
        expect(field == 1, "1, which is the version that this release reads", field);
    if (key == "family") fill(config.family, parse_enum<Family>(key, text_in(field), family_names));
    if (key == "classes" && !config.classes) config.classes_numbered = field.is_object();
    if (key == "classes") fill(config.classes, classes_in(field));
    if (key == "size") fill(config.size, size_in(field));
    if (key == "resize") fill(config.resize, parse_enum<Resize>(key, text_in(field), resize_names));
    if (key == "antialias") fill(config.antialias, flag_in(field));
    if (key == "channels") {
        expect(field == "rgb" || field == "bgr", R"("rgb" or "bgr")", field);
        fill(config.bgr, field == "bgr");
    }
    if (key == "pad") fill(config.pad, number_in(field));
    if (key == "divisor") fill(config.divisor, positive_in(field));
    if (key == "mean") fill(config.mean, colour_in(field, number_in));
    if (key == "std") fill(config.deviation, colour_in(field, positive_in));
    if (key == "logits") fill(config.logits, flag_in(field));
    if (key == "tile") fill(config.tile, side_in(field));
    if (key == "outputs") fill(config.outputs, outputs_in(field));
    if (key == "pad_to") fill(config.pad_to, size_in(field));
    if (key == "round_down") fill(config.round_down, count_in(field));
    if (key == "max_detections") fill(config.max_detections, count_in(field));
    if (key == "bands") {
        expect(field.is_array() && field.size() == 3, "three band numbers, from 1", field);
        fill(config.bands, std::array{count_in(field[0]), count_in(field[1]), count_in(field[2])});
    }
    if (key == "sample_rate") fill(config.sample_rate, positive_in(field));
    if (key == "window") fill(config.window, positive_in(field));
}

}  // namespace

void ModelConfig::fill_from(const Signature& signature) {
    located([&] { return concat(signature.name, ", its description"); },
            [&] {
                if (const std::string_view own = metadata(signature, "detmetrics"); !own.empty())
                    fill_from(own);
                if (const std::string_view own = metadata(signature, "rfdetr_inference");
                    !own.empty())
                    fill_from(from_rfdetr(own).dump());
            });
}

void ModelConfig::fill_from(std::string_view json) {
    Field fields;
    try {
        fields = Field::parse(json);
    } catch (const Field::exception& error) {
        const std::string_view what = error.what();
        throw Error("a model file is JSON, and this is not: ", what.substr(what.find(']') + 2));
    }
    expect(fields.is_object(), "an object in { }", fields);
    for (const auto& entry : fields.items()) {
        if (std::ranges::find(model_fields, entry.key()) == model_fields.end())
            throw unknown("field", entry.key(), model_fields);
        located([&] { return concat('\'', entry.key(), '\''); },
                [&] { fill_field(*this, entry.key(), entry.value()); });
    }
}

}  // namespace detmetrics::runtime
