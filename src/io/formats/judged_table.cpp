#include <algorithm>

#include "io/formats/judged.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {

bool is_unanswered(std::string_view cell) {
    return is_among(lowercase(cell), {"", "na", "n/a", "nan", "null", "none", "-"});
}

CheckedTable::CheckedTable(const Source& source, const ColumnNames& named,
                           const std::vector<std::string>& telling)
    : Table(source.text(), source.csv.empty() ? read_text(source.path) : source.csv,
            [&](const Row& cells) {
                return cells.size() > 1 && std::ranges::any_of(cells, [&](std::string_view one) {
                           return std::ranges::count(telling, header_key(one)) > 0;
                       });
            }),
      names(named),
      columns({header().begin(), header().end()}, {.columns = named}, sample()) {}

std::size_t CheckedTable::find(std::string_view kind) const {
    const auto named = names.find(kind);
    const std::string_view name = named == names.end() ? kind : named->second;
    const auto found = std::ranges::find(header(), header_key(name), header_key);
    if (found != header().end()) return static_cast<std::size_t>(found - header().begin());
    if (named == names.end() || name == no_column) return not_found;
    throw Error(source(), ": ", unknown("column", name, header()).what());
}

bool CheckedTable::is_checklist() const {
    const std::size_t column = find("format");
    if (column == not_found || sample().empty()) return false;
    const std::string& format = sample()[0][column];
    if (format != checklist_format && format.starts_with("detmetrics.sample/"))
        throw Error(source(), ": a later release wrote it, as ", format, ". Upgrade detmetrics");
    return format == checklist_format;
}

}  // namespace detmetrics::io
