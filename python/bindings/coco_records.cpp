#include "coco_records.hpp"

#include <pybind11/numpy.h>

#include "detmetrics/core/parallel.hpp"
#include "detmetrics/geometry/keypoints.hpp"
#include "detmetrics/geometry/mask.hpp"
#include "detmetrics/geometry/shape.hpp"

namespace detmetrics::python {
namespace {

py::object owned(PyObject* result) {
    if (result == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(result);
}

/// Null if `key` is not there.
py::object entry_of(const py::dict& dict, py::handle key) {
    PyObject* const value = PyDict_GetItemWithError(dict.ptr(), key.ptr());
    if (value == nullptr && PyErr_Occurred() != nullptr) throw py::error_already_set();
    return py::reinterpret_borrow<py::object>(value);
}

/// A key of the records. Its Python string is made once, and its numbers share one buffer.
class RecordField {
public:
    explicit RecordField(const char* name)
        : name_(name), key_(owned(PyUnicode_InternFromString(name))) {}

    /// Null if it is missing or None.
    [[nodiscard]] py::object find(const py::dict& record) const {
        py::object value = entry_of(record, key_);
        return value.is_none() ? py::object() : value;
    }

    [[nodiscard]] py::object at(const py::dict& record) const {
        py::object value = find(record);
        if (!value) throw Error("'", name_, "' is missing");
        return value;
    }

    void set(py::handle record, py::handle value) const {
        if (PyObject_SetItem(record.ptr(), key_.ptr(), value.ptr()) != 0)
            throw py::error_already_set();
    }

    [[nodiscard]] double number(py::handle value) const {
        if (PyFloat_CheckExact(value.ptr())) return PyFloat_AS_DOUBLE(value.ptr());
        const double result = PyFloat_AsDouble(value.ptr());
        if (result == -1 && PyErr_Occurred() != nullptr) throw refusal(value, "a number");
        return result;
    }

    [[nodiscard]] std::optional<double> number_in(const py::dict& record) const {
        const py::object value = find(record);
        return value ? std::optional(number(value)) : std::nullopt;
    }

    /// Valid until the next call.
    std::span<const double> numbers(py::handle values) {
        const auto list = py::reinterpret_steal<py::object>(PySequence_Fast(values.ptr(), ""));
        if (!list) throw refusal(values, "a list of numbers");
        numbers_.clear();
        for (py::ssize_t i = 0; i < PySequence_Fast_GET_SIZE(list.ptr()); ++i)
            numbers_.push_back(number(PySequence_Fast_GET_ITEM(list.ptr(), i)));
        return numbers_;
    }

private:
    [[nodiscard]] Error refusal(py::handle value, std::string_view wanted) const {
        PyErr_Clear();
        return Error("'", name_, "' holds ", std::string(py::str("{!r:.40}").format(value)),
                     ", which is not ", wanted);
    }

    const char* name_;
    py::object key_;
    std::vector<double> numbers_;
};

/// A run-length code that is still in Python's string, so that any thread can check it.
struct PendingCode {
    Index row = 0;
    std::array<std::int64_t, 2> size{};
    py::object owner{};
    std::string_view counts{};
};

class RecordReader {
public:
    explicit RecordReader(bool truth) : truth_(truth) {}

    /// Calls `visit(row, record)`, and says in any Error which record it was.
    template <class Visit>
    void for_each(const py::list& records, const Visit& visit) const {
        Index row = 0;
        located([&] { return place(row); },
                [&] {
                    for (; row < records.size(); ++row) visit(row, py::object(records[row]));
                });
    }

    /// NumPy's numbers and tensors stand for their values.
    static Index place_among(const py::dict& places, const py::object& key) {
        py::object found = entry_of(places, key);
        if (!found && !PyLong_Check(key.ptr()) && py::hasattr(key, "item"))
            found = entry_of(places, key.attr("item")());
        return found ? static_cast<Index>(PyLong_AsSize_t(found.ptr())) : none;
    }

    std::optional<Box> box_of(const py::dict& record) {
        const py::object value = bbox.find(record);
        const auto v = value ? bbox.numbers(value) : std::span<const double>();
        if (v.empty()) return std::nullopt;
        if (v.size() != 4) throw Error("'bbox' must be a list of 4 numbers");
        return Box{v[0], v[1], v[2], v[3]};
    }

    Keypoints pose_of(const py::dict& record, std::span<const double> sigmas) {
        return Keypoints::from_triples(keypoints.numbers(keypoints.at(record)), sigmas, truth_,
                                       box_of(record), area.number_in(record).value_or(-1));
    }

    /// Reads polygons into `objects`. A run-length mask waits for `finish_masks`.
    void read_segmentation(const py::object& value, Objects& objects, Index row) {
        if (!PyDict_Check(value.ptr()) && !py::hasattr(value, "keys")) {
            std::vector<Ring> rings;
            for (const py::handle part : value) {
                if (const auto v = segmentation.numbers(part); !v.empty())
                    rings.push_back(ring_of(v));
            }
            return objects.drawn.set(row, std::move(rings));
        }
        const py::dict code = value;
        const auto sides = size.numbers(size.at(code));
        if (sides.size() != 2) throw Error("'size' must be a list of 2 numbers");
        PendingCode pending{row, {whole(sides[0]), whole(sides[1])}, counts.at(code)};
        if (!py::isinstance<py::str>(pending.owner) && !py::isinstance<py::bytes>(pending.owner)) {
            std::vector<std::int64_t> lengths;
            for (const double length : counts.numbers(pending.owner))
                lengths.push_back(whole(length));
            pending.owner =
                py::bytes(Mask::from_lengths(pending.size[0], pending.size[1], lengths).counts());
        }
        pending.counts = pending.owner.cast<std::string_view>();
        codes_.push_back(std::move(pending));
    }

    /// Calls `take(row, mask)` for each run-length mask, on all threads.
    template <class Take>
    void finish_masks(const Take& take) const {
        parallel_rows(size_of(codes_), 0, [&](Index i) {
            const PendingCode& code = codes_[i];
            located([&] { return place(code.row); },
                    [&] {
                        take(code.row, Mask(code.size[0], code.size[1], std::string(code.counts)));
                    });
        });
    }

    RecordField id{"id"}, image_id{"image_id"}, category_id{"category_id"}, score{"score"};
    RecordField bbox{"bbox"}, area{"area"}, iscrowd{"iscrowd"};
    RecordField segmentation{"segmentation"}, size{"size"}, counts{"counts"};
    RecordField keypoints{"keypoints"}, num_keypoints{"num_keypoints"};

private:
    [[nodiscard]] std::string place(Index row) const {
        return concat(truth_ ? "truth " : "detection ", row + 1);
    }

    static std::int64_t whole(double value) {
        if (!(std::abs(value) <= 0x1p53) || value != std::floor(value))
            throw Error("the mask holds ", value, ", which is not a whole number");
        return static_cast<std::int64_t>(value);
    }

    bool truth_;
    std::vector<PendingCode> codes_;
};

void complete_masks(const py::list& results, RecordReader& reader) {
    Objects polygons;
    reader.for_each(results, [&](Index row, const py::dict& record) {
        reader.read_segmentation(reader.segmentation.at(record), polygons, row);
        if (!polygons.drawn.unused()) throw Error("a result with polygons needs a 'bbox'");
    });
    std::vector<std::pair<Box, double>> measures(results.size());
    reader.finish_masks(
        [&](Index row, const Mask& mask) { measures[row] = {bounds(mask), area(mask)}; });
    reader.for_each(results, [&](Index row, const py::object& record) {
        const auto& [box, pixels] = measures.at(row);
        reader.area.set(record, py::int_(static_cast<std::int64_t>(pixels)));
        if (const auto own = reader.bbox.find(record); own && py::len(own) > 0) return;
        const std::array sides{box.x, box.y, box.width, box.height};
        reader.bbox.set(record, py::array_t<double>(4, sides.data()));
    });
}

void complete_pose(const py::object& record, RecordReader& reader) {
    const auto v = reader.keypoints.numbers(reader.keypoints.at(record));
    CornerBounds around;
    for (std::size_t i = 0; i + 1 < v.size(); i += 3) around.add({v[i], v[i + 1]});
    const Box box = around.box();
    reader.area.set(record, py::float_(area(box)));
    reader.bbox.set(record, py::cast(std::array{box.x, box.y, box.width, box.height}));
}

}  // namespace

io::CocoSide read_records(const py::list& records, bool truth, const io::CocoSelection& selection,
                          const py::dict& images, const py::dict& classes) {
    io::CocoSide side;
    Objects& objects = side.objects;
    objects.reserve(records.size(), !truth);
    objects.stated_area.stored().reserve(records.size());
    RecordReader reader(truth);
    reader.for_each(records, [&](Index row, const py::dict& record) {
        const Index image = RecordReader::place_among(images, reader.image_id.at(record));
        const Index label = RecordReader::place_among(classes, reader.category_id.at(record));
        if (image == none || label == none) {
            objects.add(none, none, {}, truth ? std::nullopt : std::optional(0.0));
            return;
        }
        const auto score =
            truth ? std::nullopt : std::optional(reader.score.number(reader.score.at(record)));
        if (selection.shape == ShapeKind::keypoints) {
            add_shape(objects, image, label, reader.pose_of(record, selection.sigmas), score);
            if (const auto count = truth ? reader.num_keypoints.number_in(record) : std::nullopt)
                objects.role.set(row, *count == 0 ? Role::blank : Role::object);
        } else {
            const bool masks = selection.shape == ShapeKind::mask;
            const py::object outline = masks ? reader.segmentation.find(record) : py::object();
            const bool outlined = outline && py::len(outline) > 0;
            const auto box = outlined ? Box{} : reader.box_of(record);
            if (!box) throw Error(masks ? "'segmentation' is missing" : "'bbox' is missing");
            objects.add(image, label, *box, score);
            if (outlined) reader.read_segmentation(outline, objects, row);
            objects.stated_area.set(row, reader.area.number_in(record).value_or(-1));
        }
        if (truth && reader.iscrowd.number_in(record).value_or(0) != 0)
            objects.role.set(row, Role::crowd);
    });
    if (selection.shape != ShapeKind::mask) return side;
    auto& outlines = objects.outline.stored();
    outlines.resize(objects.size());
    reader.finish_masks([&](Index row, Mask mask) {
        objects.box[row] = bounds(mask);
        outlines[row] = outline_of(std::move(mask));
    });
    return side;
}

void complete_results(const py::list& results, const py::dict& images) {
    if (results.empty()) return;
    RecordReader reader(false);
    // As in pycocotools, the first result shows what kind they all are.
    const py::dict first = py::object(results[0]);
    const bool captions = first.contains("caption");
    const py::object first_box = reader.bbox.find(first);
    const bool boxes = !captions && first_box && py::len(first_box) > 0;
    const bool masks = !captions && !boxes && first.contains("segmentation");
    const bool poses = !captions && !boxes && !masks && first.contains("keypoints");
    const py::int_ zero(0);
    reader.for_each(results, [&](Index row, const py::object& record) {
        const py::object image = reader.image_id.at(record);
        if (RecordReader::place_among(images, image) == none)
            throw Error("the image ", std::string(py::repr(image)), " is not in the truth");
        if (boxes) {
            const py::object box = reader.bbox.at(record);
            if (py::len(box) < 4) throw Error("'bbox' must be a list of 4 numbers");
            const auto side = [&](int i) { return owned(PySequence_GetItem(box.ptr(), i)); };
            reader.area.set(record, side(2) * side(3));
        }
        if (poses) complete_pose(record, reader);
        reader.id.set(record, py::int_(row + 1));
        if (boxes || masks) reader.iscrowd.set(record, zero);
    });
    if (masks) complete_masks(results, reader);
}

Eigen::ArrayXXd keypoint_similarities(const py::list& detections, const py::list& truths,
                                      const std::vector<double>& sigmas) {
    const auto poses_of = [&](const py::list& records, bool truth) {
        std::vector<Keypoints> poses;
        RecordReader reader(truth);
        reader.for_each(records, [&](Index /*row*/, const py::dict& record) {
            poses.push_back(reader.pose_of(record, sigmas));
        });
        return poses;
    };
    const std::vector<Keypoints> found = poses_of(detections, false);
    const std::vector<Keypoints> wanted = poses_of(truths, true);
    return Eigen::ArrayXXd::NullaryExpr(std::ssize(found), std::ssize(wanted),
                                        [&](Eigen::Index i, Eigen::Index j) {
                                            return similarity(found.begin()[i], wanted.begin()[j]);
                                        });
}

}  // namespace detmetrics::python
