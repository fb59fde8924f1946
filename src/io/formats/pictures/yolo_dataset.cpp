#include "io/formats/pictures/yolo_dataset.hpp"

#include <algorithm>
#include <system_error>

#include "io/formats/formats.hpp"
#include "io/join/image_finder.hpp"
#include "io/parse/data_yaml.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
    std::error_code absent;
    return !path.empty() && fs::exists(path, absent);
}

bool is_yaml(const fs::path& path) {
    return is_among(extension_of(path.native()), {"yaml", "yml"});
}

fs::path first_there(const fs::path& folder, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        if (is_there(folder / name)) return folder / name;
    }
    return {};
}

fs::path yaml_in(const fs::path& folder) {
    return first_there(folder, {"data.yaml", "dataset.yaml", "data.yml", "dataset.yml"});
}

fs::path names_in(const fs::path& folder) {
    fs::path yaml = yaml_in(folder);
    if (!yaml.empty() && !DataYaml(yaml).items("names").empty()) return yaml;
    return first_there(folder, {"classes.txt", "obj.names", "classes.names", "_darknet.labels"});
}

/// `path` with its last folder called `from` renamed `to`. Empty if it has no such folder.
fs::path with_folder(const fs::path& path, std::string_view from, std::string_view to) {
    std::string text = concat('/', path.string(), '/');
    const std::size_t at = text.rfind(concat('/', from, '/'));
    if (at == not_found) return {};
    text.replace(at + 1, from.size(), to);
    return text.substr(1, text.size() - 2);
}

fs::path labels_of(const fs::path& pictures) {
    const fs::path labels = with_folder(pictures, "images", "labels");
    return is_there(labels) ? labels : pictures;
}

/// Lists of classes or pictures, and notes. An image may have such a name too, so content decides.
bool is_companion(const Listing& listing, const std::string& file, const fs::path& classes) {
    const std::string name = lowercase(file_name_of(file));
    const bool usual = name.starts_with("readme") || name.ends_with("classes.txt") ||
                       is_among(name, {"labels.txt", "names.txt", "license.txt", "notes.txt",
                                       "train.txt", "val.txt", "valid.txt", "test.txt"});
    return (usual || file_name_of(file) == file_name_of(classes.native())) &&
           !starts_with_label_row(File(listing.path_of(file)).read(0, 4096));
}

void take_folder(YoloDataset& dataset, const Listing& listing, const ReadOptions& options) {
    dataset.labels = {listing.path, listing.folder, listing.with_extension("txt")};
    if (listing.single_file()) return;
    std::erase_if(dataset.labels.files, [&](const std::string& file) {
        return is_companion(listing, file, options.classes);
    });
    const fs::path full = fs::absolute(listing.folder).lexically_normal();
    const fs::path beside = with_folder(listing.folder, "labels", "images");
    for (const fs::path& folder : {with_folder(full, "labels", "images"), beside}) {
        if (is_there(folder)) dataset.pictures = folder;
    }
    if (dataset.pictures.empty() && std::ranges::any_of(listing.files, is_picture))
        dataset.pictures = listing.folder;
}

/// Datasets move between machines and keep their old `path`, so the file's own folder is tried too.
fs::path find_split(const fs::path& yaml, const DataYaml::Items& root, const std::string& split) {
    const fs::path home = yaml.has_parent_path() ? yaml.parent_path() : ".";
    const std::string entry = portable_path(split);
    std::vector<fs::path> places{home / entry};
    if (entry.starts_with("../")) places.insert(places.begin(), home / entry.substr(3));
    if (!root.empty()) places.push_back(home / portable_path(root.front().second) / entry);
    for (const fs::path& place : places) {
        if (is_there(place) || is_there(with_folder(place, "images", "labels"))) return place;
    }
    throw Error(yaml.string(), ": its 'val' split, ", split,
                ", cannot be found. Give the folder of label files instead");
}

