// Joins a table of conditions to the images: a row per image, or a row per plot.
#include <algorithm>
#include <optional>
#include <utility>

#include "detmetrics/core/decide.hpp"
#include "io/join/image_finder.hpp"
#include "io/metadata/image_facts.hpp"
#include "io/parse/csv_columns.hpp"
#include "io/parse/files.hpp"
#include "io/parse/folder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// A spreadsheet turns the plot 007 into 7, and people vary their capitals.
std::string loose_spelling(std::string_view value) {
    const auto number = to_number<std::uint64_t>(without_zero_fraction(value));
    return number ? concat(*number) : spelling_key(value);
}

/// A column whose values the images have too.
struct KeyColumn {
    std::size_t column = 0;
    bool by_folder = false;
    std::vector<Index> of_image{};  ///< A level of the column, or `none`.
    std::size_t covered = 0;
};

class ConditionsJoin {
public:
    ConditionsJoin(Table& table, Annotations& side)
        : table_(table), side_(side), images_(side.images), columns_(table.header().size()) {
        while (table.next()) {
            for (std::size_t column = 0; column < columns_.size(); ++column)
                columns_[column].set(size_of(lines_), table.row()[column]);
            lines_.push_back(table.line());
        }
        if (lines_.empty()) throw Error(table.source(), ": the table has no rows");
    }

    void apply(std::string_view image_header, bool required) {
        if (!join_by_image(image_header) && !join_by_plot()) {
            if (required) throw nothing_joins();
            return;
        }
        for (const std::string& name : table_.header())
            side_.doubts.condition_headers.intern(header_key(name));
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            if (column == image_column_ || header(column).empty()) continue;
            const std::string* field = field_like(header(column));
            Factor& factor =
                images_.conditions[field != nullptr ? *field : composed(header(column))];
            const bool is_key = std::ranges::find(field_keys_, column) != field_keys_.end();
            for (Index image = 0; image < images_.size() && !is_key; ++image) {
                if (row_of_[image] != none && !columns_[column][row_of_[image]].empty())
                    factor.set(image, columns_[column][row_of_[image]]);
            }
        }
        const auto rowless = static_cast<std::size_t>(std::ranges::count(row_of_, none));
        side_.notes.push_back(
            concat("conditions joined by ", joined_by_,
                   rowless == 0 ? "" : concat(" (no row for ", counted(rowless, "image"), ")")));
    }

