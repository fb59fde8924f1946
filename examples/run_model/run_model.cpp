// Runs an ONNX model on a folder of pictures, and scores one of its classes.
#include <libexif/exif-data.h>
#include <stb_image.h>

#include <detmetrics/io/evaluate.hpp>
#include <detmetrics/report/report.hpp>
#include <detmetrics/runtime/onnx.hpp>
#include <detmetrics/runtime/run.hpp>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

namespace dm = detmetrics;
using dm::runtime::Picture;

namespace {

/// From 1, which is upright, to 8.
int exif_orientation(const std::filesystem::path& path) {
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new_from_file(path.c_str()),
                                                              exif_data_unref);
    if (!exif) return 1;
    const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry == nullptr || entry->size < 2) return 1;
    return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

/// Any decoder will do. OpenCV's imread, for one, also applies the orientation.
Picture read_picture(const std::filesystem::path& path) {
    Picture stored;
    stbi_uc* pixels = stbi_load(path.c_str(), &stored.width, &stored.height, nullptr, 3);
    if (pixels == nullptr) throw dm::Error(stbi_failure_reason());
    stored.pixels = pixels;
    stored.owner = {pixels, stbi_image_free};
    return dm::runtime::upright(stored, exif_orientation(path));
}

}  // namespace

int main(int count, char** words) {
    const std::vector<std::string> arguments(words + 1, words + count);
    if (arguments.size() < 5 || arguments.size() > 6) {
        std::cerr << "usage: run_model MODEL PICTURES TRUTH CLASS OUTPUT [cpu|cuda|tensorrt]\n";
        return 2;
    }
    const std::string& truth = arguments[2];
    const std::string& output = arguments[4];
    const std::string device = arguments.size() == 6 ? arguments[5] : "cpu";
    try {
        dm::runtime::Detector detector(dm::runtime::open_onnx(arguments[0], device),
                                       {.only = {arguments[3]}});
        const auto files = dm::runtime::find_pictures({arguments[1]});
        const auto summary = dm::runtime::run(detector, files, read_picture, output);
        for (const auto& warnings : {detector.warnings(), summary.warnings}) {
            for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
        }
        std::cout << to_text(summary) << '\n'
                  << dm::report::to_text(dm::io::evaluate(truth, output));
    } catch (const dm::Error& error) {
        std::cerr << "error: " << error.what() << '\n';
        return 2;
    }
}
