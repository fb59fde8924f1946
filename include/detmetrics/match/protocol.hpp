// A protocol is the rules of one evaluation tool, as plain data. One engine serves them all.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "detmetrics/core/error.hpp"
#include "detmetrics/core/index.hpp"
#include "detmetrics/core/tables.hpp"

namespace detmetrics {

/// How detections of equal score are ranked.
enum class Ties : std::uint8_t {
    one_step,   ///< Together: no threshold can part them, so the curve takes one step.
    by_image,   ///< By image id, then by their order in the file.
    by_record,  ///< By their order in the file.
};

/// How the IoU of two boxes is computed: see geometry/box.hpp.
enum class Overlap : std::uint8_t { exact, whole_pixels, single_precision };

/// How a precision-recall curve becomes AP: see metrics/average_precision.hpp.
enum class Interpolation : std::uint8_t { points_101, points_11, all_points, trapezoids };

/// What the matcher does with a truth.
enum class Treatment : std::uint8_t {
    counted,  ///< It is found or missed.
    excused,  ///< Detections that match it are ignored.
    region,   ///< Detections that lie in it are ignored.
    absent,   ///< It is as if it were not there.
};

/// Whose own summary a result gets beside ours: see protocols/summaries.hpp.
enum class ToolSummary : std::uint8_t { absent, coco, ultralytics };

struct Protocol {
    std::string_view name = "default";
    bool of_a_tool = false;  ///< It reproduces one, so it matches greedily by IoU.
    ToolSummary summary = ToolSummary::absent;
    bool birdnet_windows = false;  ///< Sounds fall in windows as in BirdNET-Analyzer's evaluation.
    /// What NumPy's linspace(0.5, 0.95, 10) gives.
    std::array<double, 10> thresholds{
        0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.8999999999999999, 0.95};
    bool averages_thresholds = true;  ///< Otherwise `ap` and `ar` are at the threshold in force.
    Ties ties = Ties::one_step;
    Overlap overlap = Overlap::exact;
    Interpolation interpolation = Interpolation::points_101;
    Index cap = detail::none;         ///< AP uses this many detections of each image and class.
    double precision_epsilon = 0;     ///< Added to tp + fp.
    bool last_truth_wins = false;     ///< Of truths with equal IoU. Otherwise the first does.
    bool first_choice_only = false;   ///< A detection whose best truth is taken gets no other.
    bool trusts_stated_area = false;  ///< Even one of 0, or one that is not the outline's.
    Treatment difficult = Treatment::counted;
    Treatment crowd = Treatment::region;
    Treatment ignore = Treatment::region;

    static const Protocol& parse(std::string_view name);
    [[nodiscard]] std::string_view text() const { return name; }

    [[nodiscard]] Treatment treatment(Role role) const {
        switch (role) {
            case Role::object:
            case Role::present: return Treatment::counted;
            case Role::difficult: return difficult;
            case Role::crowd: return crowd;
            case Role::ignore: return ignore;
            case Role::blank:
            case Role::vague: return Treatment::excused;
            case Role::anything: break;
        }
        return Treatment::region;
    }
};

namespace detail {

/// The truths that are to be found: of each class, and last of all together.
inline std::vector<std::int64_t> counted_truths(const Dataset& data, const Protocol& protocol) {
    std::vector<std::int64_t> counts(data.classes.size() + 1);
    for (Index row = 0; row < data.truths.size(); ++row) {
        if (protocol.treatment(data.truths.role[row]) != Treatment::counted) continue;
        ++counts[data.truths.label[row]];
        ++counts.back();
    }
    return counts;
}

}  // namespace detail

namespace protocols {

/// COCO's AP without its traps. Its name is "default".
inline constexpr Protocol standard{};

inline constexpr Protocol coco{.name = "coco",
                               .of_a_tool = true,
                               .summary = ToolSummary::coco,
                               .ties = Ties::by_image,
                               .cap = 100,
                               .precision_epsilon = 0x1p-52,
                               .last_truth_wins = true,
                               .trusts_stated_area = true,
                               .ignore = Treatment::counted};

inline constexpr Protocol voc12{.name = "voc12",
                                .of_a_tool = true,
                                .averages_thresholds = false,
                                .ties = Ties::by_record,
                                .overlap = Overlap::whole_pixels,
                                .interpolation = Interpolation::all_points,
                                .first_choice_only = true,
                                .difficult = Treatment::excused};

inline constexpr Protocol voc07 = [] {
    Protocol protocol = voc12;
    protocol.name = "voc07";
    protocol.interpolation = Interpolation::points_11;
    return protocol;
}();

inline constexpr Protocol ultralytics{
    .name = "ultralytics",
    .of_a_tool = true,
    .summary = ToolSummary::ultralytics,
    .thresholds = {0.5F, 0.55F, 0.6F, 0.65F, 0.7F, 0.75F, 0.8F, 0.85F, 0.9F, 0.95F},
    .ties = Ties::by_record,
    .overlap = Overlap::single_precision,
    .interpolation = Interpolation::trapezoids,
    .crowd = Treatment::absent,
    .ignore = Treatment::counted};

inline constexpr Protocol birdnet{.name = "birdnet", .birdnet_windows = true};

inline constexpr std::array all{standard, coco, voc07, voc12, ultralytics, birdnet};
inline constexpr auto names = [] {
    std::array<std::string_view, all.size()> each;
    std::ranges::transform(all, each.begin(), &Protocol::name);
    return each;
}();

inline const Protocol& named(std::string_view name) {
    return all.at(detail::parse_enum<Index>("protocol", name, names));
}

}  // namespace protocols

inline const Protocol& Protocol::parse(std::string_view name) { return protocols::named(name); }

}  // namespace detmetrics
