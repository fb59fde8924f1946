// The field numbers are those of onnx.proto. ONNX Runtime has no call for these facts, and a C++
// build has no protobuf, so the few fields are taken from the wire format.
#include "runtime/model/onnx_graph.hpp"

#include <Eigen/Core>
#include <cstring>
#include <map>
#include <set>

#include "io/parse/files.hpp"

namespace detmetrics::runtime {
namespace {

std::uint64_t take_varint(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; !bytes.empty() && shift < 64; shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        value |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80U) break;
    }
    return value;
}

/// The bytes of each occurrence of a field of `message`.
std::vector<std::string_view> proto_fields(std::string_view message, std::uint64_t number) {
    std::vector<std::string_view> found;
    while (!message.empty()) {
        const std::uint64_t key = take_varint(message);
        std::string_view rest = message;
        const std::uint64_t first = take_varint(rest);
        const std::uint64_t wire = key % 8;
        const std::uint64_t length = wire == 0   ? message.size() - rest.size()
                                     : wire == 1 ? 8
                                     : wire == 2 ? first
                                                 : 4;
        if (wire == 2) message = rest;
        if (length > message.size()) break;
        if (key / 8 == number) found.push_back(message.substr(0, length));
        message.remove_prefix(length);
    }
    return found;
}

std::string_view proto_field(std::string_view message, std::uint64_t number) {
    const std::vector<std::string_view> all = proto_fields(message, number);
    return all.empty() ? std::string_view() : all.front();
}

struct GraphFacts {
    std::set<std::string> files;
    std::set<std::string_view> operators;
    std::map<std::string_view, float> scalars;
    std::vector<std::string_view> bounds;  ///< The second inputs of Greater.

    void read_tensor(std::string_view tensor, std::string_view name) {
        for (const std::string_view entry : proto_fields(tensor, 13)) {
            if (proto_field(entry, 1) == "location") files.emplace(proto_field(entry, 2));
        }
        std::string_view data = proto_field(tensor, 9);
        if (data.empty()) data = proto_field(tensor, 4);
        const std::string_view type = proto_field(tensor, 2);
        if (type == "\x01" && data.size() == sizeof(float))
            std::memcpy(&scalars[name], data.data(), sizeof(float));
        if (type == "\x0A" && data.size() == sizeof(Eigen::half)) {
            std::uint16_t bits = 0;
            std::memcpy(&bits, data.data(), sizeof bits);
            scalars[name] = static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits));
        }
    }

    void read_graph(std::string_view graph, int depth) {
        if (graph.empty() || depth > 16) return;
        for (const std::string_view tensor : proto_fields(graph, 5))
            read_tensor(tensor, proto_field(tensor, 8));
        for (const std::string_view node : proto_fields(graph, 1)) {
            const std::string_view kind = proto_field(node, 4);
            operators.insert(kind);
            if (const auto inputs = proto_fields(node, 1); kind == "Greater" && inputs.size() == 2)
                bounds.push_back(inputs[1]);
            for (const std::string_view attribute : proto_fields(node, 5)) {
                read_tensor(proto_field(attribute, 5), proto_field(node, 2));
                read_graph(proto_field(attribute, 6), depth + 1);
            }
        }
    }
};

}  // namespace

OnnxGraph::OnnxGraph(const std::filesystem::path& path) {
    const io::File file(path);
    const std::string bytes = file.read(0, file.size());
    GraphFacts facts;
    facts.read_graph(proto_field(bytes, 7), 0);
    weight_files.assign(facts.files.begin(), facts.files.end());
    for (const std::string_view bound : facts.bounds) {
        const auto scalar = facts.scalars.find(bound);
        if (scalar != facts.scalars.end() && scalar->second > 0 && scalar->second < 1)
            metadata["score_floor"] = concat(scalar->second);
    }
    if (facts.operators.contains("Softmax") && !facts.operators.contains("Sigmoid"))
        metadata["scoring"] = "softmax";
}

}  // namespace detmetrics::runtime
