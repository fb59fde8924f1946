// Streams the long arrays of a JSON file through simdjson, in blocks that fit the cache, on all
// threads. Memory does not grow with the file, and values that nobody asks for are never converted.
//
// Threads guess where their blocks begin, from the look of a record's opening. A guess is trusted
// only if the block starts where the last one ended and parses as whole records. So a cut inside a
// string or a nested object is always noticed, and that block is then cut by counting brackets.
#pragma once

#include <simdjson.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/error.hpp"
#include "io/parse/files.hpp"

namespace detmetrics::io {

namespace json = simdjson::ondemand;

/// One thread's records. Parsing may run on any thread and be thrown away; commits run in file
/// order.
class RecordBatch {
public:
    RecordBatch() = default;
    RecordBatch(const RecordBatch&) = delete;
    RecordBatch& operator=(const RecordBatch&) = delete;
    virtual ~RecordBatch() = default;

    /// Replaces the batch with `records`, counting in `done` those that it has finished.
    virtual void parse(json::array records, std::size_t& done) = 0;
    virtual void commit(std::size_t& done) = 0;
};

class JsonFile {
public:
    JsonFile(const std::filesystem::path& path, unsigned threads);
    JsonFile(const std::string& name, std::string_view text, unsigned threads);

    [[nodiscard]] const File& file() const { return file_; }

    /// The first character of the value at the cursor.
    char peek();

    /// Calls `visit(key)` with the cursor on each value of an object. `visit` must consume it.
    void members(const std::function<void(const std::string&)>& visit);

    /// Consumes an array of objects: `parse(object, record)` fills a fresh Record, whose string
    /// views stay valid until `commit(record)` has had it. Errors say "FILE, `noun` N: ...".
    template <class Record, class Parse, class Commit>
    void records(std::string_view noun, const Parse& parse, const Commit& commit) {
        read_array(noun,
                   [&] { return std::make_unique<BatchOf<Record, Parse, Commit>>(parse, commit); });
    }

    /// Consumes a value and returns its text.
    std::string text();
    void skip();

    /// Throws Error unless only white space is left.
    void finish();

private:
    using MakeBatch = std::function<std::unique_ptr<RecordBatch>()>;
    class Block;

    template <class Record, class Parse, class Commit>
    class BatchOf final : public RecordBatch {
    public:
        BatchOf(const Parse& parse, const Commit& commit) : parse_(parse), commit_(commit) {}

        /// simdjson's iterators are only fast when they are inlined all the way down.
        [[gnu::flatten]] void parse(json::array records, std::size_t& done) override {
            records_.clear();
            for (auto element : records) {
                json::object object;
                if (element.get(object) == simdjson::SUCCESS) {
                    parse_(object, records_.emplace_back());
                } else {
                    throw Error("expected an object in { }");
                }
                ++done;
            }
        }
        void commit(std::size_t& done) override {
            for (const Record& record : records_) {
                commit_(record);
                ++done;
            }
        }

    private:
        const Parse& parse_;
        const Commit& commit_;
        std::vector<Record> records_;
    };

    void read_array(std::string_view noun, const MakeBatch& make_batch);
    void read_guessed_blocks(std::string_view opening, std::string_view noun,
                             const MakeBatch& make_batch, std::size_t& done);
    std::string record_opening();
    char take();
    void expect(char wanted);
    void skip_string();
    [[nodiscard]] Error syntax_error(std::string_view what) const;

    File file_;
    unsigned threads_;
    std::size_t cursor_ =
        file_.read(0, byte_order_mark.size()) == byte_order_mark ? byte_order_mark.size() : 0;
    std::string window_;  ///< The bytes from `window_start_` on.
    std::size_t window_start_ = 0;
};

}  // namespace detmetrics::io
