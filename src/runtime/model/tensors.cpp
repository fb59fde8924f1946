#include "runtime/model/tensors.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

#include "detmetrics/core/error.hpp"
#include "runtime/pictures/preprocess.hpp"

namespace detmetrics::runtime {
namespace {

/// DETR asks which pixels are not padding, and RT-DETR what size its boxes should be scaled to.
constexpr std::string_view mask_input = "pixel_mask";
constexpr std::string_view size_input = "orig_target_sizes";

std::size_t element_count(const Dimensions& shape) {
    return static_cast<std::size_t>(
        std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{}));
}

/// Some exports take the mask at a size of their own.
Tensor pixel_mask(const Input& input, const Batch& batch) {
    Dimensions shape{std::ssize(batch.unpadded), batch.size.height, batch.size.width};
    for (std::size_t axis = 1; axis < shape.size() && axis < input.shape.size(); ++axis) {
        if (input.shape[axis] > 0) shape[axis] = input.shape[axis];
    }
    std::vector<float> mask(element_count(shape));
    auto row = mask.begin();
    for (const auto [width, height] : batch.unpadded) {
        const std::int64_t columns = (width * shape[2] + batch.size.width - 1) / batch.size.width;
        for (std::int64_t y = 0; y < shape[1]; ++y, row += shape[2]) {
            if (y * batch.size.height < height * shape[1]) std::fill_n(row, columns, 1.0F);
        }
    }
    return Tensor::holding(input.name, shape, std::move(mask));
}

Tensor input_sizes(const Input& input, std::int64_t count, Size size) {
    std::vector<float> sizes;
    for (std::int64_t i = 0; i < count; ++i)
        sizes.insert(sizes.end(),
                     {static_cast<float>(size.width), static_cast<float>(size.height)});
    return Tensor::holding(input.name, {count, 2}, sizes);
}

}  // namespace

std::string shape_text(const Dimensions& shape) {
    std::string text;
    for (const std::int64_t length : shape)
        text += concat(text.empty() ? "" : ", ", length < 0 ? "?" : concat(length));
    return concat('[', text, ']');
}

std::string shapes_text(std::span<const Tensor> tensors) {
    std::vector<std::string> parts;
    for (const Tensor& tensor : tensors)
        parts.push_back(concat(tensor.name, ' ', shape_text(tensor.shape)));
    return examples(parts, 6);
}

const Input& picture_input(const Signature& signature) {
    const Input* picture = nullptr;
    for (const Input& input : signature.inputs) {
        if (input.name == mask_input || input.name == size_input) continue;
        if (picture != nullptr) {
            throw Error("it takes both '", picture->name, "' and '", input.name,
                        "'. Export it with the picture as its only input");
        }
        picture = &input;
    }
    if (picture == nullptr) throw Error("it has no input for a picture");
    const Dimensions& shape = picture->shape;
    const bool planar = (shape.size() == 3 || shape.size() == 4) &&
                        (shape[shape.size() - 3] == 3 || shape[shape.size() - 3] < 0) &&
                        shape.back() != 3;
    if (!planar || picture->integer) {
        throw Error("its input '", picture->name, "' takes ",
                    picture->integer ? "integers " : "floats ", shape_text(shape),
                    ". Export it to take floats [batch, 3, height, width]");
    }
    return *picture;
}

Batch trial_pictures(Size size, std::span<const unsigned> seeds) {
    Batch batch{std::make_shared<std::vector<float>>(), size, {seeds.size(), size}};
    for (const unsigned seed : seeds) {
        std::minstd_rand random(seed);
        const auto width = static_cast<std::size_t>(size.width);
        for (std::size_t i = 0; i < 3 * pixel_count(size); ++i)
            batch.planes->push_back(
                i % width * seed < width ? static_cast<float>(random() % 256) / 255 : 0);
    }
    return batch;
}

std::vector<Tensor> forward(Backend& backend, const Batch& batch,
                            std::span<const std::string> wanted) {
    const auto& [planes, size, unpadded] = batch;
    const std::int64_t pictures = std::ssize(unpadded);
    std::vector<Tensor> inputs;
    for (const Input& input : backend.signature().inputs) {
        if (input.name == mask_input) {
            inputs.push_back(pixel_mask(input, batch));
        } else if (input.name == size_input) {
            inputs.push_back(input_sizes(input, pictures, size));
        } else {
            Dimensions shape{3, size.height, size.width};
            if (input.shape.size() == 4) shape.insert(shape.begin(), pictures);
            const auto values = std::span(*planes).first(unpadded.size() * 3 * pixel_count(size));
            inputs.push_back({input.name, shape, values, planes});
        }
    }
    return forward(backend, inputs, wanted);
}

std::vector<Tensor> forward(Backend& backend, std::span<const Tensor> inputs,
                            std::span<const std::string> wanted) {
    std::vector<Tensor> outputs = backend.forward(inputs);
    for (const Tensor& output : outputs) {
        if (element_count(output.shape) != output.values.size()) {
            throw Error("the output '", output.name, "' has the shape ", shape_text(output.shape),
                        " but ", counted(output.values.size(), "value"));
        }
    }
    std::vector<Tensor> chosen;
    for (const std::string& name : wanted) {
        const auto output = std::ranges::find(outputs, name, &Tensor::name);
        if (output == outputs.end())
            throw Error("it has no output '", name, "', only ", shapes_text(outputs));
        chosen.push_back(*output);
    }
    return wanted.empty() ? outputs : chosen;
}

}  // namespace detmetrics::runtime
