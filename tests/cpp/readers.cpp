#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <locale>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/diagnose.hpp"
#include "detmetrics/io/evaluate.hpp"
#include "detmetrics/report/diagnosis.hpp"
#include "detmetrics/report/report.hpp"
#include "detmetrics/report/write.hpp"
#include "internal.hpp"
#include "shape_laws.hpp"

namespace detmetrics::testing {
namespace {

struct DecimalComma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
};

}  // namespace

TEST_CASE("threads and a decimal-comma locale change nothing that is read or written") {
    const auto folder =
        std::filesystem::temp_directory_path() / concat("detmetrics-readers-", getpid());
    constexpr int images = 300;
    std::mt19937 random(7);
    std::vector<std::pair<std::string, std::string>> files{{"found.json", "["}};
    for (int image = 0; image < images; ++image) {
        std::string labels;
        for (int i = 0; i < 30; ++i) {
            const Box box = random_box(random, 500, 40);
            labels += concat("gull ", box.x, ' ', box.y, ' ', box.width, ' ', box.height, '\n');
            files[0].second += concat(
                R"({"image_id":"f)", image, R"(","category_id":"gull","bbox":[)", box.x + 2, ',',
                box.y, ',', box.width, ',', box.height, R"(],"score":)", box.y / 500, "},");
        }
        files.emplace_back(concat("labels/f", image, ".txt"), labels);
    }
    files[0].second.back() = ']';
    report::write_folder(folder, files);
    const auto reports = [&](unsigned threads) {
        const Result result = io::evaluate(folder / "labels", folder / "found.json",
                                           {.by = {"size", "crowding"}, .threads = threads},
                                           {.truth_format = "text-xywh"});
        CHECK(result.overall.truths == 30 * images);
        CHECK(result.overall.tp > 20 * images);
        return report::to_json(result) + report::to_text(result) + report::to_csv(result) +
               report::diagnosis_json(diagnose(result));
    };
    const std::string alone = reports(1);
    const std::locale usual = std::locale::global(std::locale(std::locale(), new DecimalComma));
    CHECK((reports(4) == alone));
    std::locale::global(usual);
    std::filesystem::remove_all(folder);
}

}  // namespace detmetrics::testing
