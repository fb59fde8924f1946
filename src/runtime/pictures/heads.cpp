#include "runtime/pictures/heads.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "detmetrics/core/error.hpp"
#include "runtime/model/tensors.hpp"
#include "runtime/pictures/peaks.hpp"
#include "runtime/pictures/preprocess.hpp"

namespace detmetrics::runtime {
namespace {

using Table = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using TableView = Eigen::Map<const Table>;

/// No model in use has room for fewer detections, and this score is well above its idle places.
constexpr Eigen::Index smallest_cap = 100;
constexpr float confident = 0.25F;

int cells_along(int side, int stride) { return (side + stride - 1) / stride; }

class HeadDecoder {
public:
    HeadDecoder(const Head& head, std::span<const Tensor> outputs, std::size_t item,
                std::size_t count, Size input, float min_score)
        : head_(head),
          outputs_(outputs),
          item_(item),
          count_(count),
          input_(input),
          min_score_(min_score),
          classes_(static_cast<Eigen::Index>(head.classes)) {}

    Answer decode() && {
        require(std::max({head_.boxes, head_.scores, head_.labels}) < outputs_.size());
        for (const std::size_t output : {head_.boxes, head_.scores}) {
            answer_.has_nan = answer_.has_nan || std::isnan(table(output).abs().sum());
            if (head_.scores == head_.boxes) break;
        }
        if (answer_.has_nan) return std::move(answer_);
        switch (head_.layout) {
            case Layout::columns: columns(); break;
            case Layout::rows: rows(); break;
            case Layout::objectness_rows: objectness_rows(); break;
            case Layout::grid_rows: grid_rows(); break;
            case Layout::best_rows: best_rows(); break;
            case Layout::lists: lists(); break;
            case Layout::softmax_queries: softmax_queries(); break;
            case Layout::sigmoid_queries: sigmoid_queries(); break;
            case Layout::map: map(); break;
        }
        return std::move(answer_);
    }

private:
    void require(bool fits) const {
        if (fits) return;
        throw Error("for a batch of ", count_, " at ", input_.width, 'x', input_.height,
                    ", the model's outputs do not fit its family: ", shapes_text(outputs_));
    }

    /// This picture's share of an output, with its last axis as the columns.
    [[nodiscard]] TableView table(std::size_t output) const {
        const Tensor& tensor = outputs_[output];
        require(!tensor.shape.empty() &&
                (count_ == 1 || tensor.shape[0] == static_cast<std::int64_t>(count_)));
        const std::size_t size = tensor.values.size() / count_;
        const Eigen::Index width = tensor.shape.back();
        return {tensor.values.data() + item_ * size,
                width == 0 ? 0 : static_cast<Eigen::Index>(size) / width, width};
    }

    [[nodiscard]] Box box_of(float a, float b, float c, float d) const {
        if (head_.order == BoxOrder::corners_y_first) std::tie(a, b, c, d) = std::tuple(b, a, d, c);
        const double across = head_.relative ? input_.width : 1;
        const double down = head_.relative ? input_.height : 1;
        if (head_.order == BoxOrder::centre_and_size)
            return Box::from_centre(a * across, b * down, c * across, d * down);
        return {a * across, b * down, (double{c} - a) * across, (double{d} - b) * down};
    }
    [[nodiscard]] Box box_of(const float* box) const {
        return box_of(box[0], box[1], box[2], box[3]);
    }

    /// A score of 0 marks an unused place, even if every score is asked for.
    [[nodiscard]] bool passes(float score) const { return score >= min_score_ && score > 0; }

    template <class Number>
    void add(const Box& box, float score, Number label) {
        if (score > 1.001F) {
            throw Error("the model gave the score ", score,
                        ", which is no probability. Is it of the family that it was taken for?");
        }
        const auto number = static_cast<double>(label);
        if (!(number >= 0 && number < 1e6) || number != std::floor(number))
            throw Error("the model gave ", number, " as a class number");
        answer_.detections.push_back({box, std::min(score, 1.0F), static_cast<Index>(number)});
    }

    void note_if_full(Eigen::Index places) {
        const auto sure = [](const Detection& found) { return found.score >= confident; };
        answer_.full =
            places >= smallest_cap && std::ranges::count_if(answer_.detections, sure) >= places;
    }

    /// Running maxima read memory in order; only the few anchors that pass are searched by column.
    void columns() {
        const TableView all = table(head_.boxes);
        require(all.rows() >= 4 + classes_);
        Eigen::Array<float, 1, Eigen::Dynamic> best = all.row(4);
        for (Eigen::Index label = 1; label < classes_; ++label) best = best.max(all.row(4 + label));
        for (Eigen::Index i = 0; i < best.size(); ++i) {
            if (!passes(best[i])) continue;
            Eigen::Index label = 0;
            all.col(i).segment(4, classes_).maxCoeff(&label);
            add(box_of(all(0, i), all(1, i), all(2, i), all(3, i)), best[i], label);
        }
    }

    /// Adds the best class of a row whose class scores start at `scores`.
    template <class BoxOf>
    void add_best(const float* scores, float objectness, const BoxOf& box) {
        if (!passes(objectness)) return;
        const float* best = std::max_element(scores, scores + classes_);
        if (passes(*best * objectness)) add(box(), *best * objectness, best - scores);
    }

    void rows() {
        const TableView all = table(head_.boxes);
        require(all.cols() >= 4 + classes_);
        for (const auto& row : all.rowwise())
            add_best(row.data() + 4, 1, [&] { return box_of(row.data()); });
        note_if_full(all.rows());
    }

