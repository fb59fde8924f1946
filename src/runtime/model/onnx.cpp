#include "detmetrics/runtime/onnx.hpp"

#include <fmt/format.h>
#include <onnxruntime_cxx_api.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "detmetrics/core/error.hpp"
#include "io/parse/files.hpp"
#include "runtime/model/device.hpp"
#include "runtime/model/onnx_graph.hpp"

namespace detmetrics::runtime {
namespace {

/// Of the graph, followed by the files of weights that it names.
std::string model_hash(const std::filesystem::path& path, std::vector<std::string> files) {
    files.insert(files.begin(), path.filename().string());
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
    EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr);
    std::vector<char> buffer(std::size_t{1} << 20);
    for (const std::string& name : files) {
        const io::File file(path.parent_path() / name);
        for (std::size_t offset = 0; offset < file.size(); offset += buffer.size()) {
            const std::string_view bytes = file.read(offset, buffer);
            EVP_DigestUpdate(context.get(), bytes.data(), bytes.size());
        }
    }
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal_ex(context.get(), digest.data(), nullptr);
    std::string text;
    for (const unsigned char byte : digest) text += fmt::format("{:02x}", byte);
    return text;
}

/// A provider that cannot start throws, so nothing falls back to the CPU unasked.
Ort::SessionOptions session_options(const Signature& signature, unsigned threads) {
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(static_cast<int>(threads));
    try {
        for (const auto& [name, values] : signature.providers) {
            const auto configured = [&values = values](auto provider) {
                provider.Update({values.begin(), values.end()});
                return provider;
            };
            if (name == "CUDAExecutionProvider") {
                options.AppendExecutionProvider_CUDA_V2(*configured(Ort::CUDAProviderOptions()));
            } else {
                options.AppendExecutionProvider_TensorRT_V2(
                    *configured(Ort::TensorRTProviderOptions()));
            }
        }
    } catch (const Ort::Exception& error) {
        throw Error("the device ", signature.device, " cannot be used: ", error.what(),
                    "\nIt needs a GPU build of ONNX Runtime, with NVIDIA's driver, CUDA and cuDNN",
                    signature.device == "tensorrt" ? ", and TensorRT" : "");
    }
    return options;
}

/// Calls `visit` with a value of the C++ type that stands for `type`.
template <class Visit>
auto with_element(ONNXTensorElementDataType type, const Visit& visit) {
    switch (type) {
        case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT: return visit(float{});
        case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16: return visit(Ort::Float16_t{});
        case ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE: return visit(double{});
        case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64: return visit(std::int64_t{});
        case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32: return visit(std::int32_t{});
        case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8: return visit(std::uint8_t{});
        case ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL: return visit(bool{});
        default:
            throw Error("a tensor has ONNX's element type ", static_cast<int>(type),
                        ", which is not supported");
    }
}

bool is_integer(ONNXTensorElementDataType type) {
    return with_element(type, []<class Element>(Element) { return std::is_integral_v<Element>; });
}

Ort::Value to_onnx(const Tensor& tensor, ONNXTensorElementDataType type) {
    const Dimensions& shape = tensor.shape;
    return with_element(type, [&]<class Element>(Element) {
        if constexpr (std::is_same_v<Element, float>) {
            // ONNX Runtime only reads its inputs.
            return Ort::Value::CreateTensor(
                Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault),
                const_cast<float*>(tensor.values.data()), tensor.values.size(), shape.data(),
                shape.size());
        } else {
            Ort::Value value = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(),
                                                        shape.data(), shape.size(), type);
            std::ranges::transform(tensor.values, value.GetTensorMutableData<Element>(),
                                   [](float number) { return static_cast<Element>(number); });
            return value;
        }
    });
}

Tensor from_onnx(const std::string& name, Ort::Value value) {
    const auto info = value.GetTensorTypeAndShapeInfo();
    const auto owner = std::make_shared<Ort::Value>(std::move(value));
    return with_element(info.GetElementType(), [&]<class Element>(Element) {
        const std::span values(owner->GetTensorData<Element>(), info.GetElementCount());
        if constexpr (std::is_same_v<Element, float>) {
            return Tensor{name, info.GetShape(), values, owner};
        } else {
            std::vector<float> floats(values.size());
            std::ranges::transform(values, floats.begin(),
                                   [](Element number) { return static_cast<float>(number); });
            Tensor tensor = Tensor::holding(name, info.GetShape(), std::move(floats));
            tensor.integer = std::is_integral_v<Element>;
            return tensor;
        }
    });
}

/// Turns ONNX Runtime's exception into ours.
template <class Body>
auto with_errors(const Body& body) {
    try {
        return body();
    } catch (const Ort::Exception& error) {
        throw Error("ONNX Runtime: ", error.what());
    }
}

class OnnxBackend final : public Backend {
public:
    OnnxBackend(const std::filesystem::path& path, Signature known, unsigned threads)
        : signature_(std::move(known)),
          session_(environment_, path.c_str(), session_options(signature_, threads)),
          output_names_(session_.GetOutputNames()) {
        for (const std::string& name : session_.GetInputNames()) {
            const Ort::TypeInfo type = session_.GetInputTypeInfo(input_types_.size());
            const auto tensor = type.GetTensorTypeAndShapeInfo();
            input_types_.push_back(tensor.GetElementType());
            signature_.inputs.push_back({name, tensor.GetShape(), is_integer(input_types_.back())});
        }
        const Ort::AllocatorWithDefaultOptions allocator;
        const Ort::ModelMetadata metadata = session_.GetModelMetadata();
        for (const auto& key : metadata.GetCustomMetadataMapKeysAllocated(allocator))
            signature_.metadata[key.get()] =
                metadata.LookupCustomMetadataMapAllocated(key.get(), allocator).get();
    }

    [[nodiscard]] const Signature& signature() const override { return signature_; }

    std::vector<Tensor> forward(std::span<const Tensor> inputs) override {
        return with_errors([&] {
            std::vector<const char*> names;
            std::vector<Ort::Value> values;
            for (const Tensor& input : inputs) {
                names.push_back(input.name.c_str());
                values.push_back(to_onnx(input, input_types_.at(values.size())));
            }
            std::vector<const char*> wanted(output_names_.size());
            std::ranges::transform(output_names_, wanted.begin(), &std::string::c_str);
            std::vector<Tensor> outputs;
            for (Ort::Value& value : session_.Run(Ort::RunOptions(), names.data(), values.data(),
                                                  values.size(), wanted.data(), wanted.size())) {
                outputs.push_back(from_onnx(output_names_[outputs.size()], std::move(value)));
            }
            return outputs;
        });
    }

private:
    Signature signature_;
    Ort::Env environment_{ORT_LOGGING_LEVEL_ERROR, "detmetrics"};
    Ort::Session session_;
    std::vector<std::string> output_names_;
    std::vector<ONNXTensorElementDataType> input_types_;
};

}  // namespace

std::shared_ptr<Backend> open_onnx(const std::filesystem::path& path, std::string_view device,
                                   unsigned threads, bool tf32) {
    const Device chosen(device, tf32);
    const OnnxGraph graph(path);
    const std::string hash = model_hash(path, graph.weight_files);
    chosen.prepare(hash);
    const Signature known{path.filename().string(), hash, chosen.kind,           {},
                          graph.metadata,           tf32, chosen.providers(hash)};
    return located(
        [&] { return path.string(); },
        [&] {
            return with_errors([&] { return std::make_shared<OnnxBackend>(path, known, threads); });
        });
}

}  // namespace detmetrics::runtime
