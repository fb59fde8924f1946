#include "runtime/pictures/merge.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "detmetrics/geometry/box.hpp"
#include "detmetrics/match/box_tree.hpp"

namespace detmetrics::runtime {
namespace {

/// Two windows' boxes of one animal agree to this IoU or better.
constexpr double same_animal = 0.3;
/// A box is credible beside another if it has this share of its score.
constexpr float credible = 0.25F;
/// A piece is covered by a box that holds this share of it.
constexpr double covered = 0.6;

constexpr std::array sides{&Extent::left, &Extent::top, &Extent::right, &Extent::bottom};
constexpr std::array outwards{-1.0, -1.0, 1.0, 1.0};

struct Sighting : Detection {
    Index window = none;        ///< `none` if it was stitched from several.
    std::array<bool, 4> cut{};  ///< By side.

    [[nodiscard]] bool piece() const { return cut != std::array<bool, 4>{}; }
};

Box box_of(const Extent& extent) {
    return {extent.left, extent.top, std::max(extent.right - extent.left, 0.0),
            std::max(extent.bottom - extent.top, 0.0)};
}

Extent common(const Extent& a, const Extent& b) {
    return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
            std::min(a.bottom, b.bottom)};
}

/// Sorts by falling score, and indexes the boxes in that order.
template <class Found>
BoxTree ranked(std::vector<Found>& found) {
    std::ranges::stable_sort(found, std::greater{}, &Detection::score);
    BoxTree tree;
    tree.build(size_of(found), [&](Index i) { return Extent::of(found[i].box); });
    return tree;
}

/// Sightings by falling score, each of which can be claimed for one animal.
class Pool {
public:
    explicit Pool(std::vector<Sighting> sightings)
        : all_(std::move(sightings)), tree_(ranked(all_)), claimed_(all_.size()) {}

    /// Calls `visit` with each sighting that is still free when its turn comes.
    template <class Visit>
    void for_each_leader(const Visit& visit) {
        for (Index i = 0; i < all_.size(); ++i) {
            if (claimed_[i]) continue;
            claimed_[i] = true;
            visit(all_[i]);
        }
    }

    /// Adds to `group`, from each window that it lacks, the likeliest twin of `one`.
    template <class Agreement>
    void claim_twins(Sighting one, double reach, const Agreement& agreement,
                     std::vector<Sighting>& group) {
        std::map<Index, std::pair<double, Index>> best;
        tree_.search(Extent::of(one.box).grown(reach, reach), [&](Index i) {
            const Sighting& other = all_[i];
            if (claimed_[i] || other.label != one.label) return;
            if (std::ranges::find(group, other.window, &Sighting::window) != group.end()) return;
            const double agreed = agreement(one, other);
            if (agreed >= same_animal)
                best[other.window] = std::max(best[other.window], {agreed * other.score, i});
        });
        for (const auto& [window, twin] : best) {
            claimed_[twin.second] = true;
            group.push_back(all_[twin.second]);
        }
    }

private:
    std::vector<Sighting> all_;
    BoxTree tree_;
    std::vector<bool> claimed_;
};

class Seams {
public:
    explicit Seams(const Tiling& tiling)
        : tiling_(tiling),
          frame_(Extent::of(Window{.size = tiling.frame}.box())),
          margin_(std::max(2.0, 0.01 * std::max(tiling.tile.width, tiling.tile.height))) {
        tiles_.build(size_of(tiling.windows), [&](Index window) { return tile(window); });
    }

    /// The sides on which `box` comes within `margins` of an edge of the tile that is not the
    /// frame's.
    [[nodiscard]] std::array<bool, 4> cuts(const Box& box, Index window, double margins = 1) const {
        const Extent extent = Extent::of(box);
        const Extent edges = tile(window);
        std::array<bool, 4> cut{};
        for (std::size_t side = 0; side < 4; ++side) {
            const auto edge = sides[side];
            cut[side] = edges.*edge != frame_.*edge &&
                        outwards[side] * (edges.*edge - extent.*edge) < margins * margin_;
        }
        return cut;
    }

    /// The wider margin keeps two tiles from each leaving an animal to the other.
    [[nodiscard]] bool well_inside_a_tile(const Box& box) const {
        bool inside = false;
        tiles_.search(Extent::of(box), [&](Index window) {
            inside = inside || cuts(box, window, 3) == std::array<bool, 4>{};
        });
        return inside;
    }