private:
    [[nodiscard]] const std::string& header(std::size_t column) const {
        return table_.header()[column];
    }

    [[nodiscard]] const std::string* field_like(std::string_view name) const {
        for (const auto& entry : images_.conditions) {
            if (header_key(entry.first) == header_key(name)) return &entry.first;
        }
        return nullptr;
    }

    [[nodiscard]] bool same_values(Index row, Index other) const {
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            if (!header(column).empty() && columns_[column][row] != columns_[column][other])
                return false;
        }
        return true;
    }

    [[nodiscard]] Error two_rows(Index first, Index second, std::string_view what) const {
        return Error(table_.source(), ", line ", lines_[second], ": ", what,
                     " already has other values on line ", lines_[first]);
    }

    /// Where cameras reuse file names, another cell of the row may name the folder.
    Index find_image(ImageFinder& finder, std::size_t column, Index row) const {
        const std::string_view name = without_zero_fraction(columns_[column][row]);
        const auto found = finder.find(name);
        if (found.fit != ImageFinder::Fit::ambiguous) return found.image;
        for (const Factor& other : columns_) {
            const Index image = finder.find(concat(other[row], '/', name)).image;
            if (image != none && !other[row].empty()) return image;
        }
        throw Error(table_.source(), ", line ", lines_[row], ": several images are called ", name,
                    ". Give the folder too");
    }

    bool join_by_image(std::string_view image_header) {
        std::vector<std::size_t> candidates;
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            const std::string key = header_key(header(column));
            const auto& values = columns_[column].levels.names();
            if (names_an_image(key) || (!key.empty() && key == header_key(image_header)) ||
                std::ranges::any_of(values, is_picture))
                candidates.push_back(column);
        }
        ImageFinder finder(images_);
        return std::ranges::any_of(
            candidates, [&](std::size_t column) { return join_by_image(finder, column); });
    }

    /// The number 2 may be the image with that id, or 2.jpg.
    bool holds_ids(ImageFinder& finder, std::size_t column) {
        const std::string key = header_key(header(column));
        if (!side_.images.own_ids || key.ends_with("name")) return false;
        const Dictionary& values = columns_[column].levels;
        Question question{.source = table_.source(),
                          .subject = concat("the numbers under '", header(column), "'"),
                          .cases = values.size(),
                          .noun = "number",
                          .readings = {{"the ids of images", "head the column image_id"},
                                       {"the names of files", "head it file_name"}}};
        bool differ = false;
        for (const std::string& value : values.names()) {
            const Index by_id = images_.ids.find(without_zero_fraction(value));
            if (by_id != none && key.ends_with("id")) return true;
            const Index by_name = finder.find(without_zero_fraction(value)).image;
            question.readings[0].fits += by_id == none ? 0 : 1;
            question.readings[1].fits += by_name == none ? 0 : 1;
            differ = differ || (by_id != none && by_name != none && by_id != by_name);
        }
        if (!differ) return question.readings[0].fits > question.readings[1].fits;
        return decide(question, side_.notes) == 0;
    }

    bool join_by_image(ImageFinder& finder, std::size_t column) {
        const bool by_id = holds_ids(finder, column);
        row_of_.assign(images_.size(), none);
        for (Index row = 0; row < lines_.size(); ++row) {
            const Index image = by_id
                                    ? images_.ids.find(without_zero_fraction(columns_[column][row]))
                                    : find_image(finder, column, row);
            if (image == none) continue;
            const Index earlier = std::exchange(row_of_[image], row);
            if (earlier != none && !same_values(earlier, row))
                throw two_rows(earlier, row, images_.name(image));
            image_column_ = column;
        }
        joined_by_ = "image";
        return image_column_ != not_found;
    }

    /// The level of `column` that each of `values` means: itself, or else the only one that is
    /// spelt alike. But where the images have both, the plots 007 and 7 are two.
    [[nodiscard]] std::vector<Index> levels_of(const Dictionary& values, std::size_t column) const {
        const Dictionary& levels = columns_[column].levels;
        std::map<std::string, Index> alike;
        for (Index level = 0; level < levels.size(); ++level) {
            const auto [entry, first] = alike.emplace(loose_spelling(levels[level]), level);
            if (!first || (to_number(levels[level]) && values.find(levels[level]) != none))
                entry->second = none;
        }
        std::vector<Index> found;
        for (const std::string& value : values.names()) {
            const Index exact = levels.find(value);
            const auto loose = alike.find(loose_spelling(value));
            found.push_back(exact != none || loose == alike.end() ? exact : loose->second);
        }
        return found;
    }

    [[nodiscard]] std::vector<KeyColumn> key_columns() const {
        Dictionary folder_names;
        Groups<> folders;
        for (Index image = 0; image < images_.size(); ++image) {
            const auto parts = split(portable_path(images_.name(image)), '/');
            for (std::size_t i = parts.size() - 1; i-- > 0;)
                folders.items.push_back(folder_names.intern(parts[i]));
            folders.close();
        }
        std::vector<KeyColumn> keys;
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            if (header(column).empty()) continue;
            const std::string* name = field_like(header(column));
            const Factor* field = name == nullptr ? nullptr : &images_.conditions.at(*name);
            const auto levels = levels_of(field != nullptr ? field->levels : folder_names, column);
            KeyColumn key{column, field == nullptr, std::vector<Index>(images_.size(), none)};
            for (Index image = 0; image < images_.size(); ++image) {
                Index& level = key.of_image[image];
                if (field == nullptr) {
                    for (const Index folder : folders[image])
                        level = level == none ? levels[folder] : level;
                } else if (field->codes[image] != none) {
                    level = levels[field->codes[image]];
                }
                if (level != none) ++key.covered;
            }
            if (key.covered > 0) keys.push_back(std::move(key));
        }
        std::ranges::stable_sort(keys, std::greater(), &KeyColumn::covered);
        return keys;
    }

    /// Takes as many key columns as it needs to tell the rows apart: a plot, or a site and a plot.
    bool join_by_plot() {
        std::vector<std::string> row_keys(lines_.size());
        std::vector<std::string> image_keys(images_.size());
        std::optional<std::string> clash;
        joined_by_.clear();
        for (const KeyColumn& key : key_columns()) {
            const Factor& column = columns_[key.column];
            for (Index image = 0; image < images_.size(); ++image)
                image_keys[image] += concat(key.of_image[image], ' ');
            joined_by_ += concat(joined_by_.empty() ? "" : " and ", header(key.column),
                                 key.by_folder ? " (the folder)" : "");
            if (!key.by_folder) field_keys_.push_back(key.column);
            Dictionary spellings;
            for (const std::string& level : column.levels.names())
                spellings.intern(spelling_key(level));
            if (spellings.size() < column.levels.size())
                side_.doubts.condition_keys.intern(key.by_folder ? header(key.column)
                                                                 : *field_like(header(key.column)));
            std::map<std::string_view, Index> rows;
            clash.reset();
            for (Index row = 0; row < lines_.size(); ++row) {
                row_keys[row] += column[row].empty() ? "no image" : concat(column.codes[row], ' ');
                if (column[row].empty()) continue;
                const Index first = rows.emplace(row_keys[row], row).first->second;
                if (!clash && !same_values(first, row))
                    clash =
                        two_rows(first, row, concat(header(key.column), ' ', column[row])).what();
            }
            if (clash) continue;
            row_of_.assign(images_.size(), none);
            for (Index image = 0; image < images_.size(); ++image) {
                if (const auto row = rows.find(image_keys[image]); row != rows.end())
                    row_of_[image] = row->second;
            }
            return true;
        }
        if (clash) throw Error(*clash);
        return false;
    }

    [[nodiscard]] Error nothing_joins() const {
        std::vector<std::string> fields;
        for (const auto& entry : images_.conditions) fields.push_back(entry.first);
        return Error(table_.source(),
                     ": no column names the images, their folders, or a field that "
                     "they have. The columns are ",
                     examples(table_.header(), 8), ".\nThe images have names such as ",
                     images_.name(0), ", and the fields: ", examples(fields, 8),
                     ". If a column names the images, pass --column image=NAME");
    }

    Table& table_;
    Annotations& side_;
    Images& images_;
    std::vector<Factor> columns_;
    std::vector<std::size_t> lines_;
    std::vector<Index> row_of_;
    std::size_t image_column_ = not_found;
    std::vector<std::size_t> field_keys_;
    std::string joined_by_;
};

}  // namespace

void add_conditions(Annotations& side, const InputOptions& inputs, bool required) {
    if (side.images.size() == 0) return;
    const auto named = inputs.columns.find("image");
    const std::string image_header = named == inputs.columns.end() ? "" : named->second;
    Table table(
        inputs.conditions.text(),
        inputs.conditions.csv.empty() ? read_text(inputs.conditions.path) : inputs.conditions.csv,
        [](const Table::Row& row) {
            return std::ranges::count(row, std::string_view()) + 1 < std::ssize(row) &&
                   std::ranges::any_of(row, [](std::string_view cell) {
                       return is_among(header_key(cell), {"image", "filename", "plot"});
                   });
        });
    ConditionsJoin(table, side).apply(image_header, required);
}

}  // namespace detmetrics::io
