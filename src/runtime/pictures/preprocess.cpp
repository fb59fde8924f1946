#include "runtime/pictures/preprocess.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace detmetrics::runtime {
namespace {

/// Linear interpolation along one axis, between pixel centres. With `antialias` the triangle widens
/// by the shrink factor, so that every source pixel counts.
struct Filter {
    Filter(int from, int to, bool antialias) {
        const double step = 1.0 * from / to;
        const double reach = antialias ? std::max(step, 1.0) : 1.0;
        taps = std::min<Eigen::Index>(from, static_cast<Eigen::Index>(std::ceil(2 * reach)));
        first.resize(to);
        weights.resize(taps, to);
        for (int i = 0; i < to; ++i) {
            const double centre = (i + 0.5) * step - 0.5;
            const auto lowest = static_cast<Eigen::Index>(std::floor(centre - reach)) + 1;
            first[i] = std::clamp<Eigen::Index>(lowest, 0, from - taps);
            for (Eigen::Index tap = 0; tap < taps; ++tap) {
                const double away = std::abs(static_cast<double>(first[i] + tap) - centre);
                weights(tap, i) = static_cast<float>(std::max(0.0, 1 - away / reach));
            }
            weights.col(i) /= weights.col(i).sum();
        }
    }

    Eigen::Index taps;
    Eigen::ArrayX<Eigen::Index> first;
    Eigen::ArrayXXf weights;
};

/// The model's three planes in the order red, green, blue, each with its normalisation.
struct Planes {
    Planes(std::span<float> values, Size size, const Preprocessing& how) : width(size.width) {
        for (std::size_t colour = 0; colour < 3; ++colour) {
            const std::size_t plane = how.bgr ? 2 - colour : colour;
            const auto lane = static_cast<Eigen::Index>(colour);
            start[colour] = values.data() + plane * pixel_count(size);
            gain[lane] = 1 / (how.divisor * how.deviation[plane]);
            offset[lane] = -how.mean[plane] / how.deviation[plane];
        }
    }

    [[nodiscard]] float* at(int colour, int x, int y) const {
        return start[static_cast<std::size_t>(colour)] + y * width + x;
    }

    std::ptrdiff_t width;
    std::array<float*, 3> start{};
    Eigen::Array4f gain = Eigen::Array4f::Zero();
    Eigen::Array4f offset = Eigen::Array4f::Zero();
};

void pad_around(const Planes& planes, const Placement& placement, const Preprocessing& how) {
    const auto& [left, top, size] = placement.target;
    for (int colour = 0; colour < 3; ++colour) {
        const float value =
            how.pad_to.width > 0 ? 0 : how.pad * planes.gain[colour] + planes.offset[colour];
        float* gap = planes.at(colour, 0, 0);
        for (int y = top; y < top + size.height; ++y) {
            std::fill(gap, planes.at(colour, left, y), value);
            gap = planes.at(colour, left + size.width, y);
        }
        std::fill(gap, planes.at(colour, 0, placement.input.height), value);
    }
}

const std::uint8_t* source_row(const Picture& picture, const Window& source, std::ptrdiff_t y) {
    return picture.pixels + 3 * ((source.y + y) * picture.width + source.x);
}

/// Spreads a row of pixels, `step` floats apart, over the planes. Four pixels at a time are
/// transposed in registers, which spares three scattered stores for each.
void store_row(const float* row, Eigen::Index step, const Planes& planes, const Window& target,
               int y) {
    using Four = Eigen::Map<Eigen::Array4f>;
    const std::array out{planes.at(0, target.x, target.y + y), planes.at(1, target.x, target.y + y),
                         planes.at(2, target.x, target.y + y)};
    const Eigen::Array4f gain = planes.gain;
    const Eigen::Array4f offset = planes.offset;
    const auto pixel = [&](Eigen::Index x) -> Eigen::Array4f {
        return Eigen::Array4f::Map(row + step * x) * gain + offset;
    };
    const Eigen::Index width = target.size.width;
    Eigen::Index x = 0;
    for (; x + 4 <= width; x += 4) {
        Eigen::Array44f block;
        block.col(0) = pixel(x);
        block.col(1) = pixel(x + 1);
        block.col(2) = pixel(x + 2);
        block.col(3) = pixel(x + 3);
        block.transposeInPlace();
        Four(out[0] + x) = block.col(0);
        Four(out[1] + x) = block.col(1);
        Four(out[2] + x) = block.col(2);
    }
    for (; x < width; ++x) {
        const Eigen::Array4f last = pixel(x);
        out[0][x] = last[0];
        out[1][x] = last[1];
        out[2][x] = last[2];
    }
}

/// Room for a row of RGB and one more value, so that a pixel can be loaded as four floats.
Eigen::ArrayXf row_buffer(const Window& source) {
    return Eigen::ArrayXf::Zero(3 * Eigen::Index{source.size.width} + 1);
}

void copy_window(const Picture& picture, const Placement& placement, const Planes& planes) {
    Eigen::ArrayXf row = row_buffer(placement.source);
    for (int y = 0; y < placement.target.size.height; ++y) {
        std::copy_n(source_row(picture, placement.source, y), row.size() - 1, row.data());
        store_row(row.data(), 3, planes, placement.target, y);
    }
}

void resize_window(const Picture& picture, const Placement& placement, const Planes& planes,
                   bool antialias) {
    const Window& source = placement.source;
    const Window& target = placement.target;
    const Filter across(source.size.width, target.size.width, antialias);
    const Filter down(source.size.height, target.size.height, antialias);
    Eigen::ArrayXf blended = row_buffer(source);
    Eigen::Array4Xf resized(4, target.size.width);
    const Eigen::Index count = blended.size() - 1;
    float* const row = blended.data();
    for (int y = 0; y < target.size.height; ++y) {
        // Two taps at a time, which without antialiasing is all of them, halve the stores.
        for (Eigen::Index tap = 0; tap < down.taps; tap += 2) {
            const Eigen::Index next = std::min(tap + 1, down.taps - 1);
            const std::uint8_t* upper = source_row(picture, source, down.first[y] + tap);
            const std::uint8_t* lower = source_row(picture, source, down.first[y] + next);
            const float above = down.weights(tap, y);
            const float below = next == tap ? 0 : down.weights(next, y);
            const auto pair = [&](Eigen::Index i) {
                return above * static_cast<float>(upper[i]) + below * static_cast<float>(lower[i]);
            };
            if (tap == 0) {
                for (Eigen::Index i = 0; i < count; ++i) row[i] = pair(i);
            } else {
                for (Eigen::Index i = 0; i < count; ++i) row[i] += pair(i);
            }
        }
        const float* weight = across.weights.data();
        for (Eigen::Index x = 0; x < resized.cols(); ++x) {
            const float* from = row + 3 * across.first[x];
            Eigen::Array4f sum = *weight++ * Eigen::Array4f::Map(from);
            for (Eigen::Index tap = 1; tap < across.taps; ++tap)
                sum += *weight++ * Eigen::Array4f::Map(from + 3 * tap);
            resized.col(x) = sum;
        }
        store_row(resized.data(), 4, planes, target, y);
    }
}

}  // namespace