    void objectness_rows() {
        const TableView all = table(head_.boxes);
        require(all.cols() >= 5 + classes_);
        for (const auto& row : all.rowwise())
            add_best(row.data() + 5, row[4], [&] { return box_of(row.data()); });
    }

    void grid_rows() {
        const TableView all = table(head_.boxes);
        const std::vector<int> strides = strides_with(all.rows(), input_);
        require(all.cols() >= 5 + classes_ && !strides.empty());
        const float* row = all.data();
        for (const int stride : strides) {
            const int across = cells_along(input_.width, stride);
            const int cells = across * cells_along(input_.height, stride);
            for (int cell = 0; cell < cells; ++cell, row += all.cols()) {
                add_best(row + 5, row[4], [&] {
                    const std::div_t at = std::div(cell, across);
                    return Box::from_centre(
                        (double{row[0]} + at.rem) * stride, (double{row[1]} + at.quot) * stride,
                        std::exp(double{row[2]}) * stride, std::exp(double{row[3]}) * stride);
                });
            }
        }
    }

    void best_rows() {
        const TableView all = table(head_.boxes);
        require(all.cols() >= 6);
        for (const auto& row : all.rowwise()) {
            if (passes(row[4])) add(box_of(row.data()), row[4], row[5]);
        }
        note_if_full(all.rows());
    }

    [[nodiscard]] std::span<const float> mask(std::size_t output, Eigen::Index row,
                                              Eigen::Index rows) const {
        require(output < outputs_.size() &&
                outputs_[output].shape == Dimensions{rows, 1, input_.height, input_.width});
        const std::size_t pixels = pixel_count(input_);
        return outputs_[output].values.subspan(static_cast<std::size_t>(row) * pixels, pixels);
    }

    void lists() {
        const TableView boxes = table(head_.boxes);
        const TableView scores = table(head_.scores);
        const TableView labels = table(head_.labels);
        const Eigen::Index size = scores.size();
        require(boxes.size() == 4 * size && labels.size() == size);
        for (Eigen::Index i = 0; i < size; ++i) {
            if (!passes(scores(i))) continue;
            add(box_of(boxes.data() + 4 * i), scores(i), labels(i));
            if (head_.masks) answer_.masks.push_back(mask(*head_.masks, i, size));
        }
        // These lists vary in length. The caps in use, such as 100 and 300, are whole hundreds.
        if (size % smallest_cap == 0) note_if_full(size);
    }

    void softmax_queries() {
        const TableView boxes = table(head_.boxes);
        const TableView logits = table(head_.scores);
        require(boxes.size() == 4 * logits.rows() && logits.cols() == classes_ + 1);
        for (Eigen::Index i = 0; i < logits.rows(); ++i) {
            const Eigen::ArrayXf odds = (logits.row(i) - logits.row(i).maxCoeff()).exp();
            Eigen::Index label = 0;
            const float score = odds.head(classes_).maxCoeff(&label) / odds.sum();
            if (passes(score)) add(box_of(boxes.data() + 4 * i), score, label);
        }
        note_if_full(logits.rows());
    }

    /// The best pairs of query and class, of which a query may give several.
    void sigmoid_queries() {
        const TableView boxes = table(head_.boxes);
        const Table scores = table(head_.scores).logistic();
        require(boxes.size() == 4 * scores.rows() && scores.cols() == classes_);
        for (Eigen::Index i = 0; i < scores.size(); ++i) {
            if (passes(scores(i)))
                add(box_of(boxes.data() + 4 * (i / classes_)), scores(i), i % classes_);
        }
        auto& found = answer_.detections;
        std::ranges::stable_sort(found, std::greater{}, &Detection::score);
        const Eigen::Index most =
            head_.most == 0 ? scores.rows() : static_cast<Eigen::Index>(head_.most);
        found.resize(std::min(found.size(), static_cast<std::size_t>(most)));
        note_if_full(most);
    }

    void map() {
        Table all = table(head_.boxes);
        require(all.size() > 0 && all.rows() % classes_ == 0);
        if (head_.logits) all = all.logistic();
        if (all.minCoeff() < -0.001F || all.maxCoeff() > 1.001F) {
            throw Error(
                "the model's map runs from ", all.minCoeff(), " to ", all.maxCoeff(),
                R"(, not from 0 to 1. If those are logits, put "logits": true in a model file)");
        }
        const Size size{static_cast<int>(all.cols()), static_cast<int>(all.rows() / classes_)};
        const double across = 1.0 * input_.width / size.width;
        const double down = 1.0 * input_.height / size.height;
        for (Eigen::Index label = 0; label < classes_; ++label) {
            for (const auto& [box, score] :
                 find_peaks(&all(label * size.height, 0), size, min_score_))
                add({box.x * across, box.y * down, box.width * across, box.height * down}, score,
                    label);
        }
    }

    const Head& head_;
    std::span<const Tensor> outputs_;
    std::size_t item_;
    std::size_t count_;
    Size input_;
    float min_score_;
    Eigen::Index classes_;
    Answer answer_;
};

}  // namespace

Answer decode(const Head& head, std::span<const Tensor> outputs, std::size_t item,
              std::size_t count, Size input, float min_score) {
    return HeadDecoder(head, outputs, item, count, input, min_score).decode();
}

std::vector<int> strides_with(std::int64_t cells, Size input) {
    const std::vector<std::vector<int>> usual{{8, 16, 32}, {8, 16, 32, 64}, {4, 8, 16, 32}};
    for (const std::vector<int>& strides : usual) {
        std::int64_t total = 0;
        for (const int stride : strides)
            total +=
                std::int64_t{cells_along(input.width, stride)} * cells_along(input.height, stride);
        if (total == cells) return strides;
    }
    return {};
}

}  // namespace detmetrics::runtime
