#include "io/parse/json_file.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>

#include "detmetrics/core/parallel.hpp"

namespace detmetrics::io {
namespace {

constexpr std::size_t block_bytes = std::size_t{128} << 10U;
/// How far past its block a thread looks for the end of the last record.
constexpr std::size_t lookahead_bytes = std::size_t{8} << 10U;
constexpr std::size_t window_bytes = std::size_t{32} << 10U;
constexpr std::size_t deepest_nesting = 256;

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// The first comma at or after `from` that is followed by `opening`.
std::size_t find_cut(std::string_view bytes, std::size_t from, std::string_view opening) {
    for (auto at = bytes.find(opening, from); at != not_found; at = bytes.find(opening, at + 1)) {
        std::size_t before = at;
        while (before > from && is_space(bytes[before - 1])) --before;
        if (before > from && bytes[before - 1] == ',') return before - 1;
    }
    return not_found;
}

}  // namespace

/// A thread's buffer, parser and records.
class JsonFile::Block {
public:
    explicit Block(std::unique_ptr<RecordBatch> batch) : batch_(std::move(batch)) {}

    std::string_view load(const File& file, std::size_t offset, std::size_t count) {
        bytes_.resize(std::max(bytes_.size(), count + simdjson::SIMDJSON_PADDING));
        return file.read(offset, std::span(bytes_).first(count));
    }

    /// Parses the records between two separators of the loaded bytes.
    void parse(std::size_t first, std::size_t last, std::size_t& done) {
        bytes_[first] = '[';
        bytes_[last] = ']';
        try {
            json::document document =
                parser_.iterate(bytes_.data() + first, last + 1 - first, bytes_.size() - first);
            batch_->parse(document.get_array(), done);
            if (document.current_location().error() != simdjson::OUT_OF_BOUNDS)
                throw Error("brackets do not pair up");
        } catch (const simdjson::simdjson_error& error) {
            if (error.error() == simdjson::UTF8_ERROR) throw not_utf8("or a later one");
            throw Error("this is not valid JSON: ", error.what());
        }
    }

    /// Parses the records that seem to start in the block at `offset`. Returns the offsets of the
    /// commas around them, or `not_found` if they are not whole records.
    std::pair<std::size_t, std::size_t> guess(const File& file, std::size_t offset,
                                              std::string_view opening) {
        try {
            const std::string_view bytes = load(file, offset, block_bytes + lookahead_bytes);
            const std::size_t first = find_cut(bytes, 0, opening);
            const std::size_t last = find_cut(bytes, block_bytes, opening);
            if (last == not_found || first >= last) return {not_found, not_found};
            std::size_t done = 0;
            parse(first, last, done);
            return {offset + first, offset + last};
        } catch (const std::exception&) {
            return {not_found, not_found};  // If the fault is real, the exact cut meets it again.
        }
    }