void take_pictures(YoloDataset& dataset, const std::vector<fs::path>& splits,
                   const fs::path& home) {
    std::vector<std::string> unlabelled;
    const auto add = [&](const fs::path& picture) {
        fs::path label = labels_of(picture.parent_path()) / picture.filename();
        const bool labelled = is_there(label.replace_extension("txt"));
        if (labelled) dataset.labels.files.push_back(label.string());
        (labelled ? dataset.listed : unlabelled)
            .push_back(picture.lexically_normal().lexically_proximate(home).string());
    };
    for (const fs::path& place : splits) {
        const Listing listing = list_files(place);
        if (listing.single_file()) {
            for (const std::string& line : split(read_text(place), '\n')) {
                if (!line.empty()) add(listing.folder / portable_path(line));
            }
        }
        for (const std::string& file : listing.files) {
            if (is_picture(file)) add(listing.path_of(file));
        }
    }
    dataset.listed.insert(dataset.listed.end(), unlabelled.begin(), unlabelled.end());
    dataset.pictures = home;
}

/// Takes the validation split, as Ultralytics does. Returns false if the file names none.
bool take_split(YoloDataset& dataset, const fs::path& yaml, const ReadOptions& options) {
    const DataYaml settings(yaml);
    std::vector<fs::path> splits;
    for (const auto& entry : settings.items("val"))
        splits.push_back(find_split(yaml, settings.items("path"), entry.second));
    if (splits.empty()) return false;
    dataset.note = concat("the val split of ", yaml.string());
    if (splits.size() == 1 && extension_of(splits.front().native()) != "txt") {
        take_folder(dataset, list_files(labels_of(splits.front())), options);
    } else {
        take_pictures(dataset, splits, yaml.has_parent_path() ? yaml.parent_path() : ".");
    }
    return true;
}

/// Names in the folder itself come first. --classes serves both sides, so it overrides only what
/// is a mere guess: that names in a folder above the detections are the model's.
fs::path find_names(const fs::path& folder, const ReadOptions& options) {
    fs::path names = names_in(folder);
    if (!names.empty()) return names;
    if (options.side == Side::detections && !options.classes.empty()) return options.classes;
    const fs::path full = fs::weakly_canonical(fs::absolute(folder / "."));
    const fs::path here = full.has_filename() ? full : full.parent_path();
    const fs::path above = here.parent_path();
    const bool nested = here.filename() == "labels" || above.filename() == "labels";
    if (nested || options.side == Side::truth) names = names_in(above);
    if (nested && names.empty()) names = names_in(above.parent_path());
    return names.empty() ? options.classes : fs::proximate(names);
}

}  // namespace

YoloDataset find_yolo_dataset(const Listing& given, const ReadOptions& options) {
    YoloDataset dataset;
    const bool named_yaml = given.single_file() && is_yaml(given.path);
    const fs::path yaml = named_yaml            ? given.path
                          : given.single_file() ? fs::path()
                                                : yaml_in(given.folder);
    // A copy of data.yaml among the label files only names the classes.
    const bool flat = !named_yaml && std::ranges::any_of(given.files, [&](const std::string& file) {
        return file.find('/') == not_found && extension_of(file) == "txt" &&
               !is_companion(given, file, options.classes);
    });
    if (yaml.empty() || flat || !take_split(dataset, yaml, options)) {
        if (!flat && is_there(given.folder / "labels")) {
            take_folder(dataset, list_files(given.folder / "labels"), options);
        } else if (named_yaml) {
            throw Error(yaml.string(), ": it has no 'val' split, and no folder 'labels' beside it");
        } else {
            take_folder(dataset, given, options);
        }
    }
    if (named_yaml && !DataYaml(yaml).items("names").empty()) dataset.names = yaml;
    if (dataset.names.empty()) dataset.names = names_in(given.folder);
    if (dataset.names.empty()) dataset.names = find_names(dataset.labels.folder, options);
    dataset.keypoints =
        is_yaml(dataset.names) && !DataYaml(dataset.names).items("kpt_shape").empty();
    return dataset;
}

}  // namespace detmetrics::io