double scale_within(Size size, Size limit) {
    const auto [shorter, longer] = std::minmax(size.width, size.height);
    const auto [low, high] = std::minmax(limit.width, limit.height);
    return std::min(1.0 * low / shorter, 1.0 * high / longer);
}

Placement place(const Window& source, const Preprocessing& how, bool overview) {
    const auto [width, height] = source.size;
    const bool fixed = how.multiple == 0;
    double scale = std::min(1.0 * how.size.width / width, 1.0 * how.size.height / height);
    if (how.resize == Resize::shorter_side) scale = scale_within(source.size, how.size);
    if (how.pad_to.width > 0)
        scale = std::min({scale, 1.0 * how.pad_to.width / width, 1.0 * how.pad_to.height / height});
    if (how.resize == Resize::none && fixed) scale = std::min(scale, 1.0);
    if (how.resize == Resize::none && !fixed)
        scale = overview ? std::min(2 * scale_within(source.size, how.size), 1.0) : 1.0;

    const auto scaled = [&](int side, int other) {
        // Transformers rounds the shorter side and truncates the longer. YOLOX truncates both.
        const bool truncate = how.resize == Resize::corner || how.resize == Resize::fit ||
                              (how.resize == Resize::shorter_side && side > other);
        const double length = side * scale;
        const double whole = truncate ? std::floor(length + (how.resize == Resize::fit ? 0 : 1e-9))
                                      : std::nearbyint(length);
        return std::max(1, static_cast<int>(whole) / how.round_down) * how.round_down;
    };
    const Size size = how.resize == Resize::stretch
                          ? how.size
                          : Size{scaled(width, height), scaled(height, width)};
    const auto padded = [&](int side) {
        return (side + how.multiple - 1) / how.multiple * how.multiple;
    };
    Placement placement{.source = source,
                        .target = {.size = size},
                        .input = fixed ? how.size : Size{padded(size.width), padded(size.height)},
                        .scale = {1.0 * size.width / width, 1.0 * size.height / height}};
    placement.input = {std::max({placement.input.width, how.pad_to.width, size.width}),
                       std::max({placement.input.height, how.pad_to.height, size.height})};
    if (how.resize == Resize::letterbox) {
        placement.target.x = (placement.input.width - size.width) / 2;
        placement.target.y = (placement.input.height - size.height) / 2;
    }
    if (how.resize == Resize::letterbox || how.resize == Resize::corner)
        placement.scale = {scale, scale};
    return placement;
}

void preprocess(const Picture& picture, const Placement& placement, const Preprocessing& how,
                std::span<float> planes) {
    const Planes out(planes, placement.input, how);
    pad_around(out, placement, how);
    if (placement.source.size == placement.target.size) {
        copy_window(picture, placement, out);
    } else {
        resize_window(picture, placement, out, how.antialias);
    }
}

}  // namespace detmetrics::runtime