    void commit(std::size_t& done) { batch_->commit(done); }

private:
    std::unique_ptr<RecordBatch> batch_;
    std::vector<char> bytes_;
    json::parser parser_;
};

JsonFile::JsonFile(const std::filesystem::path& path, unsigned threads)
    : file_(path), threads_(threads) {
    // JSON opens in plain letters, so this much shows UTF-16.
    if (!is_utf8_text(file_.read(cursor_, 2))) throw not_utf8(file_.name());
}

JsonFile::JsonFile(const std::string& name, std::string_view text, unsigned threads)
    : file_(name, text), threads_(threads) {}

Error JsonFile::syntax_error(std::string_view what) const {
    std::size_t line = 1;
    for (std::size_t offset = 0; offset < cursor_; offset += block_bytes) {
        line += static_cast<std::size_t>(
            std::ranges::count(file_.read(offset, std::min(block_bytes, cursor_ - offset)), '\n'));
    }
    return Error(file_.name(), ", line ", line, " (byte ", cursor_, "): ", what);
}

char JsonFile::take() {
    if (cursor_ - window_start_ >= window_.size()) {
        window_start_ = cursor_;
        window_ = file_.read(cursor_, window_bytes);
        if (window_.empty()) throw syntax_error("the JSON ends too soon. Was the file cut short?");
    }
    return window_[cursor_++ - window_start_];
}

char JsonFile::peek() {
    char c = take();
    while (is_space(c)) c = take();
    --cursor_;
    return c;
}

void JsonFile::expect(char wanted) {
    if (peek() != wanted)
        throw syntax_error(concat("this is not valid JSON: expected '", wanted, "'"));
    ++cursor_;
}

void JsonFile::skip_string() {
    for (char c = take(); c != '"'; c = take()) {
        if (c == '\\') take();
    }
}

void JsonFile::skip() {
    const auto ends_value = [](char c) { return c == ',' || c == ']' || c == '}'; };
    if (ends_value(peek())) throw syntax_error("this is not valid JSON: expected a value");
    for (std::size_t depth = 0;;) {
        const char c = take();
        if (c == '"') {
            skip_string();
            if (depth == 0) return;
        } else if (c == '[' || c == '{') {
            if (++depth > deepest_nesting)
                throw syntax_error(concat("values are nested over ", deepest_nesting, " deep"));
        } else if (depth == 0 && (ends_value(c) || is_space(c))) {
            --cursor_;
            return;
        } else if ((c == ']' || c == '}') && --depth == 0) {
            return;
        }
    }
}

std::string JsonFile::text() {
    peek();
    const std::size_t begin = cursor_;
    skip();
    return file_.read(begin, cursor_ - begin);
}

void JsonFile::members(const std::function<void(const std::string&)>& visit) {
    expect('{');
    for (bool first = true; peek() != '}'; first = false) {
        if (!first) expect(',');
        if (peek() != '"')
            throw syntax_error("this is not valid JSON: expected a key in double quotes");
        const std::string key = text();
        expect(':');
        visit(key.substr(1, key.size() - 2));
    }
    ++cursor_;
}

void JsonFile::finish() {
    while (cursor_ < file_.size()) {
        if (!is_space(take()))
            throw syntax_error("more follows the end of the JSON. Were two files joined?");
    }
}

/// The bytes from the record's brace to the end of its first key, which its fellows will share.
std::string JsonFile::record_opening() {
    const std::string start = file_.read(cursor_, 128);
    return start.substr(0, start.find(':'));
}

void JsonFile::read_array(std::string_view noun, const MakeBatch& make_batch) {
    peek();
    std::size_t first = cursor_;
    if (take() != '[')
        throw syntax_error(concat("expected a list in [ ], with an entry for each ", noun));
    if (peek() == ']') return expect(']');
    const std::string opening = record_opening();
    Block block(make_batch());
    for (std::size_t done = 0;; first = cursor_++) {
        for (skip(); peek() != ']' && (peek() != ',' || cursor_ - first < block_bytes); skip())
            expect(',');
        const std::size_t last = cursor_;
        block.load(file_, first, last + 1 - first);
        std::size_t parsed = done;
        located([&] { return concat(file_.name(), ", ", noun, ' ', parsed + 1); },
                [&] { block.parse(0, last - first, parsed); });
        located([&] { return concat(file_.name(), ", ", noun, ' ', done + 1); },
                [&] { block.commit(done); });
        if (peek() == ']') return expect(']');
        read_guessed_blocks(opening, noun, make_batch, done);
    }
}

/// Reads on from the comma at the cursor until a guess fails, and leaves the cursor on a comma.
void JsonFile::read_guessed_blocks(std::string_view opening, std::string_view noun,
                                   const MakeBatch& make_batch, std::size_t& done) {
    const std::size_t start = cursor_;
    std::mutex guard;
    std::condition_variable turn_passed;
    Index turn = 0;
    std::atomic<bool> stopped = false;
    auto read_block = [&, block = std::shared_ptr<Block>()](Index number) mutable {
        if (stopped) return;
        if (!block) block = std::make_shared<Block>(make_batch());
        const auto [first, last] = block->guess(file_, start + number * block_bytes, opening);
        std::unique_lock lock(guard);
        turn_passed.wait(lock, [&] { return turn == number || stopped; });
        if (stopped || first != cursor_) {
            stopped = true;
            return;
        }
        located([&] { return concat(file_.name(), ", ", noun, ' ', done + 1); },
                [&] { block->commit(done); });
        cursor_ = last;
        ++turn;
    };
    parallel_for((file_.size() - start) / block_bytes, threads_,
                 [&, read_block](Index number) mutable {
                     try {
                         read_block(number);
                     } catch (...) {
                         const std::scoped_lock lock(guard);
                         stopped = true;
                         turn_passed.notify_all();
                         throw;
                     }
                     turn_passed.notify_all();
                 });
}

}  // namespace detmetrics::io
