// The conditions `date` and `hour`. Times stay as the camera's clock showed them, because birds
// keep local hours: an offset from UTC is never applied.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "io/metadata/image_facts.hpp"
#include "io/parse/folder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

enum class DateOrder : std::uint8_t { dmy, mdy };
constexpr std::array<std::string_view, 2> date_order_names{"dmy", "mdy"};

struct Moment {
    int year = 0;  ///< 0 if there is no date.
    int month = 0;
    int day = 0;
    int hour = -1;
    bool order_open = false;  ///< The day and the month may be the other way round.

    [[nodiscard]] bool has_date() const {
        return year >= 1970 && year < 2100 && month >= 1 && month <= 12 && day >= 1 && day <= 31 &&
               (std::chrono::year(year) / month / day).ok();
    }
};

/// The runs of digits and of letters in a text.
std::vector<std::string_view> date_words(std::string_view text) {
    const auto kind = [](char c) {
        return is_digit(c) ? 1 : (c | ' ') >= 'a' && (c | ' ') <= 'z' ? 2 : 0;
    };
    std::vector<std::string_view> words;
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
        while (end < text.size() && kind(text[end]) == kind(text[begin])) ++end;
        if (kind(text[begin]) != 0) words.push_back(text.substr(begin, end - begin));
    }
    return words;
}

int digits_value(std::string_view digits) { return to_number<int>(digits).value_or(-1); }

int month_named(std::string_view word) {
    constexpr std::string_view months = "jan feb mar apr may jun jul aug sep oct nov dec ";
    const std::size_t at = months.find(lowercase(word.substr(0, 3)) + ' ');
    return at == not_found || word.size() < 3 ? -1 : static_cast<int>(at / 4) + 1;
}

/// "06:15", "6.15 pm", "061500".
int hour_in(std::span<const std::string_view> words) {
    if (!words.empty() && is_among(words.front(), {"T", "t", "at"})) words = words.subspan(1);
    if (words.empty()) return -1;
    const std::string_view first = words.front();
    int hour = digits_value(first.size() == 6 || first.size() == 4 ? first.substr(0, 2) : first);
    for (const std::string_view word : words) {
        const std::string half = lowercase(word);
        if (hour >= 1 && hour <= 12 && (half == "am" || half == "pm"))
            hour = hour % 12 + (half == "pm" ? 12 : 0);
    }
    return hour < 24 ? hour : -1;
}

/// Takes "2024-05-31", "20240531" or "20240531061500" from the front of `words`.
Moment take_year_first(std::vector<std::string_view>& words, std::size_t at) {
    const std::string_view first = words[at];
    Moment moment;
    std::ptrdiff_t taken = 1;
    if (first.size() == 4 && at + 2 < words.size() && words[at + 2].size() <= 2) {
        moment = {digits_value(first),
                  std::max(digits_value(words[at + 1]), month_named(words[at + 1])),
                  digits_value(words[at + 2])};
        taken = 3;
    } else if (first.size() == 8 || first.size() == 12 || first.size() == 14 ||
               first.size() == 17) {
        moment = {digits_value(first.substr(0, 4)), digits_value(first.substr(4, 2)),
                  digits_value(first.substr(6, 2))};
    }
    if (!moment.has_date()) return {};
    words.erase(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(at) + taken);
    if (first.size() > 8) words.insert(words.begin(), first.substr(8, first.size() == 12 ? 4 : 6));
    return moment;
}

/// A spreadsheet's count of days, or Unix time in seconds or milliseconds.
Moment counted_moment(double count) {
    const double seconds = count < 1e5    ? (count - 25569) * 86400 + 0.5
                           : count < 1e11 ? count
                                          : count / 1000;
    if (!(seconds > 3e8 && seconds < 4e9)) return {};
    const auto whole = static_cast<std::int64_t>(seconds);
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(whole / 86400))};
    const bool timed = count >= 1e5 || count != std::floor(count);
    return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
            static_cast<int>(static_cast<unsigned>(date.day())),
            timed ? static_cast<int>(whole % 86400 / 3600) : -1};
}

/// A cell that holds a date, a time or both.
Moment moment_in_cell(std::string_view cell) {
    std::vector<std::string_view> words = date_words(cell);
    if (words.empty()) return {};
    Moment moment = take_year_first(words, 0);
    if (moment.year == 0) {
        if (const auto count = to_number(cell)) return counted_moment(*count);
        const bool dated = words.size() >= 3 && cell.find(':') > cell.find_first_of("/.- ") &&
                           (words[2].size() == 4 || words[2].size() == 2);
        if (!dated) return {.hour = cell.find(':') == not_found ? -1 : hour_in(words)};
        const int year = digits_value(words[2]);
        moment = {year < 100 ? 2000 + year : year, digits_value(words[1]), digits_value(words[0])};
        if (month_named(words[1]) > 0) {
            moment.month = month_named(words[1]);
        } else if (month_named(words[0]) > 0) {
            moment.day = std::exchange(moment.month, month_named(words[0]));
        } else {
            moment.order_open = true;
        }
        words.erase(words.begin(), words.begin() + 3);
    }
    moment.hour = hour_in(words);
    return moment;
}

