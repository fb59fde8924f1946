// MegaDetector's two formats, and SpeciesNet's. The batch format is an object whose `images` have
// detections with `conf`, a category number and x, y, width and height in shares of the image.
// SpeciesNet's `predictions` hold the same. Microsoft's is a bare list whose detections have
// `confidence`, a category name and corners in pixels.
#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "io/formats/pictures/megadetector_records.hpp"
#include "io/formats/pictures/readers.hpp"
#include "io/formats/pictures/video.hpp"
#include "io/metadata/taxonomy.hpp"
#include "io/parse/json_document.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// SpeciesNet's "id;class;order;family;genus;species;common name" gives the last that is filled in.
std::string common_name(const std::string& taxon) {
    std::vector<std::string> ranks = split(taxon, ';');
    if (ranks.size() != 7) return taxon;
    while (ranks.size() > 1 && ranks.back().empty()) ranks.pop_back();
    return ranks.size() == 6 ? concat(ranks[4], ' ', ranks[5]) : ranks.back();
}

class TrapReader {
public:
    TrapReader(const std::filesystem::path& path, const ReadOptions& options)
        : source_(path.string()),
          species_(options.format.ends_with("-species")),
          presence_(options.presence),
          file_(path, options.threads),
          collector_(options) {}

    Annotations read() && {
        bool has_images = file_.peek() == '[';
        if (has_images) {
            read_images();
        } else {
            file_.members([&](const std::string& key) {
                if (key == "detection_categories") return read_names(categories_);
                if (key == "classification_categories") return read_names(species_names_);
                if (key != "images" && key != "predictions") return file_.skip();
                has_images = true;
                if (key == "predictions") format_ = "speciesnet";
                read_images();
            });
        }
        file_.finish();
        if (!has_images) throw Error(source_, ": there is no 'images' or 'predictions' list");
        if (unexplained_ > 0 && unexplained_ == collector_.annotations().images.size())
            throw Error(source_, ": none of its images has 'detections'. Was the detector run?");
        if (species_ && !classified_ && collector_.annotations().objects.size() > 0)
            throw Error(source_, ": it has no classifications. Leave '-species' out of the format");
        Annotations result = std::move(collector_).finish(source_);
        name_classes(result);
        if (suppressed_ > 0)
            result.notes.push_back(concat("left out ", counted(suppressed_, "detection"),
                                          " marked as repeats by a negative confidence"));
        if (classified_ && !species_) result.doubts.rival_format = concat(format_, "-species");
        result.objects.normalised = in_shares_;
        result.images.complete = true;
        return result;
    }

private:
    using Names = std::map<std::string, std::string>;

    void read_names(Names& names) {
        read_json(source_, file_.text(), [&](JsonNode table) {
            for (const auto& [key, name] : table.members()) {
                if (!name.text().empty()) names[std::string(key)] = name.text();
            }
        });
    }

    void read_images() {
        file_.records<TrapFrame>(
            "image",
            [&](auto& image, TrapFrame& frame) { parse_trap_image(image, species_, frame); },
            [&](const TrapFrame& frame) {
                in_pixels_ = in_pixels_ || frame.in_pixels;
                in_shares_ = in_shares_ || frame.in_shares;
                if (in_pixels_ && in_shares_) throw Error("the file mixes 'conf' and 'confidence'");
                classified_ = classified_ || frame.classified;
                suppressed_ += frame.suppressed;
                if (presence_ && !frame.of_whole_image.name.empty() && (species_ || !frame.listed))
                    return add_prediction(frame);
                if (!frame.listed && frame.classified) ++unexplained_;
                add(frame);
            });
    }

    /// SpeciesNet's answer for the whole image, which takes its detections into account.
    void add_prediction(const TrapFrame& image) {
        const auto& [taxon, score] = image.of_whole_image;
        Frame frame{.name = image.name};
        if (image.failed || means_unknown(common_name(taxon))) {
            frame.state = ImageState::failed;
        } else {
            frame.marks.push_back({.label = concat(species_prefix, taxon),
                                   .box = whole_image,
                                   .score = score,
                                   .role = Role::present,
                                   .record = 1});
        }
        collector_.add(frame, "prediction");
    }

