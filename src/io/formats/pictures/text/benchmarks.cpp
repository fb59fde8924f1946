// The folders of DOTA, VisDrone, KITTI and MOTChallenge: a file for each image, class or video.
#include <algorithm>
#include <atomic>
#include <optional>

#include "io/formats/pictures/readers.hpp"
#include "io/formats/pictures/text/benchmark_rows.hpp"
#include "io/formats/pictures/text/yolo_dataset.hpp"
#include "io/formats/pictures/text/yolo_splits.hpp"
#include "io/formats/pictures/video.hpp"
#include "io/metadata/class_names.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

namespace fs = std::filesystem;

/// DOTA's results are Task1_CLASS.txt for turned boxes and Task2_CLASS.txt for upright ones.
std::string class_in_name(std::string_view path) {
    const std::string name = fs::path(path).stem().string();
    return is_among(lowercase(name.substr(0, 6)), {"task1_", "task2_"}) ? name.substr(6) : "";
}

bool suits(const BenchmarkLayout& layout, std::string_view name, std::string_view path) {
    return layout.name == name &&
           (layout.file_for == FileFor::label) != class_in_name(path).empty();
}

/// The layout of the benchmark `name` that the first row in `labels` has.
BenchmarkParser parser_for(std::string_view name, const Listing& labels) {
    std::optional<BenchmarkParser> chosen;
    for (const std::string& file : labels.files) {
        const FileStart start(labels.path_of(file));
        LabelRows rows(start.text);
        bool found = false;
        while (!found && rows.next()) found = !is_benchmark_header(rows.words());
        for (const BenchmarkLayout& layout : benchmark_layouts()) {
            if (!suits(layout, name, file)) continue;
            if (!chosen || (found && BenchmarkParser(layout).takes(rows.words())))
                chosen.emplace(layout);
        }
        if (found && chosen) break;
    }
    return chosen ? *chosen
                  : BenchmarkParser(
                        *std::ranges::find(benchmark_layouts(), name, &BenchmarkLayout::name));
}

/// A MOTChallenge folder has both NAME/gt/gt.txt and NAME/det/det.txt.
void keep_own_side(Listing& labels, Side side) {
    for (const std::string_view wanted : {side == Side::truth ? "gt.txt" : "det.txt", "gt.txt"}) {
        const auto other = [&](const std::string& file) { return file_name_of(file) != wanted; };
        if (std::ranges::all_of(labels.files, other)) continue;
        std::erase_if(labels.files, other);
        return;
    }
}

struct VideoFile {
    std::string video{};
    std::optional<double> length{};  ///< With `size`, from seqinfo.ini.
    ImageSize size{};
    fs::path names{};  ///< CVAT's labels.txt.

    VideoFile(const Listing& labels, const std::string& file) {
        const fs::path path = fs::absolute(labels.path_of(file)).lexically_normal();
        const bool nested =
            is_among(path.parent_path().filename().native(), {"gt", "det"}) &&
            path.stem().native().starts_with(path.parent_path().filename().native());
        const bool bare = is_among(path.stem().native(), {"gt", "det"});
        const fs::path home = nested ? path.parent_path().parent_path() : path.parent_path();
        fs::path name = fs::path(file).replace_extension();
        if (nested || bare) name = nested ? name.parent_path().parent_path() : name.parent_path();
        if (name.empty()) name = nested ? home.filename() : path.stem();
        video = video_name(name.string());
        if (!nested && !bare) return;
        if (is_there(path.parent_path() / "labels.txt")) names = path.parent_path() / "labels.txt";
        if (is_there(home / "seqinfo.ini")) read_facts(home / "seqinfo.ini");
    }

private:
    void read_facts(const fs::path& path) {
        for (const std::string& line : split(read_text(path), '\n')) {
            const std::vector<std::string> parts = split(line, '=');
            const std::string key = lowercase(parts.front());
            const auto value = [&] {
                return located([&] { return path.string(); },
                               [&] { return parse_number(parts.back(), key); });
            };
            if (key == "seqlength") length = value();
            if (key == "imwidth") size.width = value();
            if (key == "imheight") size.height = value();
        }
    }
};

/// VisDrone's toolkit does not ask for an object that lies half within the regions to ignore.
void excuse_those_in_regions(Objects& truths, Index images) {
    std::vector<std::vector<Box>> regions(images);
    for (Index row = 0; row < truths.size(); ++row) {
        if (truths.role[row] == Role::anything)
            regions[truths.image[row]].push_back(truths.box[row]);
    }
    for (Index row = 0; row < truths.size(); ++row) {
        const Box& box = truths.box[row];
        double inside = 0;
        for (const Box& region : regions[truths.image[row]]) {
            inside +=
                std::max(0.0, std::min(box.right(), region.right()) - std::max(box.x, region.x)) *
                std::max(0.0, std::min(box.bottom(), region.bottom()) - std::max(box.y, region.y));
        }
        if (truths.role[row] == Role::object && inside > 0 && 2 * inside >= box.width * box.height)
            truths.role.set(row, Role::crowd);
    }
}

/// A region to ignore holds for every class, so its own label is not a class.
void forget_labels_of_regions(Annotations& side) {
    Objects& objects = side.objects;
    ClassList classes;
    for (Index row = 0; row < objects.size(); ++row) {
        const bool region = objects.role[row] == Role::anything;
        objects.label[row] = region ? 0 : classes.intern(side.classes[objects.label[row]]);
    }
    if (classes.size() > 0) side.classes = std::move(classes);
}