/// Only a date that starts with its year is taken for one, and only a whole time after it.
Moment moment_in_name(std::string_view path) {
    if (path.find("20") == not_found && path.find("19") == not_found) return {};
    const std::vector<std::string_view> all = date_words(path);
    for (std::size_t at = all.size(); at-- > 0;) {
        if (!all[at].starts_with("20") && !all[at].starts_with("19")) continue;
        if (all[at].size() == 4 && (at + 1 == all.size() || all[at + 1].size() != 2)) continue;
        std::vector<std::string_view> words = all;
        Moment moment = take_year_first(words, at);
        if (moment.year == 0) continue;
        if (!words.empty() && words.front() == "T") words.erase(words.begin());
        std::string time;
        for (const std::string_view word : words) {
            if (time.size() >= 6 || !is_digit(word.front()) ||
                (word.size() != 2 && word.size() < 6 && all[at].size() != 12))
                break;
            time += word;
        }
        // A frame counter after the date can have six digits too, but rarely looks like a time.
        const bool timed = time.size() >= 4 && time[2] < '6' && (time.size() < 6 || time[4] < '6');
        if (timed && digits_value(time.substr(0, 2)) < 24)
            moment.hour = digits_value(time.substr(0, 2));
        return moment;
    }
    return {};
}

std::string two_digits(int number) { return concat(number < 10 ? "0" : "", number); }

class Calendar {
public:
    explicit Calendar(Annotations& side) : side_(side), conditions_(side.images.conditions) {}

    /// Fills in what the image still lacks.
    void add(Index image, const Moment& moment) {
        if (moment.has_date() && dates_[image].empty()) {
            dates_.set(image, concat(moment.year, '-', two_digits(moment.month), '-',
                                     two_digits(moment.day)));
        }
        if (moment.hour >= 0 && hours_[image].empty()) hours_.set(image, concat(moment.hour));
    }

    void add_column(const std::string& name, const Factor& column, std::optional<DateOrder> order) {
        std::vector<Moment> moments;
        for (const std::string& cell : column.levels.names())
            moments.push_back(moment_in_cell(cell));
        if (!order) order = shown_order(moments);
        for (Moment& moment : moments) {
            if (moment.order_open && order == DateOrder::mdy) std::swap(moment.day, moment.month);
        }
        std::string_view open;
        for (Index image = 0; image < side_.images.size(); ++image) {
            if (column.codes[image] == none) continue;
            const Moment& moment = moments[column.codes[image]];
            if (moment.order_open && !order && dates_[image].empty()) {
                open = column[image].substr(0, column[image].find_first_of(" T"));
                dates_.set(image, open);
            }
            add(image, moment);
        }
        if (open.empty()) return;
        side_.warnings.push_back(concat("'", name, "' holds dates such as ", open,
                                        ", which may have the day or the month first, so they stay "
                                        "as written. Pass --date-order dmy or mdy"));
    }

    /// The user's own `hour` stands, and so does a `date` that is none, such as "spring".
    void store() {
        if (dates_.levels.size() > 0) {
            Factor& dates = own("date");
            for (Index image = 0; image < side_.images.size(); ++image) {
                if (dates_[image].empty()) dates_.set(image, dates[image]);
            }
            dates = std::move(dates_);
        }
        if (hours_.levels.size() == 0) return;
        Factor& hours = own("hour");
        if (hours.levels.size() == 0) hours = std::move(hours_);
    }

private:
    static std::optional<DateOrder> shown_order(const std::vector<Moment>& moments) {
        bool day_first = false;
        bool month_first = false;
        for (const Moment& moment : moments) {
            day_first = day_first || (moment.order_open && moment.day > 12);
            month_first = month_first || (moment.order_open && moment.month > 12);
        }
        if (day_first == month_first) return std::nullopt;
        return day_first ? DateOrder::dmy : DateOrder::mdy;
    }

    /// The condition `name`, taking over one that has it in other capitals.
    Factor& own(const std::string& name) {
        const auto same = std::ranges::find_if(
            conditions_, [&](const auto& entry) { return lowercase(entry.first) == name; });
        if (same == conditions_.end() || same->first == name) return conditions_[name];
        Factor factor = std::move(same->second);
        conditions_.erase(same);
        return conditions_[name] = std::move(factor);
    }

    Annotations& side_;
    Factors& conditions_;
    Factor dates_;
    Factor hours_;
};

}  // namespace

void add_date_and_hour(Annotations& side, const OptionalColumn<std::string>& taken,
                       std::string_view date_order) {
    std::optional<DateOrder> order;
    if (!date_order.empty())
        order = parse_enum<DateOrder>("date order", date_order, date_order_names);
    Calendar calendar(side);
    for (const std::string_view key :
         {"date", "time", "datetime", "timestamp", "datetimeoriginal", "datecaptured"}) {
        for (const auto& [name, column] : side.images.conditions) {
            if (header_key(name) == key) calendar.add_column(name, column, order);
        }
    }
    for (Index image = 0; image < side.images.size(); ++image) {
        // A name that has only the date may lie in a folder for a whole visit, so EXIF beats it.
        const Moment named = moment_in_name(side.images.name(image));
        if (named.hour >= 0) calendar.add(image, named);
        if (const Moment exif = moment_in_cell(taken[image]); exif.has_date())
            calendar.add(image, exif);
        calendar.add(image, named);
    }
    calendar.store();
}

}  // namespace detmetrics::io
