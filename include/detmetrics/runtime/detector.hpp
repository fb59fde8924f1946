// From pictures to detections: tile, preprocess, run the backend, decode, merge.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/coordinates.hpp"
#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/geometry/run_length.hpp"
#include "detmetrics/runtime/backend.hpp"
#include "detmetrics/runtime/model.hpp"
#include "detmetrics/runtime/picture.hpp"

namespace detmetrics::runtime {

/// The fields mirror the options of `detmetrics run`.
struct Settings {
    double min_score = 0.01;
    std::optional<double> nms_iou{};  ///< By default 0.5, for the families that need NMS.
    /// The side of a tile, or 0 for no tiles. By default, frames far larger than the model's input
    /// are cut into tiles of that input's size.
    std::optional<int> tile{};
    double overlap = 0.2;
    std::optional<int> batch{};  ///< By default 1 on a CPU and 8 on a GPU, if the model allows.
    std::vector<std::string> only{};  ///< The classes to keep, by name or number. By default all.
    ClassMap map{};                   ///< The names that scoring will give, which `only` may use.
    bool masks = false;               ///< Keep Mask R-CNN's masks.

    // The caller's decoders apply these. They are here to be recorded.
    std::optional<double> every{};  ///< The seconds between the frames of a video that are run.
    std::optional<std::array<double, 2>> pixel_range{};  ///< The values that are black and white.
};

/// Throws Error if a setting is out of range.
void check_settings(const Settings& settings);

/// In the pixels of the upright picture. From a probability map, the point is the box's centre.
struct Detection {
    Box box{};
    float score = 0;
    Index label = 0;
    std::vector<PixelRun> mask{};  ///< If masks are kept: the input to `Mask::from_runs`.
};

inline constexpr std::array<std::string_view, 4> stage_names{"decode", "preprocess", "inference",
                                                             "postprocess"};

/// Milliseconds spent on one picture. The pictures of a batch share its time evenly.
struct Timing {
    double decode = 0;
    double preprocess = 0;
    double inference = 0;
    double postprocess = 0;
};

/// What became of one picture.
struct Frame {
    Size size{};
    std::vector<Detection> detections{};  ///< By falling score.
    std::string failure{};                ///< Why there is no answer, or empty if there is one.
    std::size_t tiles = 0;
    bool capped = false;  ///< The model gave as many detections as it can, so some may be missing.
    Timing timing{};
};

class Detector {
public:
    /// Recognises the model and warms it up. Throws Error if it cannot, or if a setting is bad.
    explicit Detector(std::shared_ptr<Backend> backend, Settings settings = {},
                      const ModelConfig& config = {});

    [[nodiscard]] const Signature& signature() const { return backend_->signature(); }
    [[nodiscard]] const Model& model() const { return model_; }
    /// With the model's defaults filled in.
    [[nodiscard]] const Settings& settings() const { return settings_; }
    /// The numbers of the classes that are kept, or none if all are.
    [[nodiscard]] const std::vector<Index>& only() const { return only_; }
    /// What was assumed about the model, for the user to check.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    Frame detect(const Picture& picture);
    /// Several pictures can share a batch.
    std::vector<Frame> detect(std::span<const Picture> pictures);

private:
    struct Job;
    struct View;
    void choose_batch();
    [[nodiscard]] Size tile_for(Size frame) const;
    void look(std::span<Job> jobs);
    std::vector<Tensor> forward_pass(std::span<const View> views);

    std::shared_ptr<Backend> backend_;
    Settings settings_;
    Model model_;
    std::vector<Index> only_;
    std::vector<std::string> warnings_;
    std::shared_ptr<std::vector<float>> batch_;
    std::size_t proven_batch_ = 1;  ///< The model has answered for the last of so many pictures.
    std::vector<std::pair<Size, std::size_t>> warm_;  ///< The shapes that a GPU has had.
};

}  // namespace detmetrics::runtime
