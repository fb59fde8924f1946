#include "io/formats/pictures/text/yolo_dataset.hpp"

#include <algorithm>
#include <iterator>

#include "io/formats/pictures/text/label_rows.hpp"
#include "io/formats/pictures/text/yolo_splits.hpp"
#include "io/parse/data_yaml.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

namespace fs = std::filesystem;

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

fs::path labels_of(const fs::path& pictures) {
    const fs::path labels = with_folder(pictures, "images", "labels");
    return is_there(labels) ? labels : pictures;
}

/// Lists of classes or pictures, and notes. An image may have such a name too, so content decides.
bool is_companion(const Listing& listing, const std::string& file, const fs::path& classes) {
    const std::string name = lowercase(file_name_of(file));
    const bool usual =
        name.starts_with("readme") || name.ends_with("classes.txt") ||
        is_among(name, {"labels.txt", "names.txt", "license.txt", "notes.txt", "train.txt",
                        "val.txt", "valid.txt", "validation.txt", "test.txt"});
    return (usual || file_name_of(file) == file_name_of(classes.native())) &&
           !starts_with_label_row(File(listing.path_of(file)).read(0, 4096));
}

void take_folder(YoloDataset& dataset, const Listing& listing, const ReadOptions& options) {
    dataset.labels = label_files(listing, options);
    if (listing.single_file()) return;
    const fs::path full = fs::absolute(listing.folder).lexically_normal();
    const fs::path beside = with_folder(listing.folder, "labels", "images");
    for (const fs::path& folder : {with_folder(full, "labels", "images"), beside}) {
        if (is_there(folder)) dataset.pictures = folder;
    }
    if (dataset.pictures.empty() && std::ranges::any_of(listing.files, is_picture))
        dataset.pictures = listing.folder;
}

void take_pictures(YoloDataset& dataset, std::vector<fs::path> pictures, const fs::path& home) {
    const auto full = [](const fs::path& path) { return fs::absolute(path).lexically_normal(); };
    const auto under = [](const fs::path& path, const fs::path& folder) {
        return path.native().starts_with((folder / "").native());
    };
    std::ranges::transform(pictures, pictures.begin(), full);
    // Names are relative to the data.yaml or, where the pictures lie elsewhere, to their folder.
    fs::path base = full(home);
    if (!pictures.empty() && !under(pictures[0], base)) base = pictures[0].parent_path();
    for (const fs::path& picture : pictures) {
        while (!under(picture, base) && base.has_relative_path()) base = base.parent_path();
    }
    Dictionary seen;
    std::vector<std::string> unlabelled;
    for (const fs::path& picture : pictures) {
        const Index known = seen.size();
        if (seen.intern(picture.native()) < known) continue;
        fs::path label = labels_of(picture.parent_path()) / picture.filename();
        const bool labelled = is_there(label.replace_extension("txt"));
        if (labelled) dataset.labels.files.push_back(label.string());
        (labelled ? dataset.listed : unlabelled)
            .push_back(picture.lexically_relative(base).string());
    }
    if (dataset.listed.empty() && (pictures.empty() || !is_there(pictures[0]))) {
        throw Error(dataset.labels.path.string(),
                    ": neither the pictures of its split nor their labels can be found");
    }
    dataset.listed.insert(dataset.listed.end(), unlabelled.begin(), unlabelled.end());
    if (base.has_relative_path()) dataset.pictures = fs::proximate(base);
}

/// Takes the validation split, as Ultralytics does. Returns false if the file names no split.
bool take_split(YoloDataset& dataset, const fs::path& yaml, const ReadOptions& options) {
    const SplitFinder finder(yaml);
    const std::string_view key = finder.key();
    if (key.empty()) return false;
    const std::vector<fs::path> places = finder.places(key);
    const std::vector<std::string> names(places.begin(), places.end());
    dataset.note = concat("the ", key, " split of ", yaml.string(), " (", examples(names), ")");
    if (places.size() == 1 && extension_of(names[0]) != "txt" && !is_picture(names[0])) {
        take_folder(dataset, list_files(labels_of(places[0])), options);
        return true;
    }
    std::vector<fs::path> pictures;
    for (const fs::path& place : places)
        std::ranges::copy(finder.pictures_in(place), std::back_inserter(pictures));
    dataset.labels.path = yaml;
    take_pictures(dataset, std::move(pictures), finder.home());
    return true;
}

/// The data.yaml of a dataset's root, which may have any name if it is the only one.
fs::path yaml_of(const Listing& root) {
    fs::path yaml = yaml_in(root.folder);
    if (!yaml.empty()) return yaml;
    for (const std::string& file : root.files) {
        if (file.find('/') != not_found || !is_yaml(file)) continue;
        if (!yaml.empty()) return {};
        yaml = root.path_of(file);
    }
    return yaml.empty() || DataYaml(yaml).items("names").empty() ? fs::path() : yaml;
}

std::size_t keypoint_numbers_in(const fs::path& yaml) {
    const DataYaml::Items shape = DataYaml(yaml).items("kpt_shape");
    if (shape.empty()) return 0;
    const auto count = to_number<std::uint16_t>(shape.front().second);
    if (shape.size() != 2 || !count || !is_among(shape.back().second, {"2", "3"}))
        throw Error(yaml.string(), ": 'kpt_shape' must be a number of keypoints, and 2 or 3");
    return std::size_t{*count} * (shape.back().second == "2" ? 2 : 3);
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

Listing label_files(const Listing& listing, const ReadOptions& options) {
    Listing labels{listing.path, listing.folder, listing.with_extension("txt")};
    if (listing.single_file()) return labels;
    std::erase_if(labels.files, [&](const std::string& file) {
        return is_companion(listing, file, options.classes);
    });
    return labels;
}

YoloDataset find_yolo_dataset(const Listing& given, const ReadOptions& options) {
    YoloDataset dataset;
    const bool named_yaml = given.single_file() && is_yaml(given.path);
    // A copy of data.yaml among the label files only names the classes.
    const bool flat = !named_yaml && std::ranges::any_of(given.files, [&](const std::string& file) {
        return file.find('/') == not_found && extension_of(file) == "txt" &&
               !is_companion(given, file, options.classes);
    });
    const fs::path yaml = named_yaml                    ? given.path
                          : flat || given.single_file() ? fs::path()
                                                        : yaml_of(given);
    if (yaml.empty() || !take_split(dataset, yaml, options)) {
        if (!flat && is_there(given.folder / "labels")) {
            take_folder(dataset, list_files(given.folder / "labels"), options);
        } else if (named_yaml) {
            throw Error(yaml.string(), ": it has no 'val' split, and no folder 'labels' beside it");
        } else {
            take_folder(dataset, given, options);
        }
    }
    if (!yaml.empty() && !DataYaml(yaml).items("names").empty()) dataset.names = yaml;
    if (dataset.names.empty()) dataset.names = names_in(given.folder);
    if (dataset.names.empty()) dataset.names = find_names(dataset.labels.folder, options);
    const fs::path& settings = yaml.empty() ? dataset.names : yaml;
    if (is_yaml(settings)) dataset.keypoint_numbers = keypoint_numbers_in(settings);
    return dataset;
}

}  // namespace detmetrics::io
