#include "io/parse/csv_columns.hpp"

#include <algorithm>
#include <span>

#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

template <std::size_t Count>
using Words = std::array<std::string_view, Count>;
using HeaderPair = std::pair<std::string_view, std::string_view>;

constexpr auto column_kinds = std::to_array<std::string_view>(
    {"image", "label", "score", "xmin", "ymin", "xmax", "ymax", "x", "y", "cx", "cy", "width",
     "height", "image_width", "image_height"});

// All as header_key() spells them, the surest first.
constexpr auto image_headers = std::to_array<std::string_view>(
    {"imagepath", "filepath", "relativepath", "image", "imagename", "imagefile", "filename", "file",
     "images", "img", "imgpath", "imgname", "path", "imageid", "imgid", "picture", "photo"});
constexpr auto label_headers = std::to_array<std::string_view>(
    {"label", "labelname", "class", "classname", "category", "categoryname", "labels", "species",
     "classid", "categoryid", "name"});
constexpr auto score_headers = std::to_array<std::string_view>(
    {"score", "confidence", "conf", "scores", "probability", "prob"});
constexpr auto near_corners = std::to_array<HeaderPair>({{"xmin", "ymin"},
                                                         {"minx", "miny"},
                                                         {"x0", "y0"},
                                                         {"x1", "y1"},
                                                         {"left", "top"},
                                                         {"xtl", "ytl"},
                                                         {"bboxx1", "bboxy1"},
                                                         {"bboxx", "bboxy"},
                                                         {"x", "y"}});
constexpr auto far_corners = std::to_array<HeaderPair>({{"xmax", "ymax"},
                                                        {"maxx", "maxy"},
                                                        {"x2", "y2"},
                                                        {"x1", "y1"},
                                                        {"right", "bottom"},
                                                        {"xbr", "ybr"},
                                                        {"bboxx2", "bboxy2"}});
constexpr auto centres = std::to_array<HeaderPair>({{"cx", "cy"},
                                                    {"xc", "yc"},
                                                    {"xcenter", "ycenter"},
                                                    {"xcentre", "ycentre"},
                                                    {"centerx", "centery"},
                                                    {"centrex", "centrey"}});
constexpr auto box_sizes = std::to_array<HeaderPair>({{"bboxwidth", "bboxheight"},
                                                      {"boxwidth", "boxheight"},
                                                      {"bboxw", "bboxh"},
                                                      {"w", "h"},
                                                      {"width", "height"}});
constexpr auto point_headers = std::to_array<HeaderPair>({{"x", "y"}, {"pointx", "pointy"}});
constexpr auto image_sizes = std::to_array<HeaderPair>(
    {{"imagewidth", "imageheight"}, {"imgwidth", "imgheight"}, {"width", "height"}});

/// Hands out each column at most once.
class FreeColumns {
public:
    FreeColumns(const Table::Row& header, const ColumnNames& names) {
        for (const std::string_view name : header) keys_.push_back(header_key(name));
        // The names serve both sides, so one that this table lacks is no fault.
        const std::vector<std::string> own = keys_;
        for (const auto& [kind, name] : names) {
            const auto named = std::ranges::find(own, header_key(name));
            if (named == own.end()) continue;
            const auto column = static_cast<std::size_t>(named - own.begin());
            std::ranges::replace(keys_, header_key(kind), std::string("other"));
            keys_[column] = header_key(kind);
            chosen_.push_back(column);
        }
    }

    [[nodiscard]] std::size_t find(std::string_view key) const {
        const auto found = std::ranges::find(keys_, key);
        return found == keys_.end() ? not_found : static_cast<std::size_t>(found - keys_.begin());
    }

