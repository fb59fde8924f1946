// One frame of samples to the power in each band: window, FFT, filters.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "detmetrics/runtime/spectrogram.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

inline double to_mel(double hertz) { return 2595 * std::log10(1 + hertz / 700); }
inline double from_mel(double mel) { return 700 * (std::pow(10, mel / 2595) - 1); }

/// Each thread needs its own. The FFT is in double precision: in single, the rounding of a loud
/// band would show in the quiet ones, which PCEN then amplifies.
class BandMeter {
public:
    explicit BandMeter(const FrontEnd& front_end)
        : front_end_(front_end),
          bin_width_(1.0 * front_end.rate / front_end.fft),
          samples_(front_end.fft),
          spectrum_(front_end.fft / 2 + 1),
          power_(spectrum_.size()) {
        fft_.SetFlag(Eigen::FFT<double>::HalfSpectrum);
        const Eigen::ArrayXd turn = Eigen::ArrayXd::LinSpaced(front_end.fft, 0, front_end.fft - 1) *
                                    (2 * std::numbers::pi / front_end.fft);
        if (front_end.kind == FrontEnd::Kind::plain) {
            window_ = 0.5 - 0.5 * turn.cos();  // Hann.
        } else {
            // Flat top, and the scale of 32-bit samples.
            window_ =
                0x1p31 * (0.21557895 - 0.41663158 * turn.cos() + 0.277263158 * (2 * turn).cos() -
                          0.083578947 * (3 * turn).cos() + 0.006947368 * (4 * turn).cos());
        }
        for (int band = 0; band < front_end.mels; ++band) add_triangle(band);
        for (Eigen::Index bin = bin_from(front_end.low);
             front_end.mels == 0 && hertz_of(bin) <= front_end.high; ++bin)
            filters_.push_back({bin, Eigen::ArrayXd::Ones(1)});
    }

    [[nodiscard]] Eigen::Index bands() const { return std::ssize(filters_); }

    /// The frequency at a share of the picture's height, from the bottom.
    [[nodiscard]] double hertz_at(double share) const {
        if (front_end_.mels > 0)
            return from_mel(std::lerp(to_mel(front_end_.low), to_mel(front_end_.high), share));
        const double rows = share * static_cast<double>(bands());
        return std::clamp(hertz_of(filters_.front().first) + (rows - 0.5) * bin_width_,
                          front_end_.low, front_end_.high);
    }

    void measure(const float* frame, Eigen::Ref<Eigen::ArrayXd> bands) {
        samples_ = Eigen::Map<const Eigen::ArrayXf>(frame, window_.size()).cast<double>() * window_;
        fft_.fwd(spectrum_.data(), samples_.data(), samples_.size());
        power_ = spectrum_.abs2();
        for (Eigen::Index band = 0; const auto& [first, weights] : filters_)
            bands[band++] = (power_.segment(first, weights.size()) * weights).sum();
    }

private:
    /// Only the bins under a filter are held, which is under a hundredth of the whole matrix.
    struct Filter {
        Eigen::Index first;
        Eigen::ArrayXd weights;
    };

    [[nodiscard]] double hertz_of(Eigen::Index bin) const {
        return static_cast<double>(bin) * bin_width_;
    }
    [[nodiscard]] Eigen::Index bin_from(double hertz) const {
        return std::min(spectrum_.size(), static_cast<Eigen::Index>(std::ceil(hertz / bin_width_)));
    }

    void add_triangle(int band) {
        const auto edge = [&](int step) {
            return hertz_at((band + step) / (front_end_.mels + 1.0));
        };
        const double low = edge(0);
        const double peak = edge(1);
        const double high = edge(2);
        Filter filter{bin_from(low), Eigen::ArrayXd(bin_from(high) - bin_from(low))};
        for (Eigen::Index i = 0; i < filter.weights.size(); ++i) {
            const double hertz = hertz_of(filter.first + i);
            const double height =
                std::min((hertz - low) / (peak - low), (high - hertz) / (high - peak));
            filter.weights[i] = std::max(0.0, height) * 2 / (high - low);
        }
        filters_.push_back(std::move(filter));
    }

    FrontEnd front_end_;
    double bin_width_;
    Eigen::FFT<double> fft_;
    Eigen::ArrayXd window_;
    Eigen::ArrayXd samples_;
    Eigen::ArrayXcd spectrum_;
    Eigen::ArrayXd power_;
    std::vector<Filter> filters_;
};

}  // namespace detmetrics::runtime