class BenchmarkReader {
public:
    BenchmarkReader(std::string_view name, Listing labels, const ReadOptions& options)
        : labels_(std::move(labels)),
          side_(options.side),
          parser_(parser_for(name, labels_)),
          collector_(options) {}

    Annotations read() && {
        const BenchmarkLayout& layout = parser_.layout();
        ImageList& images = collector_.annotations().images;
        if (layout.file_for == FileFor::video) {
            images.complete = side_ == Side::truth;
            images.named_after_file = labels_.files.size() == 1;
            for (const std::string& file : labels_.files) read_video(file);
        } else if (layout.file_for == FileFor::label) {
            for (const std::string& file : labels_.files) read_class(file);
        } else {
            collector_.add_files(labels_, labels_.files, "line",
                                 [&](const File& file, Frame& frame) {
                                     each_row(file, {side_}, [&](BenchmarkRow& row) {
                                         frame.marks.push_back(std::move(row.mark));
                                     });
                                 });
        }
        Annotations result = std::move(collector_).finish(labels_.path.string());
        // People write these rows themselves, and may put corners there.
        if (layout.columns.find("width") != not_found) result.doubts.box_format = BoxFormat::xywh;
        if (!result.objects.role.unused()) {
            if (layout.name == "visdrone")
                excuse_those_in_regions(result.objects, result.images.size());
            forget_labels_of_regions(result);
        }
        if (!names_.empty() && result.classes.find(unnamed_class) == none)
            ClassNames(names_, 1).apply(result);
        if (left_out_ > 0) {
            result.notes.push_back(concat("left out ", counted(left_out_, "row"), " of ",
                                          labels_.path.string(), " that ", layout.name,
                                          " does not score"));
        }
        return result;
    }

private:
    template <class Visit>
    void each_row(const File& file, const RowContext& context, const Visit& visit) {
        for_label_rows(file, [&](Words words, std::size_t line) {
            if (is_benchmark_header(words)) return;
            BenchmarkRow row{.mark = {.record = line}};
            if (parser_.read(words, context, row)) return visit(row);
            ++left_out_;
        });
    }

    void read_class(const std::string& file) {
        const std::string label = class_in_name(file);
        const std::string path = labels_.path_of(file);
        if (label.empty()) throw Error(path, ": among DOTA's results, expected Task1_CLASS.txt");
        each_row(File(path), {side_}, [&](BenchmarkRow& row) {
            row.mark.label = label;
            collector_.add(collector_.image(row.image), row.mark);
        });
    }

    /// A frame with no row is empty.
    void read_video(const std::string& name) {
        const VideoFile file(labels_, name);
        const std::string path = labels_.path_of(name);
        ImageList& images = collector_.annotations().images;
        const Index first = images.size();
        const auto list_up_to = [&](Index last) {
            for (Index frame = images.size() - first; frame <= last; ++frame)
                collector_.add(video_frame(file.video, frame, file.size), "line");
        };
        located([&] { return std::string(path); },
                [&] { list_up_to(frame_number(file.length.value_or(1), 1)); });
        each_row(File(path), {side_, file.video, !file.names.empty()}, [&](BenchmarkRow& row) {
            const Index frame = frame_number(row.frame, parser_.layout().first_frame);
            if (file.length && frame >= *file.length)
                throw Error("the frame is ", row.frame, ", but seqinfo.ini has only ",
                            *file.length);
            list_up_to(frame);
            collector_.add(first + frame, row.mark);
        });
        images.complete = images.complete && file.length;
        if (!names_.empty() && !file.names.empty() && read_text(names_) != read_text(file.names))
            throw Error(file.names.string(), ": it names other classes than ", names_.string());
        if (!file.names.empty()) names_ = fs::proximate(file.names);
    }

    Listing labels_;
    Side side_;
    BenchmarkParser parser_;
    Collector collector_;
    fs::path names_;
    std::atomic<std::size_t> left_out_ = 0;
};

}  // namespace

bool shows_benchmark(std::string_view name, const FileStart& file) {
    if (file.syntax != FileStart::Syntax::lines) return false;
    return std::ranges::any_of(benchmark_layouts(), [&](const BenchmarkLayout& layout) {
        if (!suits(layout, name, file.path)) return false;
        const BenchmarkParser parser(layout);
        LabelRows rows(file.text);
        std::size_t tried = 0;
        std::size_t shown = 0;
        while (tried < 20 && rows.next()) {
            if (is_benchmark_header(rows.words())) {
                if (name == "dota" && rows.words()[0].starts_with("imagesource:")) return true;
                continue;
            }
            // A row of words is the header of a table.
            if (std::ranges::none_of(rows.words(), is_numeral)) return false;
            ++tried;
            if (parser.is_shown_by(rows.words())) ++shown;
        }
        return shown > 0 && 2 * shown >= tried;
    });
}

Annotations read_benchmark(std::string_view name, const Listing& listing,
                           const ReadOptions& options) {
    Listing labels = label_files(listing, options);
    if (name == "mot") keep_own_side(labels, options.side);
    if (labels.files.empty() && options.side == Side::truth)
        throw Error(listing.path.string(), ": there are no .txt files in it");
    return BenchmarkReader(name, std::move(labels), options).read();
}

}  // namespace detmetrics::io
