#include <cmath>
#include <mutex>
#include <tuple>

#include "bindings.hpp"
#include "detmetrics/evaluator.hpp"
#include "detmetrics/io/archive.hpp"
#include "frames.hpp"

namespace detmetrics::python {
namespace {

/// A Collection that Python threads can share while the GIL is released.
class SharedCollection {
public:
    SharedCollection(const Texts& classes, const std::vector<std::int64_t>& numbers,
                     std::string_view shape)
        : collection_(classes, numbers),
          domain_(domain_for(parse_enum<ShapeKind>("shape", shape, names_of<ShapeKind>))) {}

    void update(const std::vector<const Frame*>& frames) {
        const std::scoped_lock lock(guard_);
        const bool named = !frames.empty() && frames.front()->id;
        Dataset batch;
        const auto rows = [&](Arrays Frame::* side) {
            std::size_t sum = 0;
            for (const Frame* frame : frames)
                sum += static_cast<std::size_t>((frame->*side).rows());
            return sum;
        };
        batch.truths.reserve(rows(&Frame::truths), false);
        batch.detections.reserve(rows(&Frame::detections), true);
        for (const Frame* frame : frames) {
            const Index image = batch.images.size();
            if (frame->id.has_value() != named)
                throw Error("either every image has an id, or none has");
            const std::string id = frame->id.value_or(concat(image));
            if (batch.images.ids.intern(id) != image)
                throw Error("image ", id, " is in the batch twice");
            batch.images.pixels.set(image, {frame->size.first, frame->size.second});
            if (const auto seconds = frame->duration) {
                if (!(*seconds > 0 && *seconds <= largest_coordinate))
                    throw Error("the duration must be above 0, not ", *seconds);
                batch.images.scored_time.set(image, {{0, *seconds}});
            }
            for (const auto& [name, value] : frame->conditions)
                batch.images.conditions.set(name, image, value);
            add_side(batch.truths, frame->truths, image, "targets");
            add_side(batch.detections, frame->detections, image, "predictions");
        }
        collection_.add(batch, named);
    }

    /// A row for each image and a column for each class. `truths` holds 1 and 0.
    void update_matrix(const Numbers& scores, const Numbers& truths,
                       const std::vector<std::int64_t>& numbers) {
        const std::scoped_lock lock(guard_);
        std::vector<Index> labels;
        labels.reserve(numbers.size());
        for (const std::int64_t number : numbers) labels.push_back(collection_.label(number));
        const auto score = scores.unchecked<2>();
        const auto truth = truths.unchecked<2>();
        Dataset batch;
        batch.detections.reserve(static_cast<std::size_t>(score.size()), true);
        for (Index image = 0; image < score.shape(0); ++image) {
            batch.images.ids.intern(concat(image));
            located([&] { return concat("row ", image); },
                    [&] {
                        for (Index i = 0; i < labels.size(); ++i) {
                            const double given = truth(image, i);
                            if (given != 0 && given != 1)
                                throw Error("a target must be 0 or 1, not ", given);
                            if (given == 1) batch.truths.add_present(image, labels[i]);
                            batch.detections.add_present(image, labels[i], score(image, i));
                        }
                    });
        }
        collection_.add(batch, false);
    }

    void merge(SharedCollection& other) {
        if (&other == this) throw Error("an evaluator cannot be merged with itself");
        const std::scoped_lock lock(guard_, other.guard_);
        collection_.merge(other.collection_);
    }

    std::string pack() {
        const std::scoped_lock lock(guard_);
        return io::pack(collection_);
    }

    void merge_packed(std::string_view bytes, bool identical) {
        const std::scoped_lock lock(guard_);
        io::merge_packed(collection_, bytes, identical ? Repeats::identical : Repeats::same_truths);
    }

    Dataset dataset() {
        const std::scoped_lock lock(guard_);
        Dataset data = collection_.dataset();
        data.domain = domain_;
        return data;
    }

private:
    static Domain domain_for(ShapeKind shape) {
        if (shape == ShapeKind::time_frequency) return Domain::time_frequency;
        return shape == ShapeKind::time ? Domain::time : Domain::picture;
    }