    /// Of the columns with these keys: one that the user named, else the first that is `preferred`.
    template <class Preferred>
    std::size_t take(std::span<const std::string_view> keys, const Preferred& preferred) {
        std::vector<std::size_t> found;
        for (const std::string_view key : keys) {
            if (find(key) != not_found) found.push_back(find(key));
        }
        if (found.empty()) return not_found;
        const std::size_t column = std::ranges::max(
            found, {}, [&](std::size_t one) { return std::pair(is_chosen(one), preferred(one)); });
        keys_[column].clear();
        return column;
    }

    /// Appends the first pair of columns that are both there.
    bool take(std::span<const HeaderPair> pairs, std::vector<std::size_t>& columns) {
        for (const bool only_chosen : {true, false}) {
            for (const auto& [first, second] : pairs) {
                const std::array both{find(first), find(second)};
                if (std::ranges::max(both) == not_found || (only_chosen && !is_chosen(both[0])))
                    continue;
                for (const std::size_t column : both) keys_[columns.emplace_back(column)].clear();
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool is_chosen(std::size_t column) const {
        return std::ranges::find(chosen_, column) != chosen_.end();
    }

    [[nodiscard]] std::vector<std::size_t> rest() const {
        std::vector<std::size_t> columns;
        for (std::size_t column = 0; column < keys_.size(); ++column) {
            if (!keys_[column].empty()) columns.push_back(column);
        }
        return columns;
    }

private:
    std::vector<std::string> keys_;
    std::vector<std::size_t> chosen_;
};

void take_geometry(FreeColumns& free, CsvColumns& columns) {
    using enum CsvColumns::Geometry;
    struct Layout {
        CsvColumns::Geometry geometry;
        std::span<const HeaderPair> first;
        std::span<const HeaderPair> second;
    };
    const FreeColumns untouched = free;
    std::ptrdiff_t most_chosen = -1;
    for (const Layout& layout :
         {Layout{corners, near_corners, far_corners}, Layout{centre_and_size, centres, box_sizes},
          Layout{corner_and_size, near_corners, box_sizes}, Layout{point, point_headers, {}},
          Layout{point, centres, {}}}) {
        FreeColumns trial = untouched;
        std::vector<std::size_t> taken;
        if (!trial.take(layout.first, taken)) continue;
        if (!layout.second.empty() && !trial.take(layout.second, taken)) continue;
        const auto chosen =
            std::ranges::count_if(taken, [&](std::size_t one) { return trial.is_chosen(one); });
        if (chosen <= most_chosen) continue;
        most_chosen = chosen;
        columns.geometry = layout.geometry;
        columns.coordinates = taken;
        free = trial;
    }
    // Half of a box is not a point.
    for (const std::string_view key : {"w", "h", "width", "height"}) {
        if (columns.geometry == point && most_chosen == 0 && free.find(key) != not_found)
            columns.coordinates.clear();
    }
}

}  // namespace

CsvColumns::CsvColumns(const Table::Row& header, const ColumnNames& names,
                       const std::vector<std::string>& first_row) {
    FreeColumns free(header, names);
    const auto holds_words = [&](std::size_t column) {
        return column < first_row.size() && !first_row[column].empty() &&
               !to_number(first_row[column]);
    };
    const auto any = [](std::size_t /*column*/) { return true; };
    image = free.take(image_headers, holds_words);
    if (image == not_found) image = free.take(Words<2>{"name", "frame"}, any);
    label = free.take(label_headers, holds_words);
    score = free.take(score_headers, any);
    take_geometry(free, *this);
    if (std::vector<std::size_t> size; free.take(image_sizes, size)) {
        image_width = size[0];
        image_height = size[1];
    }
    others = free.rest();
}

bool names_an_image(std::string_view header) {
    return std::ranges::find(image_headers, header_key(header)) != image_headers.end();
}

void validate(const ColumnNames& names) {
    for (const auto& entry : names) {
        if (std::ranges::find(column_kinds, entry.first) == column_kinds.end())
            throw unknown("kind of column", entry.first, column_kinds);
    }
}

}  // namespace detmetrics::io
