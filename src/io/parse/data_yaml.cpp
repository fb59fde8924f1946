#include "io/parse/data_yaml.hpp"

#include <algorithm>

#include "io/parse/files.hpp"

namespace detmetrics::io {

DataYaml::DataYaml(const std::filesystem::path& path) : source_(path.string()) {
    std::string text = read_text(path);
    if (text.find('\n') == not_found) std::ranges::replace(text, '\r', '\n');
    try {
        root_ = YAML::Load(text);
    } catch (const YAML::Exception& error) {
        throw Error(source_, ", line ", error.mark.line + 1,
                    ": this is not valid YAML: ", error.msg);
    }
    if (!root_.IsMap() && !root_.IsNull())
        throw Error(source_,
                    ": expected keys such as 'names:' and 'val:', each with a space after it");
}

DataYaml::Items DataYaml::items(std::string_view key) const {
    const auto text = [&](const YAML::Node& node) {
        if (node.IsScalar()) return std::string(trimmed(node.Scalar()));
        throw Error(
            source_, ", line ", node.Mark().line + 1, ": '", key,
            "' must hold plain text, in a list or by number. Put a name such as null in quotes");
    };
    Items items;
    for (const auto& entry : root_) {
        if (lowercase(entry.first.Scalar()) != key) continue;
        // As in Ultralytics, the last of two equal keys counts.
        items.clear();
        const YAML::Node& value = entry.second;
        if (value.IsScalar()) items.emplace_back("", text(value));
        for (const auto& item : value) {
            items.push_back(value.IsMap() ? std::pair(text(item.first), text(item.second))
                                          : std::pair(std::string(), text(item)));
        }
    }
    return items;
}

}  // namespace detmetrics::io
