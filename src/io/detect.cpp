#include "io/detect.h"

#include <algorithm>
#include <array>
#include <span>
#include <system_error>

#include "base/encoding.h"
#include "base/status.h"
#include "io/format.h"

namespace graphmatch {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kWebPage = "a web page, not a model; download the file itself instead of its page";
constexpr std::string_view kCompressed = "a compressed file, not a model; unpack it first";

/// What a download gives in place of the model.
constexpr std::array kWrappers = {
    Lookalike{0, "version https://git-lfs", "a Git LFS pointer, not the model itself; fetch it with 'git lfs pull'"},
    Lookalike{0, "<!DOCTYPE", kWebPage},
    Lookalike{0, "<!doctype", kWebPage},
    Lookalike{0, "<html", kWebPage},
    Lookalike{0, "\x1f\x8b", kCompressed},
    Lookalike{0, "\xfd\x37zXZ", kCompressed},
    Lookalike{0, "\x28\xb5\x2f\xfd", kCompressed},
    Lookalike{4, "1AY&SY", kCompressed},
    Lookalike{257, "ustar\0"sv, "a tar archive, not a model; unpack it first"},
    Lookalike{257, "ustar  \0"sv, "a tar archive, not a model; unpack it first"},
};

constexpr std::array kViews = {
    Lookalike{0, "digraph ", "a Graphviz drawing, which cannot be read back; pass the model that it shows"},
    Lookalike{0, "{", "JSON, which is only written, for Model Explorer; pass the model itself"},
};

const Lookalike* findAmong(std::span<const Lookalike> kinds, std::string_view content) {
  for (const Lookalike& kind : kinds) {
    if (content.substr(std::min(kind.offset, content.size())).starts_with(kind.magic)) return &kind;
  }
  return nullptr;
}

/// The kind of file that `content` is known to be instead of a model; or null.
const Lookalike* findLookalike(std::string_view content) {
  if (const Lookalike* kind = findAmong(kWrappers, content)) return kind;
  if (const Lookalike* kind = findAmong(foreignFormats(), content)) return kind;
  for (const Codec* codec : allCodecs()) {
    if (const Lookalike* kind = findAmong(codec->traits().lookalikes, content)) return kind;
  }
  return nullptr;
}

absl::Status notAModel(std::string_view content, const Codec* claimed) {
  std::string_view what = isText(decodeStart(content)) ? "plain text" : "binary data of an unknown kind";
  if (content.empty()) what = "an empty file";
  if (claimed && !claimed->mismatch(content).empty()) return invalid(what, claimed->mismatch(content));
  std::vector<std::string> titles;
  for (const Codec* codec : readingCodecs()) titles.emplace_back(codec->traits().title);
  return invalid(what, ", not a ", listAlternatives(titles), "; check the path");
}

}  // namespace

absl::StatusOr<const Codec*> detectCodec(std::string_view content, const Codec* claimed) {
  if (const Lookalike* kind = findLookalike(content)) return invalid("this is ", kind->diagnosis);
  const Codec* surest = nullptr;
  Confidence highest = Confidence::None;
  for (const Codec* codec : readingCodecs()) {
    const Confidence confidence = codec->recognise(content);
    if (confidence == Confidence::Certain) return codec;
    // Where several could read it, the name decides, and else the most general.
    const bool isBetterGuess = confidence == Confidence::Possible && highest == confidence && surest != claimed;
    if (confidence <= highest && !isBetterGuess) continue;
    surest = codec;
    highest = confidence;
  }
  // Views come last, since a model may start with a brace too.
  if (const Lookalike* view = findAmong(kViews, content)) return invalid("this is ", view->diagnosis);
  for (const Codec* codec : allCodecs()) {
    const std::string_view diagnosis = highest < Confidence::Likely ? codec->diagnose(content) : "";
    if (!diagnosis.empty()) return invalid("this is ", diagnosis);
  }
  if (highest == Confidence::None) return notAModel(content, claimed);
  if (highest == Confidence::Likely || surest == claimed) return surest;
  // A guess is not good enough for a file that is empty, or that is named as another kind of model.
  const bool namedAsModel = claimed && claimed->traits().reach != Codec::Reach::ViewOnly;
  if (content.empty() || namedAsModel) return notAModel(content, claimed);
  return surest;
}

std::filesystem::path fileToRead(const std::filesystem::path& path, Codecs codecs) {
  std::error_code missing;
  if (path == "-" || !std::filesystem::is_directory(path, missing)) return path;
  for (const Codec* codec : codecs) {
    if (const std::optional<std::filesystem::path> file = codec->fileIn(path)) return *file;
  }
  return path;
}

}  // namespace graphmatch
