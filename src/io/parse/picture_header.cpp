#include "io/parse/picture_header.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>

#include "io/parse/files.hpp"

namespace detmetrics::io {
namespace {

using namespace std::string_view_literals;

enum class ByteOrder : std::uint8_t { big, little };

class HeaderReader {
public:
    explicit HeaderReader(const std::filesystem::path& path) : file_(path) {}

    /// From 5 up, it lies on its side. XMP counts only if EXIF is silent, as in Pillow.
    [[nodiscard]] std::uint64_t orientation() const { return exif_.value_or(xmp_); }

    /// Fills in `header` as it goes. Throws Error where the file ends too soon.
    void read(PictureHeader& header) {
        using enum ByteOrder;
        if (has(0, "\xFF\xD8")) {
            read_jpeg(header);
        } else if (has(0, "\x89PNG")) {
            read_png(header);
        } else if (has(0, "II") || has(0, "MM")) {
            read_tiff(0, header);
        } else if (has(0, "RIFF") && has(8, "WEBP")) {
            read_webp(header);
        } else if (has(4, "ftyp") || has(4, "jP  ")) {
            read_boxes(0, file_.size(), 0, header);
        } else if (has(0, "\xFF\x4F\xFF\x51")) {  // JPEG 2000 with no boxes around it.
            header.size = size_of(number(8, 4) - number(16, 4), number(12, 4) - number(20, 4));
        } else if (has(0, "GIF8")) {
            header.size = size_of(number(6, 2, little), number(8, 2, little));
        } else if (has(0, "BM")) {
            // A negative height means that the rows run from the top.
            const std::int64_t height = static_cast<std::int32_t>(number(22, 4, little));
            header.size =
                size_of(number(18, 4, little), static_cast<std::uint64_t>(std::abs(height)));
        }
    }

private:
    static ImageSize size_of(std::uint64_t width, std::uint64_t height) {
        return {static_cast<double>(width), static_cast<double>(height)};
    }

    std::string_view bytes(std::size_t offset, std::size_t count) {
        if (offset > file_.size() || count > file_.size() - offset) throw Error("cut short");
        if (offset < window_start_ || offset + count > window_start_ + window_.size()) {
            window_start_ = offset;
            window_ = file_.read(offset, 4096);
        }
        return std::string_view(window_).substr(offset - window_start_, count);
    }

    bool has(std::size_t offset, std::string_view text) {
        return bytes(offset, text.size()) == text;
    }

    std::uint64_t number(std::size_t offset, std::size_t length, ByteOrder order = ByteOrder::big) {
        const std::string_view digits = bytes(offset, length);
        std::uint64_t value = 0;
        for (std::size_t i = 0; i < length; ++i) {
            const char digit = digits[order == ByteOrder::big ? i : length - 1 - i];
            value = value << 8U | static_cast<unsigned char>(digit);
        }
        return value;
    }

    void read_xmp(std::size_t at, std::size_t length) {
        constexpr std::string_view key = "tiff:Orientation";
        const std::string text =
            file_.read(std::min(at, file_.size()), std::min(length, std::size_t{1} << 20U));
        const std::size_t found = text.find(key);
        const std::size_t digit =
            found == not_found ? found : text.find_first_not_of("=\">", found + key.size());
        if (digit != not_found) xmp_ = to_number<std::uint64_t>(text.substr(digit, 1)).value_or(1);
    }

    /// The nested boxes of AVIF and JPEG 2000. A thumbnail, or a tile, is smaller than its picture.
    void read_boxes(std::size_t at, std::size_t end, int depth, PictureHeader& header) {
        for (std::size_t length = 0; at + 8 <= end && depth < 4; at += length) {
            length = number(at, 4) == 1 ? number(at + 8, 8) : number(at, 4);
            if (length < 8 || length > end - at) length = end - at;
            const std::string kind(bytes(at + 4, 4));
            if (kind == "meta" || kind == "iprp" || kind == "ipco" || kind == "jp2h")
                read_boxes(at + (kind == "meta" ? 12 : 8), at + length, depth + 1, header);
            if (kind == "ihdr") header.size = size_of(number(at + 12, 4), number(at + 8, 4));
            if (kind == "irot") exif_ = number(at + 8, 1) % 2 == 1 ? 6 : 1;
            if (kind != "ispe") continue;
            const ImageSize size = size_of(number(at + 12, 4), number(at + 16, 4));
            if (size.width * size.height > header.size.width * header.size.height)
                header.size = size;
        }
    }

