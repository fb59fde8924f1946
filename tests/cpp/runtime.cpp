#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <random>

#include "detmetrics/geometry/box.hpp"
#include "detmetrics/io/annotations.hpp"
#include "detmetrics/runtime/run.hpp"
#include "runtime/pictures/merge.hpp"
#include "runtime/run/latency.hpp"

namespace detmetrics::runtime {
namespace {

Picture plain_picture(int width, int height) {
    const auto pixels =
        std::make_shared<std::vector<std::uint8_t>>(3 * pixel_count({width, height}), 90);
    return {width, height, pixels->data(), pixels};
}

/// An end-to-end model of 64x64 that always sees one bird in the middle.
class OneBirdBackend final : public Backend {
public:
    [[nodiscard]] const Signature& signature() const override { return signature_; }
    std::vector<Tensor> forward(std::span<const Tensor> /*inputs*/) override {
        return {Tensor::holding("found", {1, 1, 6}, {24, 28, 40, 36, 0.75F, 0})};
    }

private:
    Signature signature_{.name = "one bird",
                         .inputs = {{"images", {1, 3, 64, 64}}},
                         .metadata = {{"names", "{0: 'bird'}"}}};
};

TEST_CASE("a run writes what the readers read, and marks a picture that cannot be decoded") {
    Detector detector(std::make_shared<OneBirdBackend>());
    const auto read = [](const std::filesystem::path& path) {
        if (path.filename() == "b.jpg") throw Error("cut short");
        return plain_picture(128, 64);
    };
    const auto output =
        std::filesystem::temp_directory_path() / concat("run-", std::random_device{}(), ".json");
    const Summary summary = run(detector, {"photos", {"a.jpg", "b.jpg"}}, read, output);
    const io::Annotations saved = io::read(output, {.side = io::Side::detections});
    std::filesystem::remove(output);

    CHECK(summary.failed == 1);
    REQUIRE(saved.objects.size() == 1);
    CHECK(saved.objects.box[0] == Box{48, 24, 32, 16});
    CHECK(saved.classes.name_of(saved.objects.label[0]) == "bird");
    CHECK(saved.images.state[1] == ImageState::failed);
    CHECK(saved.latency_ms.size() == 15);
}

TEST_CASE("suppression keeps the boxes that a comparison of all pairs keeps") {
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
    std::uniform_real_distribution<double> position(0, 200);
    std::uniform_real_distribution<double> side(5, 60);
    std::vector<Detection> boxes;
    std::vector<Detection> kept;
    for (Index i = 0; i < 800; ++i) {
        const Detection one{{position(random), position(random), side(random), side(random)},
                            1 - static_cast<float>(i) / 800,
                            i % 3};
        boxes.push_back(one);
        const auto beats = [&](const Detection& better) {
            return better.label == one.label && similarity(better.box, one.box) > 0.4;
        };
        if (std::ranges::none_of(kept, beats)) kept.push_back(one);
    }
    std::ranges::shuffle(boxes, random);
    suppress(boxes, 0.4);
    CHECK(kept.size() < 700);
    CHECK(std::ranges::equal(boxes, kept, {}, &Detection::box, &Detection::box));
}

TEST_CASE("a percentile is the time that so many pictures did not exceed") {
    std::vector<std::array<float, 4>> times;
    for (int ms = 200; ms > 0; --ms)
        times.push_back({static_cast<float>(ms), 1, static_cast<float>(200 - ms), 0});
    const Named<double> latency = latency_of(times);
    CHECK(latency.at("decode_p50") == 100);
    CHECK(latency.at("decode_p95") == 190);
    CHECK(latency.at("decode_p99") == 198);
    CHECK(latency.at("total_p99") == 201);
}

}  // namespace
}  // namespace detmetrics::runtime
