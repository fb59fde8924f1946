// An XML file, whose errors name the line.
#pragma once

#include <algorithm>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {

class XmlFile {
public:
    XmlFile(const File& file, std::string_view root_name) : text_(read_text(file)) {
        const pugi::xml_parse_result parsed = document_.load_buffer_inplace(
            text_.data(), text_.size(), pugi::parse_default | pugi::parse_embed_pcdata,
            pugi::encoding_utf8);
        if (!parsed) {
            const std::string before = file.read(0, static_cast<std::size_t>(parsed.offset));
            throw Error(file.name(), ", line ", std::ranges::count(before, '\n') + 1,
                        ": this is not valid XML: ", parsed.description());
        }
        if (root().name() != root_name) {
            throw Error(file.name(), ": expected <", root_name, "> at the top, but there is <",
                        root().name(), ">");
        }
        if (root().next_sibling(root().name()) != nullptr)
            throw Error(file.name(), ": there is a second <", root_name,
                        ">. Were two files joined?");
    }

    [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }

private:
    std::string text_;
    pugi::xml_document document_;
};

inline std::string_view text_in(pugi::xml_node node) { return trimmed(node.text().get()); }

inline double number_in(pugi::xml_node parent, const char* name) {
    return parse_number(text_in(parent.child(name)), name);
}

}  // namespace detmetrics::io
