#include "io/format.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/status.h"
#include "formats/codecs.h"
#include "graphmatch/io/io.h"

namespace graphmatch {
namespace {

/// In lower case and without the dot.
std::string extensionOf(const std::filesystem::path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  return extension.empty() ? extension : extension.substr(1);
}

std::string suggestFormat(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Codec* codec : allCodecs()) {
    names.insert(names.end(), codec->traits().names.begin(), codec->traits().names.end());
  }
  return didYouMean(name, names);
}

const Codec* codecNamed(std::string_view name) {
  for (const Codec* codec : allCodecs()) {
    const std::vector<std::string_view>& names = codec->traits().names;
    if (std::find(names.begin(), names.end(), name) != names.end()) return codec;
  }
  return nullptr;
}

bool canWrite(const Codec& codec, const Model& model) {
  const Codec::Traits& traits = codec.traits();
  const Format own = model.info().format;
  return traits.reach != Codec::Reach::OwnModels || traits.format == own ||
         std::ranges::count(traits.relatives, own) > 0;
}

/// The extensions of the formats in which `model` can be written, those of its own framework first.
std::string extensionsFor(const Model& model) {
  std::vector<std::string> extensions;
  for (const Codec* codec : allCodecs()) {
    if (!canWrite(*codec, model) || codec->traits().isFolder) continue;
    const bool exclusive = codec->traits().reach == Codec::Reach::OwnModels;
    extensions.insert(exclusive ? extensions.begin() : extensions.end(), cat('.', codec->traits().names.front()));
  }
  return listAlternatives(extensions);
}

}  // namespace

const Codec& codecOf(Format format) {
  const Codecs codecs = allCodecs();
  const auto found =
      std::find_if(codecs.begin(), codecs.end(), [&](const Codec* codec) { return codec->traits().format == format; });
  GM_CHECK(found != codecs.end());
  return **found;
}

const Codec* codecOfExtension(const std::filesystem::path& path) { return codecNamed(extensionOf(path)); }

std::vector<const Codec*> readingCodecs() {
  std::vector<const Codec*> codecs;
  for (const Codec::Reach reach : {Codec::Reach::OwnModels, Codec::Reach::OthersAsView, Codec::Reach::AllModels}) {
    for (const Codec* codec : allCodecs()) {
      if (codec->traits().reach == reach) codecs.push_back(codec);
    }
  }
  return codecs;
}

std::string listAlternatives(const std::vector<std::string>& words) {
  if (words.size() < 2) return join(words, "");
  return cat(join(std::span(words).first(words.size() - 1), ", "), " or ", words.back());
}

absl::StatusOr<Format> formatNamed(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower(std::string(name));
  if (const Codec* codec = codecNamed(lower)) return codec->traits().format;
  return invalid("unknown format ", quote(name), ": expected ", listAlternatives(formatNames()), suggestFormat(lower));
}

std::vector<std::string> formatNames() {
  std::vector<std::string> names;
  for (const Codec* codec : allCodecs()) names.emplace_back(codec->traits().names.front());
  return names;
}

bool isBinary(Format format) { return !codecOf(format).traits().isText; }

bool isFolder(Format format) { return codecOf(format).traits().isFolder; }

absl::StatusOr<Format> formatToSave(const Model& model, const std::filesystem::path& path,
                                    std::optional<Format> wanted) {
  const Format own = model.info().format;
  const std::string where = path == "-" ? "" : printable(path.string()) + ": ";
  const std::string extension = extensionOf(path);
  const Codec* codec = wanted ? &codecOf(*wanted) : codecNamed(extension);
  if (!codec) {
    if (extension.empty() || extension == extensionOf(model.info().fileName)) return own;
    return invalid(where, "cannot tell the format from ", quote("." + extension),
                   "; name the format with --to, or use ", extensionsFor(model), suggestFormat(extension));
  }
  const Format format = codec->traits().format;
  if (!canWrite(*codec, model)) {
    // Several frameworks call their files .pb.
    if (!wanted && extension == extensionOf(model.info().fileName)) return own;
    if (std::ranges::count(codecOf(own).traits().relatives, format) > 0)
      return invalid(where, "a ", codec->traits().title, " needs more than a ", codecOf(own).traits().title,
                     " has; use ", extensionsFor(model));
    return absl::UnimplementedError(cat(where, "cannot write ", nameOf(own), " as ", nameOf(format),
                                        ": translating operators between frameworks is out of scope; use ",
                                        extensionsFor(model)));
  }
  return format;
}

}  // namespace graphmatch
