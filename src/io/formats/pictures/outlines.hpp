// Outlines as files draw them. They become polygons or masks once the images' sizes are known.
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/ring.hpp"
#include "internal.hpp"

namespace detmetrics::io {

/// The parts of one object, in its file's units. It never reaches the matcher.
struct Drawn final : Outline {
    explicit Drawn(std::vector<Ring> parts) : rings(std::move(parts)) {}

    [[nodiscard]] double own_area() const override { return 0; }
    [[nodiscard]] double similarity_to(const Outline& /*truth*/, double /*least*/) const override {
        throw Error("outlines can be scored only after io::join");
    }
    [[nodiscard]] double share_in(const Outline& region) const override {
        return similarity_to(region, 0);
    }

    std::vector<Ring> rings;
};

/// Whether --shape asks for more of an outline than its bounds.
inline bool keeps_outlines(std::string_view shape) { return shape == "polygon" || shape == "mask"; }

/// Gives every object of one side a polygon or a mask. A plain box becomes a rectangle.
/// `normalised` says that its outlines are shares of the image. Adds notes to `data`.
void finish_outlines(Dataset& data, Objects& objects, std::string_view shape, bool normalised,
                     unsigned threads);

}  // namespace detmetrics::io
