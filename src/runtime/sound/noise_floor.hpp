// The noise in each band: the 20th percentile of its recent decibels.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "internal.hpp"

namespace detmetrics::runtime {

class NoiseFloor {
public:
    explicit NoiseFloor(Eigen::Index bands)
        : history_(static_cast<std::size_t>(bands)), floor_(Eigen::ArrayXf::Zero(bands)) {}

    void add(std::int64_t frame, const Eigen::Ref<const Eigen::ArrayXf>& decibels) {
        frames_.push_back(frame);
        for (Eigen::Index band = 0; std::vector<float>& levels : history_)
            levels.push_back(decibels[band++]);
    }

    /// The floor over the frames from `first` on. Earlier ones are forgotten.
    const Eigen::ArrayXf& since(std::int64_t first) {
        const auto old = std::ranges::lower_bound(frames_, first) - frames_.begin();
        frames_.erase(frames_.begin(), frames_.begin() + old);
        for (Eigen::Index band = 0; std::vector<float>& levels : history_) {
            levels.erase(levels.begin(), levels.begin() + old);
            floor_[band] = levels.empty() ? 0 : percentile(levels, floor_[band]);
            ++band;
        }
        return floor_;
    }

private:
    /// The floor moves little from clip to clip, so only the levels near `guess` need ordering.
    float percentile(std::span<const float> levels, float guess) {
        const double rank = 0.2 * static_cast<double>(levels.size() - 1);
        const auto lower = static_cast<std::size_t>(rank);
        const std::size_t upper = std::min(lower + 1, levels.size() - 1);
        near_.resize(levels.size());
        for (float reach = 0.5;; reach *= 4) {
            const float least = guess - reach;
            const float most = guess + reach;
            std::size_t below = 0;
            std::size_t count = 0;
            for (const float level : levels) {
                near_[count] = level;
                below += static_cast<std::size_t>(level < least);
                count += static_cast<std::size_t>(level >= least) &
                         static_cast<std::size_t>(level <= most);
            }
            if (lower < below || upper >= below + count) continue;
            float* const at = &near_[upper - below];
            std::nth_element(near_.data(), at, near_.data() + count);
            const float before = lower == upper ? *at : *std::max_element(near_.data(), at);
            return std::lerp(before, *at, static_cast<float>(rank - std::floor(rank)));
        }
    }

    std::vector<std::int64_t> frames_;
    std::vector<std::vector<float>> history_;
    std::vector<float> near_;
    Eigen::ArrayXf floor_;
};

}  // namespace detmetrics::runtime
