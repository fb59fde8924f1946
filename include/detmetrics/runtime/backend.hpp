// The forward pass: tensors in, tensors out. Everything around it is the same for every backend.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace detmetrics::runtime {

using Dimensions = std::vector<std::int64_t>;

/// Row-major values. They travel as floats, and a backend converts to and from the model's types.
struct Tensor {
    std::string name{};
    Dimensions shape{};
    std::span<const float> values{};
    std::shared_ptr<const void> owner{};  ///< Keeps `values` alive.
    bool integer = false;                 ///< The model gave whole numbers, as it does for labels.

    static Tensor holding(std::string name, Dimensions shape, std::vector<float> values) {
        const auto held = std::make_shared<const std::vector<float>>(std::move(values));
        return {std::move(name), std::move(shape), *held, held};
    }
};

struct Input {
    std::string name{};
    Dimensions shape{};  ///< -1 where any length is allowed.
    bool integer = false;
};

/// ONNX Runtime's execution providers by name, in the order that they are tried, with their
/// options.
using Providers = std::vector<std::pair<std::string, std::map<std::string, std::string>>>;

/// What is known of a model before it has run.
struct Signature {
    std::string name{};    ///< For messages and for the record.
    std::string sha256{};  ///< Of its weights. Without it, an interrupted run cannot resume.
    std::string device = "cpu";
    std::vector<Input> inputs{};
    std::map<std::string, std::string, std::less<>> metadata{};
    bool tf32 = false;  ///< The GPU may multiply with 10 bits of mantissa.
    Providers providers{};
};

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    [[nodiscard]] virtual const Signature& signature() const = 0;

    /// Takes a tensor for each input of the signature, in that order, and returns every output.
    virtual std::vector<Tensor> forward(std::span<const Tensor> inputs) = 0;
};

}  // namespace detmetrics::runtime