    Index label_of(const Arrays& arrays, py::ssize_t i) {
        if (const auto* names = std::get_if<Texts>(&arrays.labels))
            return collection_.label(names->at(static_cast<std::size_t>(i)));
        const double number = std::get<Numbers>(arrays.labels).data()[i];
        if (!(std::abs(number) <= 0x1p53) ||
            number != static_cast<double>(static_cast<std::int64_t>(number)))
            throw Error("the label ", number, " is not a whole number");
        return collection_.label(static_cast<std::int64_t>(number));
    }

    Index add_row(Objects& objects, const Arrays& arrays, py::ssize_t i, Index image,
                  std::optional<double> score) {
        const Index label = label_of(arrays, i);
        if (const auto* numbers = std::get_if<Numbers>(&arrays.shapes)) {
            const py::ssize_t width = numbers->shape(1);
            if (width == 0) return objects.add_present(image, label, score);
            const double* v = numbers->data() + i * width;
            if (width == 4) {
                const auto [x, y] = arrays.scale;
                return add_shape(objects, image, label,
                                 make_box(arrays.format, v[0] * x, v[1] * y, v[2] * x, v[3] * y),
                                 score);
            }
            if (domain_ == Domain::picture)
                return add_shape(objects, image, label, Point{v[0], v[1]}, score);
            return objects.add(image, label, bounds(TimeSpan{v[0], v[1]}), score);
        }
        const Outlined& shape = std::get<std::vector<Outlined>>(arrays.shapes).begin()[i];
        const Index row = objects.add(image, label, shape.bounds, score);
        objects.outline.set(row, shape.outline);
        objects.stated_area.set(row, shape.outline->own_area());
        if (shape.blank) objects.role.set(row, Role::blank);
        return row;
    }

    void add_side(Objects& objects, const Arrays& arrays, Index image, std::string_view side) {
        const double* scores = arrays.column("scores");
        const double* areas = arrays.column("area");
        const std::array roles{std::pair(arrays.column("difficult"), Role::difficult),
                               std::pair(arrays.column("ignore"), Role::ignore),
                               std::pair(arrays.column("iscrowd"), Role::crowd)};
        const py::ssize_t rows = arrays.rows();
        py::ssize_t i = 0;
        located(
            [&] { return concat(side, '[', image, "], row ", i); },
            [&] {
                for (; i < rows; ++i) {
                    const auto score = scores == nullptr ? std::nullopt : std::optional(scores[i]);
                    const Index row = add_row(objects, arrays, i, image, score);
                    if (areas != nullptr && std::isfinite(areas[i]))
                        objects.stated_area.set(row, areas[i]);
                    for (const auto& [flags, role] : roles) {
                        if (flags != nullptr && flags[i] != 0) objects.role.set(row, role);
                    }
                    for (const auto& [name, values] : arrays.attributes)
                        objects.attributes.set(name, row, values.at(static_cast<std::size_t>(i)));
                }
            });
    }

    std::mutex guard_;
    Collection collection_;
    Domain domain_;
};

void refuse_misread_boxes(const Result& result) {
    if (2 * result.overall.found >= result.overall.truths) return;
    if (const std::string doubt = likely_misreading(result.data()); !doubt.empty())
        throw Error(doubt, ", and state it with box_format=");
}

}  // namespace

void bind_evaluator(py::module_& module) {
    bind_frames(module);
    py::class_<SharedCollection>(module, "Collection")
        .def(py::init<const Texts&, const std::vector<std::int64_t>&, std::string_view>(),
             "classes"_a, "numbers"_a, "shape"_a)
        .def("update", &SharedCollection::update, "frames"_a, WithoutGil())
        .def("update_matrix", &SharedCollection::update_matrix, "scores"_a, "truths"_a, "numbers"_a,
             WithoutGil())
        .def("pack",
             [](SharedCollection& self) { return bytes_without_gil([&] { return self.pack(); }); })
        .def("merge_packed", &SharedCollection::merge_packed, "packed"_a, "identical"_a = true,
             WithoutGil())
        .def("merge", &SharedCollection::merge, "other"_a, WithoutGil())
        .def(
            "compute",
            [](SharedCollection& self, const Options& options, bool format_stated) {
                Result result = evaluate(self.dataset(), options);
                if (!format_stated) refuse_misread_boxes(result);
                return result;
            },
            "options"_a, "format_stated"_a, WithoutGil());
}

}  // namespace detmetrics::python
