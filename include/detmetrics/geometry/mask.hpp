// Masks, held in COCO's run-length code. IoU is computed on the runs, and equals pycocotools'.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/overlap.hpp"
#include "detmetrics/geometry/rasterise.hpp"
#include "detmetrics/geometry/run_length.hpp"

namespace detmetrics {

class Mask {
public:
    static constexpr ShapeKind kind = ShapeKind::mask;
    static constexpr std::string_view measure = "mask IoU";
    static constexpr std::int64_t longest_side = 1 << 17;

    Mask() = default;

    /// From COCO's compressed `counts`. Throws Error unless they cover the image exactly.
    Mask(std::int64_t height, std::int64_t width, std::string counts)
        : height_(height), width_(width), counts_(std::move(counts)) {
        require_size(height, width);
        survey();
    }

    /// From COCO's plain `counts`.
    static Mask from_lengths(std::int64_t height, std::int64_t width,
                             std::span<const std::int64_t> lengths) {
        detail::run_length::Writer writer;
        for (const std::int64_t length : lengths) {
            writer.add(std::clamp<std::int64_t>(length, -1, longest_side * longest_side + 1));
        }
        return {height, width, std::move(writer).code()};
    }

    /// The union of `runs`, which may overlap and be in any order.
    static Mask from_runs(std::int64_t height, std::int64_t width, std::vector<PixelRun> runs) {
        if (!std::ranges::is_sorted(runs)) std::ranges::sort(runs);
        detail::run_length::Writer writer;
        std::int64_t written = 0;
        for (auto next = runs.begin(); next != runs.end();) {
            PixelRun run = *next;
            for (++next; next != runs.end() && next->begin <= run.end; ++next) {
                run.end = std::max(run.end, next->end);
            }
            if (run.begin == run.end) continue;
            writer.add(run.begin - written);
            writer.add(run.end - run.begin);
            written = run.end;
        }
        if (written < height * width) writer.add(height * width - written);
        return {height, width, std::move(writer).code()};
    }

    /// The pixels for which `is_set(row, column)` holds.
    template <class IsSet>
    static Mask from_pixels(std::int64_t height, std::int64_t width, const IsSet& is_set) {
        require_size(height, width);
        std::vector<PixelRun> runs;
        for (std::int64_t column = 0; column < width; ++column) {
            for (std::int64_t row = 0; row < height; ++row) {
                const std::int64_t first = row;
                while (row < height && is_set(row, column)) ++row;
                if (row > first) runs.push_back({column * height + first, column * height + row});
            }
        }
        return from_runs(height, width, std::move(runs));
    }

    /// The union of polygons, as COCO's `segmentation` lists them.
    static Mask from_polygons(std::int64_t height, std::int64_t width,
                              std::span<const Ring> polygons) {
        require_size(height, width);
        std::vector<PixelRun> runs;
        for (const Ring& ring : polygons) detail::rasterise(ring, height, width, runs);
        return from_runs(height, width, std::move(runs));
    }

    [[nodiscard]] std::int64_t height() const { return height_; }
    [[nodiscard]] std::int64_t width() const { return width_; }
    [[nodiscard]] const std::string& counts() const { return counts_; }

    /// The runs of object pixels, in order.
    [[nodiscard]] std::vector<PixelRun> runs() const {
        std::vector<PixelRun> all;
        detail::run_length::Reader reader(counts_);
        for (PixelRun run; reader.advance(run);) all.push_back(run);
        return all;
    }

    /// Calls `visit(run)` for each run of pixels that are in both masks. Some may be empty.
    template <class Visit>
    void for_each_shared(const Mask& other, const Visit& visit) const {
        require_same_size(other);
        detail::run_length::Reader own_code(counts_);
        detail::run_length::Reader other_code(other.counts_);
        PixelRun a;
        PixelRun b;
        while (a.end <= b.end ? own_code.advance(a) : other_code.advance(b)) {
            const std::int64_t begin = std::max(a.begin, b.begin);
            visit(PixelRun{begin, std::max(begin, std::min(a.end, b.end))});
        }
    }

