// The C interface, which a wheel does not hold.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <array>
#include <memory>
#include <string_view>

#include "detmetrics/detmetrics.h"

TEST_CASE("the C interface gives figures, and errors as messages") {
    const auto said = [](std::string_view part) {
        return std::string_view(dm_last_error()).find(part) != std::string_view::npos;
    };
    CHECK(dm_evaluator_create(2, nullptr, std::array<const char*, 3>{"iuo", "0.5"}.data()) ==
          nullptr);
    CHECK(said("Did you mean 'iou'"));
    const std::array<const char*, 7> options{"map", "0=crow", "map", "1=gull", "by", "light"};
    const std::unique_ptr<dm_evaluator, void (*)(dm_evaluator*)> evaluator(
        dm_evaluator_create(2, nullptr, options.data()), dm_evaluator_free);
    const std::array<float, 6> numbers{0, 0, 10, 10, 0.5F, 1};
    dm_rows rows{numbers.data(), 1, DM_XYWH, 6, 0, 4, 5};
    CHECK(dm_add(evaluator.get(), "a", &rows, &rows,
                 std::array<const char*, 3>{"light", "dusk"}.data()) == 0);
    rows.label = 3;
    CHECK(dm_add(evaluator.get(), "b", &rows, nullptr, nullptr) == -1);
    CHECK(said("the label 10 is not a class"));
    CHECK(dm_compute(nullptr) == nullptr);

    const std::unique_ptr<dm_result, void (*)(dm_result*)> result(dm_compute(evaluator.get()),
                                                                  dm_result_free);
    double value = 0;
    CHECK(dm_figure(result.get(), "light/dusk/class/gull/f1", &value) == 0);
    CHECK(value == 1);
    CHECK(dm_figure(result.get(), "class/crow/recall", &value) == 1);
    CHECK(dm_figure(result.get(), "class/owl/recall", &value) == -1);
    CHECK(std::string_view(dm_result_write(result.get(), "json")).starts_with("{"));
    CHECK(dm_result_write(result.get(), "pdf") == nullptr);
    dm_comparison* const comparison =
        dm_compare(result.get(), result.get(), std::array<const char*, 3>{"seed", "3"}.data());
    CHECK(dm_comparison_verdict(comparison) != DM_FAIL);
    dm_comparison_free(comparison);
}
