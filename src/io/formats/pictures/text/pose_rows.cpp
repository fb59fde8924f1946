#include "io/formats/pictures/text/pose_rows.hpp"

#include <algorithm>
#include <cmath>

#include "io/formats/pictures/text/row_layout.hpp"

namespace detmetrics::io {
namespace {

Box bounds_of_points(const Ring& points) { return bounds_of(std::span(&points, 1)); }

/// How far `point` lies outside `box`, along either axis. Negative inside.
double gap_to(const Box& box, Point point) {
    return std::max(
        {box.x - point.x, point.x - box.right(), box.y - point.y, point.y - box.bottom()});
}

bool starts_with_box(Numbers row) {
    const auto within = [](double centre, double size) {
        return std::abs(centre - 0.5) + size / 2 <= 0.55;
    };
    return within(row[0], row[2]) && within(row[1], row[3]);
}

/// Keypoints as x and y, and with `stride` 3 also a visibility.
struct PoseReading {
    std::size_t stride;
    std::size_t numbers;

    [[nodiscard]] Ring visible(Numbers row) const {
        Ring points;
        for (std::size_t i = 4; i < 4 + numbers; i += stride) {
            if ((row[i] > 0 || row[i + 1] > 0) && (stride == 2 || row[i + 2] != 0))
                points.push_back({row[i], row[i + 1]});
        }
        return points;
    }

    /// The share of the keypoints that lie in or near the box.
    [[nodiscard]] double fit(Numbers row) const {
        const Box box = Box::from_centre(row[0], row[1], row[2], row[3]);
        const Ring points = visible(row);
        const auto near = std::ranges::count_if(points, [&](Point point) {
            return gap_to(box, point) <= std::max(box.width, box.height) / 5;
        });
        return points.empty() ? 1 : static_cast<double>(near) / static_cast<double>(points.size());
    }

    /// A box's centre lies among its keypoints, and an outline's first corner seldom does.
    [[nodiscard]] bool surrounds_centre(Numbers row) const {
        return gap_to(bounds_of_points(visible(row)), {row[0], row[1]}) < 0;
    }
};

/// A turned rectangle, with its corners in any order, or an outline that ends where it began.
bool is_plainly_outline(const Ring& ring) {
    const auto bisect = [&](std::size_t a, std::size_t b, std::size_t c) {
        return std::hypot(ring[0].x + ring[a].x - ring[b].x - ring[c].x,
                          ring[0].y + ring[a].y - ring[b].y - ring[c].y) < 2e-3;
    };
    return ring.front() == ring.back() ||
           (ring.size() == 4 && (bisect(1, 2, 3) || bisect(2, 1, 3) || bisect(3, 1, 2)));
}

/// A pose's width and height, taken as the second corner, make a spike or a crossing.
bool could_be_outline(const Ring& ring) {
    Ring others = ring;
    others.erase(others.begin() + 1);
    const Box extent = bounds_of_points(others);
    if (gap_to(extent, ring[1]) >
        (ring.size() == 3 ? 2 : 1) * std::max(extent.width, extent.height))
        return false;
    const auto parts = [](Point a, Point b, Point c, Point d) {
        const auto side = [&](Point p) {
            return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
        };
        return side(c) * side(d) < 0;
    };
    for (std::size_t i = 0; i + 2 < ring.size(); ++i) {
        for (std::size_t j = i + 2; j < ring.size(); ++j) {
            const Point next = ring[(j + 1) % ring.size()];
            if (parts(ring[i], ring[i + 1], ring[j], next) &&
                parts(ring[j], next, ring[i], ring[i + 1]))
                return false;
        }
    }
    return true;
}

}  // namespace

std::size_t count_keypoint_numbers(const std::vector<std::vector<double>>& rows,
                                   std::optional<std::size_t> declared, bool stated,
                                   Question question, std::vector<std::string>& notes) {
    if (rows.empty()) return 0;
    const std::size_t size = std::ranges::min(rows, {}, &std::vector<double>::size).size();
    if (declared > 0 && size >= 4 + *declared && size <= 6 + *declared) return *declared;
    const auto ends_in_id = [](Numbers row) { return row.back() >= 1 && is_whole(row.back()); };
    // Poses are all of one length, but for the id of a track.
    const bool alike = std::ranges::all_of(rows, [&](Numbers row) {
        return row.size() == size || (row.size() == size + 1 && ends_in_id(row));
    });
    constexpr std::size_t longest_pose = 1500;
    if (size < 6 || (!stated && (!alike || size > longest_pose))) return 0;

    const bool two_extras = size % 2 == 0 && std::ranges::all_of(rows, ends_in_id);
    const std::size_t paired = size - size % 2 - (two_extras ? 2 : 0);
    const auto mean_fit = [&](const PoseReading& reading) {
        double sum = 0;
        for (const Numbers row : rows) sum += reading.fit(row);
        return reading.numbers == 0 ? -1 : sum / static_cast<double>(rows.size());
    };
    constexpr double good_fit = 0.6;
    const PoseReading flat{2, paired - 4};
    const PoseReading graded{3, (size - 4) / 3 * 3};
    const PoseReading pose =
        graded.numbers == 0 || mean_fit(flat) >= std::max(good_fit, mean_fit(graded)) ? flat
                                                                                      : graded;
    if (stated || pose.numbers == 0) return pose.numbers;

    const auto ring_in = [&](Numbers row) -> Ring {
        const Numbers corners = row.first(std::max<std::size_t>(paired, 6));
        const bool shares =
            std::ranges::all_of(corners, [](double x) { return std::abs(x) <= largest_share; });
        return shares ? ring_of(corners) : Ring();
    };
    const auto is_pose = [&](Numbers row) {
        const Ring ring = ring_in(row);
        if (!starts_with_box(row) || (!ring.empty() && is_plainly_outline(ring))) return false;
        // A poor model's keypoints lie anywhere, but many rows that are no outlines still tell.
        return pose.fit(row) >= good_fit ||
               (rows.size() >= (size < 20 ? 5 : 2) && (ring.empty() || !could_be_outline(ring)));
    };
    if (std::ranges::count_if(rows, is_pose) * 3 < std::ssize(rows) * 2) return 0;

    std::size_t doubtful = 0;
    for (const Numbers row : rows) {
        const Ring ring = ring_in(row);
        const bool outline = !ring.empty() && could_be_outline(ring);
        // More than a few keypoints would hardly make an outline by chance.
        if (ring.size() <= 5 && pose.surrounds_centre(row)) ++doubtful;
        if (outline == is_pose(row)) continue;
        ++question.cases;
        ++question.readings[outline ? 1 : 0].fits;
    }
    if (question.readings[0].fits == 0 &&
        (question.cases > 0 || declared == 0 || 2 * doubtful <= rows.size()))
        return 0;
    return decide(question, notes) == 0 ? pose.numbers : 0;
}

}  // namespace detmetrics::io
