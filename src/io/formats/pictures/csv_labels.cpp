// A table with a row per box or point. A row with no coordinates lists an image without one.
#include <algorithm>
#include <array>
#include <cmath>

#include "io/formats/collector.hpp"
#include "io/formats/formats.hpp"
#include "io/parse/csv_columns.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

bool is_blank_cell(std::string_view cell) {
    return cell.empty() || (!is_digit(cell.front()) &&
                            is_among(lowercase(cell), {"na", "n/a", "nan", "null", "none"}));
}

Table::Row header_row(const Table& table) { return {table.header().begin(), table.header().end()}; }

/// Make Sense, in older releases, and keras-retinanet write no header.
void supply_known_header(Table& table) {
    std::string pattern;
    for (const std::string& cell : table.header())
        pattern += is_picture(cell) ? 'p' : to_number(cell) ? '#' : 'w';
    if (table.header().back().empty()) pattern.pop_back();  // Each row ends in a separator.
    if (pattern.size() == 6 && pattern.starts_with("p####"))
        table.supply_header({"image", "xmin", "ymin", "xmax", "ymax", "label"});
    if (pattern.size() == 8 && pattern.ends_with("####p##"))
        table.supply_header({"label", "x", "y", "w", "h", "image", "width", "height"});
    if (pattern.size() == 6 && pattern.ends_with("##p##"))
        table.supply_header({"label", "x", "y", "image", "image_width", "image_height"});
}

CsvColumns find_columns(Table& table, const ColumnNames& names) {
    if (!CsvColumns(header_row(table), names).complete()) supply_known_header(table);
    // The fullest row, because those of empty frames tell nothing.
    const auto fullest = std::ranges::min_element(
        table.sample(), {}, [](const auto& row) { return std::ranges::count(row, std::string()); });
    CsvColumns columns(header_row(table), names,
                       table.sample().empty() ? std::vector<std::string>() : *fullest);
    if (columns.complete()) return columns;
    for (const auto& [kind, name] : names) {
        const auto same = [key = header_key(name)](const auto& one) {
            return header_key(one) == key;
        };
        if (std::ranges::none_of(table.header(), same))
            throw Error(table.source(), ": ", unknown("column", name, table.header()).what());
    }
    const bool imageless = columns.image == not_found;
    throw Error(table.source(), ": ",
                imageless ? "no column names the image"
                          : "no columns hold a box (xmin, ymin, xmax, ymax; or x, y, width, "
                            "height) or a point (x, y)",
                ". The header has ", examples(table.header(), 12), ".\nSay which is which, like ",
                imageless ? "--column image=NAME" : "--column xmin=NAME");
}

class CsvReader {
public:
    CsvReader(const std::filesystem::path& path, const ReadOptions& options)
        : table_(
              path.string(), options.csv.empty() ? read_text(path) : std::string(options.csv),
              [&](const Table::Row& row) { return CsvColumns(row, options.columns).complete(); }),
          columns_(find_columns(table_, options.columns)),
          truth_(options.side == Side::truth),
          collector_(options) {
        for (const std::size_t column : columns_.others) {
            const std::string key = header_key(table_.header()[column]);
            Extra& extra = extras_.emplace_back(Extra{.column = column});
            if (key == "difficult") extra.role = Role::difficult;
            if (is_among(key, {"iscrowd", "isgroupof"})) extra.role = Role::crowd;
            if (key == "ignore") extra.role = Role::ignore;
            extra.of_image = truth_ && extra.role == Role::object &&
                             !is_among(key, {"truncated", "occluded", "pose", "isoccluded", "id",
                                             "istruncated", "isdepiction", "isinside", "area"});
        }
    }

