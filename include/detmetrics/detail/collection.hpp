// Images gathered a batch at a time, whatever their shapes. Evaluator is its typed front.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/prepare/selection.hpp"

namespace detmetrics::detail {

/// What an image that is added again must share with its first copy, which is the one that counts.
enum class Repeats : std::uint8_t {
    identical,
    same_truths,  ///< A model on two GPUs may round differently.
};

class Collection {
public:
    /// Class i is called `classes[i]` and has the number `numbers[i]`, or else i.
    /// With no classes, any label is accepted and names its own class.
    explicit Collection(const std::vector<std::string>& classes,
                        std::span<const std::int64_t> numbers = {})
        : open_(classes.empty()) {
        for (Index i = 0; i < classes.size(); ++i) {
            if (classes[i].empty()) throw Error("class ", i, " has no name");
            numbered_[numbers.empty() ? i : numbers[i]] = data_.classes.intern(classes[i]);
        }
    }

    [[nodiscard]] Index images() const { return data_.images.size(); }
    [[nodiscard]] bool named() const { return named_; }
    [[nodiscard]] const Dataset& tables() const { return data_; }

    /// The label that a batch must use for a class.
    Index label(std::string_view name) {
        if (name.empty()) throw Error("the class has no name");
        return open_ ? data_.classes.intern(name) : class_named(data_.classes, name);
    }

    Index label(std::int64_t number) {
        if (const auto known = numbered_.find(number); known != numbered_.end())
            return known->second;
        if (open_) return numbered_[number] = label(concat(number));
        std::vector<std::string> known;
        known.reserve(numbered_.size());
        for (const auto& [other, label] : std::map(numbered_.begin(), numbered_.end()))
            known.push_back(concat(other, " (", data_.classes[label], ")"));
        throw Error("the label ", number, " is not a class. The classes are ", examples(known, 8));
    }

    /// Adds a batch whose labels come from `label()`: all of it, or if that throws, none.
    /// An image that is here already with the same objects counts once. Unless `named`, the
    /// batch's image ids are placeholders, and its images are numbered in order of arrival.
    void add(const Dataset& batch, bool named) {
        absorb(batch, named, Repeats::identical, [](Index label) { return label; });
    }

    /// Adds the images of another collection, whose classes join by name.
    void merge(const Collection& other) {
        if (&other == this) throw Error("an evaluator cannot be merged with itself");
        merge(other.data_, other.named_, Repeats::identical);
    }

    /// The same, from that collection's `tables()` and `named()`.
    void merge(const Dataset& other, bool named, Repeats allowed) {
        std::vector<Index> labels;
        labels.reserve(other.classes.size());
        for (const std::string& name : other.classes.names()) labels.push_back(label(name));
        absorb(other, named, allowed, [&](Index label) { return labels[label]; });
    }

    /// A copy of everything added so far.
    [[nodiscard]] Dataset dataset() const {
        Dataset data = data_;
        if (open_) order_classes_in_use(data);
        return data;
    }

private:
    template <class Relabel>
    void absorb(const Dataset& batch, bool named, Repeats allowed, const Relabel& relabel) {
        if (batch.images.size() == 0) return;
        if (images() > 0 && named != named_)
            throw Error("either every image has an id, or none has");
        require_alike(data_.truths, batch.truths, "truths");
        require_alike(data_.detections, batch.detections, "detections");
        const Groups<> truths = group_rows(batch.truths.image, batch.images.size());
        const Groups<> detections = group_rows(batch.detections.image, batch.images.size());
        std::vector<Index> fresh;
        for (Index image = 0; image < batch.images.size(); ++image) {
            const Index earlier = named ? data_.images.ids.find(batch.images.ids[image]) : none;
            if (earlier == none) {
                fresh.push_back(image);
            } else if (!repeats(data_.truths, earlier, batch.truths, truths[image], relabel) ||
                       (allowed == Repeats::identical &&
                        !repeats(data_.detections, earlier, batch.detections, detections[image],
                                 relabel))) {
                throw Error("image ", batch.images.ids[image],
                            " was added before with other objects. ",
                            "Give each image its own id, and start a new evaluator for each model");
            }
        }
        named_ = named;
        for (const Index image : fresh) {
            const Index row = data_.images.append(
                batch.images, image, named ? batch.images.ids[image] : concat(images()));
            const auto append = [&](Objects& to, const Objects& from, std::span<const Index> rows) {
                to.append(from, rows, row, relabel);
                to.points = to.points || from.points;
            };
            append(data_.truths, batch.truths, truths[image]);
            append(data_.detections, batch.detections, detections[image]);
        }
    }

    static void require_alike(const Objects& earlier, const Objects& later, std::string_view what) {
        if (earlier.size() == 0 || later.size() == 0) return;
        if (earlier.points != later.points)
            throw Error("some ", what, " are boxes and others are points");
        if (earlier.scored() != later.scored())
            throw Error("some ", what, " have scores and others have none");
    }

    /// Whether `rows` of `batch` are the objects that `image` has in `own`, which is in image
    /// order.
    template <class Relabel>
    static bool repeats(const Objects& own, Index image, const Objects& batch,
                        std::span<const Index> rows, const Relabel& relabel) {
        const auto range = std::ranges::equal_range(own.image, image);
        auto mine = static_cast<Index>(range.begin() - own.image.begin());
        return range.size() == rows.size() && std::ranges::all_of(rows, [&](Index theirs) {
                   const Index row = mine++;
                   return own.box[row] == batch.box[theirs] &&
                          own.label[row] == relabel(batch.label[theirs]) &&
                          (!own.scored() || own.score[row] == batch.score[theirs]);
               });
    }

    /// So that the order in which labels arrived does not show in the result.
    static void order_classes_in_use(Dataset& data) {
        std::vector<Index> moved_to(data.classes.size(), none);
        for (const Objects* objects : {&data.truths, &data.detections}) {
            for (const Index label : objects->label) moved_to[label] = 0;
        }
        Dictionary classes;
        for (const Index label : natural_order(data.classes.names())) {
            if (moved_to[label] != none) moved_to[label] = classes.intern(data.classes[label]);
        }
        for (Objects* objects : {&data.truths, &data.detections}) {
            for (Index& label : objects->label) label = moved_to[label];
        }
        data.classes = std::move(classes);
    }

    Dataset data_;
    std::unordered_map<std::int64_t, Index> numbered_;
    bool open_;
    bool named_ = true;
};

}  // namespace detmetrics::detail