    void add(const TrapFrame& image) {
        if (image.processed || !image.frame_of.empty()) return add_video(image);
        // Frames that were saved as pictures lie in a folder that has the video's whole name.
        const auto saved = split_frame_name(image.name);
        if (saved && is_video(saved->first)) {
            Frame frame = video_frame(video_name(saved->first), saved->second, image.size);
            frame.state = image.state;
            frame.marks = image.marks;
            return collector_.add(frame, "detection");
        }
        if (image.state == ImageState::failed && is_video(image.name)) return add_video(image);
        collector_.add(image, "detection");
    }

    void add_video(const TrapFrame& whole) {
        const std::string video = video_name(whole.name);
        std::map<Index, std::vector<Mark>> frames;
        if (whole.state != ImageState::failed) {
            if (whole.frame_of.size() != whole.marks.size())
                throw Error("some detections of the video ", whole.name, " have no 'frame_number'");
            for (const Index number : whole.processed.value_or(std::vector<Index>()))
                frames[number];
            for (std::size_t i = 0; i < whole.marks.size(); ++i)
                frames[whole.frame_of[i]].push_back(whole.marks[i]);
        }
        if (frames.empty()) collector_.add(failed_video(video), "detection");
        for (auto& [number, marks] : frames) {
            Frame frame = video_frame(video, number, whole.size);
            frame.marks = std::move(marks);
            collector_.add(frame, "detection");
        }
    }

    /// Empty for a classifier's word that there is no animal.
    [[nodiscard]] std::string name_of(std::string label, Taxonomy& taxonomy) const {
        const bool species = label.starts_with(species_prefix);
        if (species) label.erase(0, species_prefix.size());
        const Names& names = species ? species_names_ : categories_;
        if (const auto named = names.find(label); named != names.end()) {
            label = named->second;
        } else if (to_number(label)) {
            throw Error(source_, ": detections have the category ", label, ", which '",
                        species ? "classification" : "detection", "_categories' does not name");
        }
        if (const auto ranks = split(label, ';'); ranks.size() == 7 && !ranks[1].empty())
            taxonomy.try_emplace(
                spelling_key(common_name(label)),
                with_binomial({"", "", ranks[1], ranks[2], ranks[3], ranks[4], ranks[5]}));
        label = common_name(label);
        return is_among(lowercase(label), {"blank", "empty"}) ? "" : label;
    }

    void name_classes(Annotations& side) {
        Objects& objects = side.objects;
        if (categories_.empty() && in_pixels_)
            categories_ = {{"0", "animal"}, {"1", "person"}, {"2", "vehicle"}};
        if (categories_.empty()) categories_ = {{"1", "animal"}, {"2", "person"}, {"3", "vehicle"}};
        ClassList classes;
        const auto place = [&](const std::string& label) {
            const std::string name = name_of(label, side.taxonomy);
            return name.empty() ? none : classes.intern(name);
        };
        for (const auto& entry : categories_) place(entry.first);
        for (const auto& entry : species_names_) {
            if (species_) place(concat(species_prefix, entry.first));
        }
        std::vector<Index> moved_to;
        for (const std::string& label : side.classes.names()) moved_to.push_back(place(label));
        for (Index& label : objects.label) label = moved_to[label];
        side.classes = std::move(classes);
        const auto blanks = static_cast<std::size_t>(std::ranges::count(objects.label, none));
        if (blanks == 0) return;
        objects.keep_if([&](Index row) { return objects.label[row] != none; });
        side.notes.push_back(
            concat("left out ", counted(blanks, "detection"), " classified as blank"));
    }

    std::string source_;
    bool species_;
    bool presence_;
    std::string_view format_ = "megadetector";
    JsonFile file_;
    Collector collector_;
    Names categories_;
    Names species_names_;
    bool in_pixels_ = false;
    bool in_shares_ = false;
    bool classified_ = false;
    std::size_t suppressed_ = 0;
    std::size_t unexplained_ = 0;  ///< Images with a class but no list of detections.
};

}  // namespace

Annotations read_megadetector(const std::filesystem::path& path, const ReadOptions& options) {
    return TrapReader(path, options).read();
}

}  // namespace detmetrics::io