    void require_same_size(const Mask& other) const {
        if (height_ == other.height_ && width_ == other.width_) return;
        throw Error("a mask of ", width_, 'x', height_, " pixels cannot be compared with one of ",
                    other.width_, 'x', other.height_, ". Scale masks to the size of the image");
    }

    friend Box bounds(const Mask& mask) { return mask.bounds_; }
    friend double area(const Mask& mask) { return static_cast<double>(mask.area_); }

private:
    static void require_size(std::int64_t height, std::int64_t width) {
        if (std::min(height, width) >= 1 && std::max(height, width) <= longest_side) return;
        throw Error("a mask's sides must be from 1 to ", longest_side, " pixels, not ", width, 'x',
                    height);
    }

    /// Checks the code, and finds the area and the bounds.
    [[gnu::flatten, gnu::noinline]] void survey() {
        // Locals, because the compiler must assume that the code's bytes could be any member.
        const std::int64_t height = height_;
        const std::int64_t all = height * width_;
        std::int64_t at = 0;
        std::int64_t pixels = 0;
        std::int64_t column_start = 0;
        PixelRun whole;
        PixelRun rows{height, 0};
        for (detail::run_length::Reader reader(counts_); !reader.done();) {
            std::int64_t gap = 0;
            std::int64_t length = 0;
            if (!reader.short_pair(gap, length)) [[unlikely]] {
                gap = reader.length();
                length = reader.done() ? 0 : reader.length();
            }
            const std::int64_t begin = at + gap;
            at = begin + length;
            if ((gap | length | (all - at)) < 0) throw misfit();
            if (length == 0) continue;
            // Most runs lie in the column after the last one's, which needs no division.
            column_start += height;
            if (static_cast<std::uint64_t>(begin - column_start) >=
                    static_cast<std::uint64_t>(height) ||
                pixels == 0) {
                column_start = begin - begin % height;
                if (pixels == 0) whole.begin = begin;
            }
            pixels += length;
            whole.end = at;
            rows = {std::min(rows.begin, begin - column_start),
                    std::max(rows.end, at - column_start)};
        }
        if (at != all) throw misfit();
        area_ = pixels;
        if (pixels == 0) return;
        if (rows.end > height) rows = {0, height};  // A run went on into the next column.
        const std::int64_t left = whole.begin / height;
        const std::int64_t right = (whole.end - 1) / height + 1;
        const auto real = [](std::int64_t value) { return static_cast<double>(value); };
        bounds_ = {real(left), real(rows.begin), real(right - left), real(rows.end - rows.begin)};
    }

    [[nodiscard, gnu::cold]] Error misfit() const {
        return Error("the mask's 'counts' do not add up to its ", width_, 'x', height_, " pixels");
    }

    std::int64_t height_ = 0;
    std::int64_t width_ = 0;
    std::string counts_;
    Box bounds_{};
    std::int64_t area_ = 0;
};

inline Mask operator|(const Mask& a, const Mask& b) {
    a.require_same_size(b);
    std::vector<PixelRun> runs;
    std::ranges::merge(a.runs(), b.runs(), std::back_inserter(runs));
    return Mask::from_runs(a.height(), a.width(), std::move(runs));
}

inline Mask operator&(const Mask& a, const Mask& b) {
    std::vector<PixelRun> runs;
    a.for_each_shared(b, [&](const PixelRun& run) {
        if (run.begin < run.end) runs.push_back(run);
    });
    return Mask::from_runs(a.height(), a.width(), std::move(runs));
}

[[gnu::flatten]] inline double intersection(const Mask& a, const Mask& b) {
    std::int64_t shared = 0;
    a.for_each_shared(b, [&](const PixelRun& run) { shared += run.end - run.begin; });
    return static_cast<double>(shared);
}

}  // namespace detmetrics