    [[nodiscard]] std::vector<Sighting> stitch(std::vector<Sighting> pieces) const {
        std::vector<Sighting> stitched;
        Pool pool(std::move(pieces));
        pool.for_each_leader([&](const Sighting& leader) {
            const auto agreement = [&](const Sighting& a, const Sighting& b) {
                if (b.score < credible * credible * leader.score) return 0.0;
                const Extent strip = common(tile(a.window).grown(margin_, margin_),
                                            tile(b.window).grown(margin_, margin_));
                return similarity(box_of(common(continued(a), strip)),
                                  box_of(common(continued(b), strip)));
            };
            std::vector group{leader};
            for (std::size_t i = 0; i < group.size(); ++i)
                pool.claim_twins(group[i], 2 * margin_, agreement, group);
            stitched.push_back(joined(group));
        });
        return stitched;
    }

private:
    [[nodiscard]] Extent tile(Index window) const {
        return Extent::of(tiling_.windows[window].box());
    }

    /// A piece carried on past its cuts, so that pieces meet even if tiles do not overlap.
    [[nodiscard]] Extent continued(const Sighting& piece) const {
        Extent extent = Extent::of(piece.box);
        for (std::size_t side = 0; side < 4; ++side) {
            if (piece.cut[side]) extent.*sides[side] += outwards[side] * 2 * margin_;
        }
        return extent;
    }

    /// Each side of the result is that of the piece which reaches furthest, cut or not.
    static Sighting joined(const std::vector<Sighting>& group) {
        Sighting whole = group.front();
        Extent extent = Extent::of(whole.box);
        for (const Sighting& piece : group) {
            const Extent other = Extent::of(piece.box);
            for (std::size_t side = 0; side < 4; ++side) {
                if (outwards[side] * (other.*sides[side] - extent.*sides[side]) > 0)
                    whole.cut[side] = piece.cut[side];
            }
            extent = extent.joined(other);
            if (&piece != &group.front())
                whole.mask.insert(whole.mask.end(), piece.mask.begin(), piece.mask.end());
        }
        whole.box = box_of(extent);
        whole.window = none;
        return whole;
    }

    const Tiling& tiling_;
    Extent frame_;
    double margin_;
    BoxTree tiles_;
};

std::vector<Detection> one_for_each_animal(std::vector<Sighting> wholes) {
    std::vector<Detection> animals;
    Pool pool(std::move(wholes));
    pool.for_each_leader([&](const Sighting& leader) {
        std::vector group{leader};
        pool.claim_twins(
            leader, 0, [](const auto& a, const auto& b) { return similarity(a.box, b.box); },
            group);
        // A box that was seen in one look is better than one that was stitched.
        const auto seen = std::ranges::find_if(group, [&](const Sighting& one) {
            return one.window != none && one.score >= 2 * credible * leader.score;
        });
        const Sighting& best = seen == group.end() ? leader : *seen;
        animals.push_back({best.box, leader.score, leader.label, best.mask});
    });
    return animals;
}

void add_uncovered(std::vector<Detection>& animals, const std::vector<Sighting>& pieces) {
    const BoxTree tree = ranked(animals);
    for (const Sighting& piece : pieces) {
        bool known = false;
        tree.search(Extent::of(piece.box), [&](Index i) {
            known = known || (animals[i].score >= credible * piece.score &&
                              share_inside(piece.box, animals[i].box) >= covered);
        });
        if (!known) animals.push_back({piece.box, piece.score, piece.label, piece.mask});
    }
}

}  // namespace

void suppress(std::vector<Detection>& detections, double iou) {
    const BoxTree tree = ranked(detections);
    std::vector<bool> dropped(detections.size());
    std::vector<Detection> kept;
    for (Index i = 0; i < detections.size(); ++i) {
        if (dropped[i]) continue;
        const Detection& best = kept.emplace_back(detections[i]);
        tree.search(Extent::of(best.box), [&](Index other) {
            const Detection& rival = detections[other];
            if (rival.label == best.label && similarity(rival.box, best.box) > iou)
                dropped[other] = true;
        });
    }
    detections = std::move(kept);
}

std::vector<Detection> merge_tiles(const Tiling& tiling,
                                   std::span<const std::vector<Detection>> seen) {
    const Seams seams(tiling);
    std::vector<Sighting> wholes;
    std::vector<Sighting> pieces;
    for (Index window = 0; window < seen.size(); ++window) {
        for (const Detection& found : seen[window]) {
            if (window == tiling.windows.size()) {
                // The tiles have a far better view of small animals than the whole frame gives.
                if (std::max(found.box.width, found.box.height) > tiling.overlap / 2)
                    wholes.push_back({found, window});
            } else if (const Sighting one{found, window, seams.cuts(found.box, window)};
                       !one.piece()) {
                wholes.push_back(one);
            } else if (!seams.well_inside_a_tile(one.box)) {
                pieces.push_back(one);
            }
        }
    }
    std::vector<Sighting> unfinished;
    for (const Sighting& one : seams.stitch(std::move(pieces)))
        (one.piece() ? unfinished : wholes).push_back(one);
    std::vector<Detection> animals = one_for_each_animal(std::move(wholes));
    add_uncovered(animals, unfinished);
    return animals;
}

}  // namespace detmetrics::runtime