    Annotations read() && {
        collector_.annotations().objects.reserve(table_.expected_rows() * 9 / 8, !truth_);
        while (table_.next()) located([&] { return table_.place(); }, [&] { add_row(); });
        Annotations result = std::move(collector_).finish(table_.source());
        for (Extra& extra : extras_) {
            const std::string name = composed(table_.header()[extra.column]);
            if (extra.of_image) {
                result.images.conditions[name] = std::move(extra.by_image);
            } else {
                result.objects.attributes[name] = std::move(extra.by_object);
            }
        }
        result.objects.normalised = fractions_ && largest_ <= largest_share;
        if (result.objects.normalised)
            result.notes.push_back(concat(table_.source(), " holds shares of the image"));
        return result;
    }

private:
    /// Any other column. It is a condition if it never differs within an image.
    struct Extra {
        std::size_t column = 0;
        Role role = Role::object;
        bool of_image = false;
        Factor by_image{};
        Factor by_object{};
    };

    [[nodiscard]] std::string_view cell(std::size_t column) const {
        return column == not_found ? std::string_view() : table_.row()[column];
    }

    void add_row() {
        if (table_.is_total(columns_.image)) return;
        Images& images = collector_.annotations().images;
        const Index known = images.size();
        const Index image = collector_.image(without_zero_fraction(cell(columns_.image)));
        if (!images.pixels[image].known() && !is_blank_cell(cell(columns_.image_width))) {
            images.pixels.set(
                image, {table_.number(columns_.image_width), table_.number(columns_.image_height)});
        }
        const Index row = read_mark(image) ? collector_.add(image, mark_) : none;
        for (Extra& extra : extras_) {
            const std::string value = composed(cell(extra.column));
            if (row != none) extra.by_object.set(row, value);
            if (!extra.of_image || value.empty()) continue;
            extra.of_image =
                image >= known || extra.by_image[image].empty() || extra.by_image[image] == value;
            extra.by_image.set(image, value);
        }
    }

    /// Returns false if the row has no object.
    bool read_mark(Index image) {
        const std::string_view label = cell(columns_.label);
        if (std::ranges::all_of(columns_.coordinates,
                                [&](std::size_t column) { return is_blank_cell(cell(column)); })) {
            if (is_blank_cell(label) ||
                is_among(lowercase(label), {"empty", "blank", "background"}))
                return false;
            if (!truth_) throw Error("the detection has no coordinates");
            collector_.annotations().images.state.set(image, ImageState::unboxed);
            return false;
        }
        std::array<double, 4> values{};
        for (std::size_t i = 0; i < columns_.coordinates.size(); ++i) {
            values[i] = table_.number(columns_.coordinates[i]);
            largest_ = std::max(largest_, std::abs(values[i]));
            fractions_ = fractions_ || values[i] != std::floor(values[i]);
        }
        const auto [a, b, c, d] = values;
        switch (columns_.geometry) {
            using enum CsvColumns::Geometry;
            case corners:
                if (values == std::array<double, 4>{}) return false;  // DeepForest's empty frame.
                mark_.box = Box::from_corners(a, b, c, d);
                break;
            case corner_and_size: mark_.box = {a, b, c, d}; break;
            case centre_and_size: mark_.box = Box::from_centre(a, b, c, d); break;
            case point: mark_.set_point({a, b}); break;
        }
        mark_.label = columns_.label == not_found ? unnamed_class : label;
        const std::string_view score = cell(columns_.score);
        mark_.score = truth_ ? to_number(score) : std::nullopt;
        if (!truth_ && !score.empty()) mark_.score = table_.number(columns_.score);
        mark_.role = Role::object;
        for (const Extra& extra : extras_) {
            if (extra.role != Role::object &&
                parse_flag(cell(extra.column), table_.header()[extra.column]))
                mark_.role = extra.role;
        }
        return true;
    }

    Table table_;
    CsvColumns columns_;
    bool truth_;
    Collector collector_;
    std::vector<Extra> extras_;
    Mark mark_;
    double largest_ = 0;
    bool fractions_ = false;
};

}  // namespace

Annotations read_csv(const std::filesystem::path& path, const ReadOptions& options) {
    return CsvReader(path, options).read();
}

}  // namespace detmetrics::io
