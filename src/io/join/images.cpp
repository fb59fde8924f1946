// Images join by id or by name, and in one way for the whole file.
#include <algorithm>
#include <array>
#include <set>
#include <string_view>
#include <utility>

#include "io/join/image_finder.hpp"
#include "io/join/overlay.hpp"
#include "io/parse/folder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

using Fit = ImageFinder::Fit;

/// One way of joining, and the images with detections that it could not place.
struct Attempt {
    Placement placement{};
    std::string by{};
    std::vector<Index> strays{};
    Index placed = 0;
    bool ambiguous = false;
    bool elsewhere = false;  ///< A stray has the name of an image in another folder.
};

class ImageJoin {
public:
    explicit ImageJoin(Join& join) : join_(join), needed_(detected_.size()) {
        for (const Index image : join.detections.objects.image) needed_[image] = true;
    }

    std::pair<Placement, std::string> place() {
        Attempt best = choose();
        std::optional<Unlabelled> unlabelled = join_.inputs.unlabelled;
        if (!join_.inputs.uem.empty())
            unlabelled = Unlabelled::skip;  // It lists all that is scored.
        // With nothing in common, these are not the same pictures.
        const bool unrelated =
            best.placed == 0 && (unlabelled != Unlabelled::empty || best.strays.size() > 4);
        if (!best.strays.empty() && (!unlabelled || best.ambiguous || unrelated))
            throw stray_images(best);
        require_distinct(best.placement);
        if (unlabelled == Unlabelled::empty) {
            best.strays = every_row(detected_.size());
            std::erase_if(best.strays, [&](Index image) { return best.placement[image] != none; });
            if (!best.strays.empty()) add_as_empty(join_, best.strays, best.placement);
        } else if (!best.strays.empty()) {
            join_.notes.push_back(concat("left out the detections on ",
                                         counted(best.strays.size(), join_.image_noun()),
                                         " that nobody labelled"));
        }
        return {std::move(best.placement), best.by};
    }

private:
    template <class Find>
    Attempt attempt(std::string_view by, const Find& find) const {
        Attempt result{.by = std::string(by)};
        for (Index image = 0; image < needed_.size(); ++image) {
            const Index found = result.placement.emplace_back(find(image));
            if (found != none) ++result.placed;
            if (found == none && needed_[image]) result.strays.push_back(image);
        }
        return result;
    }

    [[nodiscard]] Attempt by_id() const {
        return attempt("id", [&](Index image) { return truth_.ids.find(detected_.ids[image]); });
    }

    [[nodiscard]] Attempt by_name() const {
        ImageFinder finder(truth_, &detected_, join_.inputs.join_by != JoinBy::name);
        std::set<Fit> fits{Fit::path};
        Attempt result = attempt("", [&](Index image) {
            const auto found = finder.find(detected_.name(image));
            if (found.image != none || needed_[image]) fits.insert(found.fit);
            return found.image;
        });
        result.by = fits.contains(Fit::stem)        ? "file stem"
                    : fits.contains(Fit::file_name) ? "file name"
                                                    : "path";
        result.ambiguous = fits.contains(Fit::ambiguous);
        result.elsewhere = fits.contains(Fit::elsewhere);
        return result;
    }

    [[nodiscard]] Attempt by_order() const {
        if (truth_.size() != detected_.size())
            throw Error("to join by order, both sides must have equally many ", join_.image_noun(),
                        "s, not ", truth_.size(), " and ", detected_.size());
        return attempt("order", [](Index image) { return image; });
    }

    /// Whether a bare number could mean one image by its id, and another by its file's name.
    [[nodiscard]] bool has_numbers_for_names() const {
        for (Index image = 0; image < truth_.size() && truth_.own_ids; ++image) {
            const std::string_view name = file_name_of(truth_.file[image]);
            const auto number = to_number<std::uint64_t>(name.substr(0, name.find('.')));
            if (number && number != to_number<std::uint64_t>(truth_.ids[image])) return true;
        }
        return false;
    }

    Attempt choose() {
        if (const auto stated = join_.inputs.join_by)
            return stated == JoinBy::id ? by_id() : stated == JoinBy::name ? by_name() : by_order();
        if (are_one_recording()) return by_order();
        // A bare id means the truth's id. But two files that each list their pictures may well have
        // numbered them differently, so then names come first.
        const auto header = join_.detections.doubts.taken.find("image");
        const bool headed_id = header != join_.detections.doubts.taken.end() &&
                               header_key(header->second[0]).ends_with("id");
        const bool bare_ids =
            detected_.own_ids ? detected_.file.unused() : headed_id && truth_.own_ids;
        const bool names_first = !bare_ids && (!truth_.own_ids || !truth_.file.unused());
        Attempt first = names_first ? by_name() : by_id();
        const bool two_ways = detected_.file.unused() && has_numbers_for_names();
        const bool stands = first.placed > 0 && (names_first || first.strays.empty());
        if (detected_.size() == 0 || (stands && !two_ways)) return first;
        Attempt second = names_first ? by_id() : by_name();
        if (names_first && first.placed == 0 && second.placed > 0 &&
            (two_ways || !detected_.file.unused()))
            throw other_names(second);
        if (!stands && (second.placed > first.placed || second.ambiguous)) std::swap(first, second);
        if (!two_ways || second.placed == 0 || first.placement == second.placement) return first;

        Question question{.source = join_.detections.source,
                          .subject = "the numbers of the images",

                          .standing = Standing::usual};
        for (const Attempt* way : {&first, &second})
            question.readings.push_back(way->by == "id"
                                            ? Reading{"ids", "pass --join-by id"}
                                            : Reading{"file names", "pass --join-by name"});
        const Overlay other(join_, &second.placement);
        other.count(question, {Overlay(join_, &first.placement).found(), other.found()});
        return decide(question, join_.notes) == 0 ? first : second;
    }

