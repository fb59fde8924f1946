#include "runtime/model/device.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>

namespace detmetrics::runtime {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): a model is opened before the run starts its threads.
std::filesystem::path engine_folder(std::string_view sha256, bool tf32) {
    const char* const cache = std::getenv("XDG_CACHE_HOME");
    const char* const home = std::getenv("HOME");
    const std::filesystem::path base = cache != nullptr && *cache != '\0'
                                           ? cache
                                           : concat(home == nullptr ? "." : home, "/.cache");
    // ONNX Runtime does not notice that an engine was built for other weights or options.
    return base / "detmetrics/tensorrt" / concat(sha256, tf32 ? "-tf32" : "");
}

void forbid_tf32(bool forbid) {
    if (forbid) ::setenv("NVIDIA_TF32_OVERRIDE", "0", 1);
    if (!forbid) ::unsetenv("NVIDIA_TF32_OVERRIDE");
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace

Device::Device(std::string_view text, bool allow_tf32)
    : kind(text.substr(0, text.find(':'))), tf32(allow_tf32) {
    parse_enum<int>("device", kind, std::array<std::string_view, 3>{"cpu", "cuda", "tensorrt"});
    if (kind != text) number = to_number<int>(text.substr(kind.size() + 1)).value_or(-1);
    if (number < 0 || (kind == "cpu" && kind != text))
        throw Error("cannot read the device ", text, ". GPUs are numbered from 0, as in cuda:1");
}

Providers Device::providers(std::string_view sha256) const {
    Providers all;
    if (kind == "tensorrt") {
        all.push_back({"TensorrtExecutionProvider",
                       {{"device_id", concat(number)},
                        {"trt_engine_cache_enable", "True"},
                        {"trt_engine_cache_path", engine_folder(sha256, tf32).string()}}});
    }
    if (kind != "cpu")
        all.push_back({"CUDAExecutionProvider",
                       {{"device_id", concat(number)}, {"use_tf32", tf32 ? "1" : "0"}}});
    return all;
}

void Device::prepare(std::string_view sha256) const {
    if (kind != "tensorrt") return;
    const std::filesystem::path folder = engine_folder(sha256, tf32);
    std::error_code failure;
    std::filesystem::create_directories(folder, failure);
    if (failure)
        throw Error("cannot keep TensorRT's engines in ", folder.string(), ": ", failure.message(),
                    ". Set XDG_CACHE_HOME");
    forbid_tf32(!tf32);
}

}  // namespace detmetrics::runtime
