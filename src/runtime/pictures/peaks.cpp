#include "runtime/pictures/peaks.hpp"

#include <algorithm>
#include <functional>

#include "detmetrics/core/index.hpp"
#include "detmetrics/match/box_tree.hpp"
#include "runtime/pictures/preprocess.hpp"

namespace detmetrics::runtime {
namespace {

/// A pass at this share of the lower summit, or higher, does not part two hills.
constexpr float shallow_pass = 0.8F;
/// Cells around a hill, so that two tiles' views of a small one overlap.
constexpr double hill_margin = 2;

struct Hill {
    float summit = 0;
    Index joined_to = none;
    double mass = 0;
    Point moment{};
    Extent extent{};
};

/// Hills are numbered by falling summit, so the lower number is the higher hill.
Index highest_joined(std::vector<Hill>& hills, Index hill) {
    Index top = hill;
    while (hills[top].joined_to != none) top = hills[top].joined_to;
    if (top != hill) hills[hill].joined_to = top;
    return top;
}

/// The hill of each of `cells`, which are sorted by falling height, and `none` for the others.
std::vector<Index> flood(const float* map, Size size, const std::vector<Index>& cells,
                         std::vector<Hill>& hills) {
    const auto width = static_cast<Index>(size.width);
    const auto height = static_cast<Index>(size.height);
    std::vector<Index> hill_of(pixel_count(size), none);
    std::vector<Index> neighbours;
    for (const Index cell : cells) {
        const Index x = cell % width;
        const Index y = cell / width;
        neighbours.clear();
        for (Index row = std::max(y, 1U) - 1; row < std::min(y + 2, height); ++row) {
            for (Index column = std::max(x, 1U) - 1; column < std::min(x + 2, width); ++column) {
                if (hill_of[row * width + column] != none)
                    neighbours.push_back(row * width + column);
            }
        }
        if (neighbours.empty()) {
            hill_of[cell] = size_of(hills);
            hills.push_back({.summit = map[cell]});
            continue;
        }
        hill_of[cell] =
            hill_of[std::ranges::max(neighbours, {}, [&](Index at) { return map[at]; })];
        for (const Index neighbour : neighbours) {
            const auto [higher, lower] = std::minmax(
                {highest_joined(hills, hill_of[cell]), highest_joined(hills, hill_of[neighbour])});
            if (higher != lower && map[cell] >= shallow_pass * hills[lower].summit)
                hills[lower].joined_to = higher;
        }
    }
    return hill_of;
}

}  // namespace

std::vector<Peak> find_peaks(const float* map, Size size, float min_score) {
    std::vector<Index> cells;
    for (Index cell = 0; cell < pixel_count(size); ++cell) {
        if (map[cell] > min_score / 2) cells.push_back(cell);
    }
    std::ranges::stable_sort(cells, std::greater{}, [&](Index cell) { return map[cell]; });
    std::vector<Hill> hills;
    const std::vector<Index> hill_of = flood(map, size, cells, hills);

    const auto width = static_cast<Index>(size.width);
    for (const Index cell : cells) {
        Hill& hill = hills[highest_joined(hills, hill_of[cell])];
        const double mass = map[cell] - hill.summit / 2;
        if (mass <= 0) continue;
        const Index row = cell / width;
        const Box square{1.0 * (cell % width), 1.0 * row, 1, 1};
        hill.mass += mass;
        hill.moment.x += mass * square.centre().x;
        hill.moment.y += mass * square.centre().y;
        hill.extent = hill.extent.joined(Extent::of(square));
    }
    std::vector<Peak> peaks;
    for (const Hill& hill : hills) {
        if (hill.joined_to != none || hill.summit < min_score) continue;
        const Extent extent = hill.extent.grown(hill_margin, hill_margin);
        peaks.push_back({Box::from_centre(hill.moment.x / hill.mass, hill.moment.y / hill.mass,
                                          extent.right - extent.left, extent.bottom - extent.top),
                         hill.summit});
    }
    return peaks;
}

}  // namespace detmetrics::runtime
