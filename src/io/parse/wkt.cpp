// Boost.Geometry's reader is no use here: it follows the global locale, and refuses a Z.
#include "io/parse/wkt.hpp"

#include <algorithm>

#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

Ring wkt_ring(std::string_view text) {
    Ring ring;
    for (const std::string& corner : split(text, ',')) {
        std::vector<std::string> numbers = split(corner, ' ');
        std::erase(numbers, "");
        numbers.resize(2);
        ring.push_back({parse_number(numbers[0], "x"), parse_number(numbers[1], "y")});
    }
    if (ring.size() > 1 && ring.front() == ring.back()) ring.pop_back();
    return ring;
}

bool runs_clockwise(const Ring& ring) {
    double sum = 0;
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const Point& next = ring[(i + 1) % ring.size()];
        sum += (next.x - ring[i].x) * (next.y + ring[i].y);
    }
    return sum < 0;
}

void cut_hole(Ring& outer, Ring hole) {
    if (runs_clockwise(hole) == runs_clockwise(outer)) std::ranges::reverse(hole);
    outer.push_back(Point(outer.front()));
    outer.insert(outer.end(), hole.begin(), hole.end());
    outer.push_back(hole.front());
}

}  // namespace

std::vector<Ring> parse_wkt(std::string_view text) {
    const std::string kind = lowercase(text.substr(0, text.find('(')));
    if (kind.ends_with("empty")) return {};
    const int ring_depth = kind.starts_with("point")          ? 1
                           : kind.starts_with("polygon")      ? 2
                           : kind.starts_with("multipolygon") ? 3
                                                              : 0;
    std::vector<Ring> rings;
    int depth = 0;
    bool outer = true;
    for (auto at = text.find('('); at != not_found && ring_depth > 0;
         at = text.find_first_of("()", at + 1)) {
        depth += text[at] == '(' ? 1 : -1;
        if (depth < ring_depth - 1) outer = true;
        if (depth != ring_depth || text[at] != '(') continue;
        Ring ring = wkt_ring(text.substr(at + 1, text.find(')', at) - at - 1));
        if (std::exchange(outer, false)) {
            rings.push_back(std::move(ring));
        } else {
            cut_hole(rings.back(), std::move(ring));
        }
    }
    const auto whole = [&](const Ring& ring) {
        return ring_depth == 1 ? ring.size() == 1 : ring.size() > 2;
    };
    if (depth != 0 || rings.empty() || !std::ranges::all_of(rings, whole))
        throw Error("expected a POINT, a POLYGON or a MULTIPOLYGON, but found ",
                    text.substr(0, 40));
    return rings;
}

}  // namespace detmetrics::io