    /// Two files of one recording each, of which one says only by its own name which that is.
    bool are_one_recording() {
        if (!join_.is_sound() || !(truth_.named_after_file || detected_.named_after_file) ||
            truth_.size() != 1 || detected_.size() != 1)
            return false;
        const std::string& own = detected_.ids[0];
        if (file_name_of(own) == file_name_of(truth_.ids[0])) return false;
        const std::set<std::string> truths = telling_words(truth_.ids[0]);
        const std::set<std::string> detected = telling_words(own);
        if (!std::ranges::includes(truths, detected) && !std::ranges::includes(detected, truths)) {
            throw Error(join_.truth.source, " is about the recording ", truth_.ids[0], ", but ",
                        join_.detections.source, " is about ", own,
                        ".\nIf they are one recording, pass --join-by order");
        }
        join_.notes.push_back(concat("took ", own, " for ", truth_.ids[0]));
        return true;
    }

    /// The words of a file's name, without those that only say what is in it.
    static std::set<std::string> telling_words(std::string_view path) {
        std::string name = lowercase(file_name_of(path));
        std::ranges::replace_if(name, [](char c) { return c == '_' || c == '-' || c == '.'; }, ' ');
        std::set<std::string> words;
        for (std::string& word : split(name, ' ')) {
            const auto starts = [&](std::string_view part) { return word.starts_with(part); };
            constexpr std::array roles{"truth",     "ground", "label",    "annot",    "manual",
                                       "ref",       "pred",   "detect",   "hyp",      "result",
                                       "output",    "model",  "birdnet",  "hawkears", "audacity",
                                       "selection", "score",  "baseline", "candidate"};
            if (!std::ranges::any_of(roles, starts) &&
                !is_among(word, {"", "t", "d", "p", "gt", "det", "dets", "sys", "out", "true",
                                 "auto", "found", "heard", "songs"}))
                words.insert(std::move(word));
        }
        return words;
    }

    [[nodiscard]] Error other_names(const Attempt& ids) const {
        const auto image = static_cast<Index>(
            std::ranges::find_if(ids.placement, [](Index one) { return one != none; }) -
            ids.placement.begin());
        return Error(
            join_.detections.source, " and ", join_.truth.source,
            " share ids of images, but no file name: ", detected_.ids[image], " is ",
            detected_.name(image), " in one and ", truth_.name(ids.placement[image]),
            " in the other.\nIf they are the same pictures under other names, pass --join-by id");
    }

    [[nodiscard]] std::string advice(const Attempt& best) const {
        if (best.ambiguous)
            return "Several of the truth's images have such a name, so the detections must give "
                   "the folder too";
        if (best.placed == 0 && best.elsewhere)
            return "The file names are the same, but not the folders. If the pictures were only "
                   "moved, pass --join-by name";
        if (best.placed == 0 && detected_.own_ids && detected_.file.unused() && !truth_.own_ids) {
            return "The detections number their images, but this truth only names them. Give the "
                   "COCO "
                   "file that has those ids as the truth, or put file names in 'image_id'";
        }
        if (best.placed == 0) return "Are both files of the same split?";
        return concat("If nobody labelled those, pass --unlabelled skip. If they are ",
                      join_.is_sound() ? "silent" : "empty frames", ", pass --unlabelled empty",
                      join_.is_sound()  ? ", or list every recording with its duration in --uem"
                      : truth_.complete ? ""
                                        : ", or --images with the folder of pictures");
    }

    [[nodiscard]] Error stray_images(const Attempt& best) const {
        std::vector<std::string_view> strays;
        strays.reserve(best.strays.size());
        for (const Index image : best.strays) strays.emplace_back(detected_.name(image));
        std::vector<std::string> known;
        for (Index image = 0; image < std::min(truth_.size(), Index{3}); ++image) {
            const std::string& file = truth_.file[image];
            known.push_back(concat(truth_.ids[image], file.empty() ? "" : concat(" (", file, ")")));
        }
        const auto& on = join_.detections.objects.image;
        return Error(join_.detections.source, ", detection ",
                     std::ranges::find(on, best.strays.front()) - on.begin() + 1, ": ",
                     counted(strays.size(), join_.image_noun()), " cannot be found in ",
                     join_.truth.source, ": ", examples(strays), ".\nThe truth has ",
                     counted(truth_.size(), join_.image_noun()), ", such as ", examples(known),
                     ".\n", advice(best));
    }

    /// Two folders' pictures must not land on one image because they share a file name.
    void require_distinct(const Placement& placement) const {
        std::vector<Index> taken_by(truth_.size(), none);
        const auto key = [&](Index image) {
            return std::string(without_extension(portable_path(detected_.name(image))));
        };
        for (Index image = 0; image < placement.size(); ++image) {
            if (placement[image] == none) continue;
            const Index other = std::exchange(taken_by[placement[image]], image);
            if (other == none || key(other) == key(image)) continue;
            throw Error(join_.detections.source, ": both ", detected_.name(other), " and ",
                        detected_.name(image), " would be the truth's ",
                        truth_.name(placement[image]),
                        ". Use the same relative paths on both sides");
        }
    }

    Join& join_;
    const ImageList& truth_ = join_.truth.images;
    const ImageList& detected_ = join_.detections.images;
    std::vector<bool> needed_;
};

}  // namespace

std::pair<Placement, std::string> place_images(Join& join) { return ImageJoin(join).place(); }

}  // namespace detmetrics::io