    void read_jpeg(PictureHeader& header) {
        for (std::size_t at = 2;;) {
            const std::uint64_t marker = number(at + 1, 1);
            if (!has(at, "\xFF") || marker == 0xFF) {
                ++at;  // Padding.
                continue;
            }
            // The starts of a frame, among which lie three other markers.
            if (marker >> 4U == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
                header.size = size_of(number(at + 7, 2), number(at + 5, 2));
                return;
            }
            if (marker == 0xE1 && has(at + 4, "Exif\0"sv)) read_exif(at + 4, header);
            if (marker == 0xE1 && has(at + 4, "http://ns.adobe.com/xap/"))
                read_xmp(at + 4, number(at + 2, 2));
            at += 2 + number(at + 2, 2);
        }
    }

    void read_png(PictureHeader& header) {
        header.size = size_of(number(16, 4), number(20, 4));
        for (std::size_t at = 8; !has(at + 4, "IDAT"); at += 12 + number(at, 4)) {
            if (has(at + 4, "eXIf")) read_exif(at + 8, header);
            if (has(at + 4, "iTXtXML:com.adobe.xmp")) read_xmp(at + 8, number(at, 4));
        }
    }

    void read_webp(PictureHeader& header) {
        const auto little = [&](std::size_t at, std::size_t length) {
            return number(at, length, ByteOrder::little);
        };
        constexpr std::uint64_t side = 0x3FFF;
        if (has(12, "VP8 ")) header.size = size_of(little(26, 2) & side, little(28, 2) & side);
        if (has(12, "VP8L"))
            header.size = size_of((little(21, 4) & side) + 1, (little(21, 4) >> 14U & side) + 1);
        if (!has(12, "VP8X")) return;
        header.size = size_of(little(24, 3) + 1, little(27, 3) + 1);
        for (std::size_t at = 12; at < file_.size(); at += 8 + (little(at + 4, 4) + 1) / 2 * 2) {
            if (has(at, "EXIF")) read_exif(at + 8, header);
            if (has(at, "XMP ")) read_xmp(at + 8, little(at + 4, 4));
        }
    }

    /// Cameras write broken EXIF, which must not cost the picture its size.
    void read_exif(std::size_t at, PictureHeader& header) {
        const ImageSize size = header.size;
        try {
            read_tiff(has(at, "Exif") ? at + 6 : at, header);
        } catch (const Error&) {
            header.taken.clear();
        }
        header.size = size;
    }

    /// A TIFF file, or the one inside another file that holds its EXIF.
    void read_tiff(std::size_t base, PictureHeader& header) {
        const ByteOrder order = has(base, "II") ? ByteOrder::little : ByteOrder::big;
        const bool big_tiff = number(base + 2, 2, order) == 43;
        const std::size_t word = big_tiff ? 8 : 4;
        const std::size_t count_length = big_tiff ? 8 : 2;
        std::size_t directory = number(base + word, word, order);
        // The main directory, then the EXIF one that it points to.
        for (int depth = 0; depth < 2 && directory != 0; ++depth) {
            std::size_t entry = base + std::exchange(directory, 0) + count_length;
            for (auto left = number(entry - count_length, count_length, order); left > 0; --left) {
                const std::uint64_t type = number(entry + 2, 2, order);
                const std::size_t length = type == 3 ? 2 : type == 4 ? 4 : word;
                const std::uint64_t value = number(entry + 4 + word, length, order);
                switch (number(entry, 2, order)) {
                    case 0x0100: header.size.width = static_cast<double>(value); break;
                    case 0x0101: header.size.height = static_cast<double>(value); break;
                    case 0x0112: exif_ = value; break;
                    case 0x02BC:
                        if (base == 0) read_xmp(value, number(entry + 4, word, order));
                        break;
                    case 0x8769: directory = value; break;
                    case 0x0132:  // When it was last changed, unless the next tag says better.
                    case 0x9003: header.taken = bytes(base + value, 19); break;
                    default: break;
                }
                entry += 4 + 2 * word;
            }
        }
    }

    File file_;
    std::optional<std::uint64_t> exif_;
    std::uint64_t xmp_ = 1;
    std::string window_;
    std::size_t window_start_ = 0;
};

}  // namespace

PictureHeader read_picture_header(const std::filesystem::path& path) {
    PictureHeader header;
    std::optional<HeaderReader> reader;
    try {
        reader.emplace(path).read(header);
    } catch (const Error&) {
        if (!header.size.known()) return {};
    }
    header.turned = reader->orientation() >= 5 && reader->orientation() <= 8;
    if (header.turned) std::swap(header.size.width, header.size.height);
    return header;
}

}  // namespace detmetrics::io
