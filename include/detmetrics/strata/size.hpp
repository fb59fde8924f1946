// Objects by size. Bins are half-open: an object exactly on an edge is in the larger bin.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/geometry/box.hpp"
#include "detmetrics/strata/axis.hpp"

namespace detmetrics {

struct SizeEdges {
    /// The side, in pixels, of a square of the object's area; or that area as a percentage of the
    /// image.
    std::vector<double> values;
    bool percent = false;

    // As an aggregate with a default, it would draw false warnings from GCC 12 in users' code.
    SizeEdges() : values{32, 96} {}
    SizeEdges(std::vector<double> edges, bool in_percent = false)
        : values(std::move(edges)), percent(in_percent) {}

    /// Reads {"16", "32", "96"} or {"0.1%", "2%"}.
    static SizeEdges parse(const std::vector<std::string>& texts) {
        SizeEdges edges({}, !texts.empty() && texts[0].ends_with('%'));
        for (const std::string& text : texts) {
            const auto value = detail::to_number(
                std::string_view(text).substr(0, text.size() - (edges.percent ? 1 : 0)));
            if (!value || text.ends_with('%') != edges.percent) {
                throw Error("cannot read the size edge '", text,
                            "'. Give all in pixels (16,32,96) or all in percent (0.1%,2%)");
            }
            edges.values.push_back(*value);
        }
        edges.validate();
        return edges;
    }

    void validate() const {
        const auto usable = [](double value) { return std::isfinite(value) && value > 0; };
        if (values.empty() || !std::ranges::all_of(values, usable) ||
            std::ranges::adjacent_find(values, std::greater_equal{}) != values.end()) {
            throw Error("size edges must be positive and rising, but they are ",
                        detail::examples(values, 12));
        }
    }

    [[nodiscard]] std::string text(std::size_t edge) const {
        return detail::concat(values[edge], percent ? "%" : "");
    }

    [[nodiscard]] std::string text() const {
        return detail::concat(detail::examples(values, values.size()), percent ? "%" : "");
    }

    [[nodiscard]] std::vector<std::string> bin_names() const {
        if (*this == SizeEdges{}) return {"small", "medium", "large"};
        std::vector<std::string> names{"<" + text(0)};
        for (std::size_t i = 1; i < values.size(); ++i)
            names.push_back(detail::concat(text(i - 1), '-', text(i)));
        names.push_back(">=" + text(values.size() - 1));
        return names;
    }

    bool operator==(const SizeEdges&) const = default;
};

namespace detail {

/// The area that decides an object's size: its outline's, the one stated for it, or its box's.
inline double size_area(const Objects& objects, Index row, const Protocol& protocol) {
    const double stated = objects.stated_area[row];
    if (stated >= 0 && protocol.trusts_stated_area) return stated;
    if (objects.outline[row]) return objects.outline[row]->own_area();
    return stated > 0 ? stated : area(objects.box[row]);
}

inline Axis size_axis(const Dataset& data, const Protocol& protocol, const SizeEdges& edges) {
    edges.validate();
    if (data.truths.points) throw Error("the truths are points, so they have no size to split by");
    if (!edges.percent && !data.in_pixels) {
        throw Error("sizes in pixels need the images' sizes, but the labels are normalised. ",
                    "Pass --images with the folder of pictures, or give --size-edges in percent");
    }
    std::vector<double> limits = edges.values;
    for (double& limit : limits) limit = edges.percent ? limit / 100 : limit * limit;
    const auto whole = [&](Index image) {
        if (!edges.percent || !data.in_pixels) return 1.0;
        const ImageSize& size = data.images.pixels[image];
        if (size.known()) return size.width * size.height;
        throw Error("size edges in percent need the size of image ", data.images.name(image),
                    ". Pass --images with the folder of pictures");
    };
    const auto encode = [&](const Objects& objects) {
        std::vector<Index> codes(objects.size(), none);
        for (Index row = 0; !objects.points && row < objects.size(); ++row) {
            const double size = size_area(objects, row, protocol) / whole(objects.image[row]);
            codes[row] = static_cast<Index>(
                std::ranges::count_if(limits, [size](double limit) { return size >= limit; }));
        }
        return codes;
    };
    Axis axis{.levels = edges.bin_names(),
              .truths = encode(data.truths),
              .detections = encode(data.detections)};
    axis.add_missing_level();
    return axis;
}

}  // namespace detail

}  // namespace detmetrics
