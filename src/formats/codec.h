#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/bytes.h"
#include "graphmatch/base/output_set.h"
#include "graphmatch/formats/view.h"
#include "graphmatch/ir/model.h"

namespace graphmatch {

namespace explorer {
class Drawing;
}

/// How sure a codec is that some bytes are its own.
enum class Confidence : uint8_t {
  None,
  Possible,  ///< They could be read, but so could junk. A file that is named as another format is not read so.
  Likely,    ///< They have the format's structure.
  Certain,   ///< They have its magic number.
};

/// What a model is read from.
struct ModelSource {
  Bytes bytes;
  std::filesystem::path path;         ///< Files that go with the model are sought beside it.
  std::string shown;                  ///< What messages call it.
  std::string program;                ///< Which of several; empty for the default.
  std::filesystem::path weightsFile;  ///< Empty for the default.
};

/// Where a model is written to.
struct Destination {
  enum class Kind : uint8_t {
    File,       ///< Further files may be added to `outputs`.
    Stream,     ///< There is no place for further files.
    Undecided,  ///< A trial of whether the model could be written at all. Further files are made and discarded.
  };

  Kind kind;

  /// Writes the model's own file.
  std::function<absl::Status(const OutputSet::Producer&)> write;

  /// For a File.
  OutputSet* outputs = nullptr;
  std::filesystem::path path;

  /// The paths by which a File can be opened afterwards: the real one, and then `path` if that is a symbolic link.
  /// What goes with the model has to be found from each.
  std::vector<std::filesystem::path> names() const;
};

struct EncodeOptions {
  const ViewOptions& view;
  bool forceReencode = false;
};

/// A file that goes with a model.
struct Companion {
  std::filesystem::path path;
  OutputSet::Role role;
};

/// A kind of file that is often handed over in place of a model.
struct Lookalike {
  size_t offset;               ///< Where `magic` is.
  std::string_view magic;      ///< The bytes that give it away.
  std::string_view diagnosis;  ///< What it is and what to do about it, after "this is".
};

/// Reads and writes one Format.
class Codec {
 public:
  /// From the most particular format to the most general.
  enum class Reach : uint8_t {
    OwnModels,     ///< It writes only the models that it read, and those of its `relatives`.
    OthersAsView,  ///< It writes other models too, with what it cannot hold left out.
    AllModels,     ///< It reads and writes models of any dialect.
    ViewOnly,      ///< It writes any model and reads none.
  };

  struct Traits {
    Format format;
    std::vector<std::string_view> names;  ///< For `--to` and as extensions, in lower case; the usual one first.
    std::string_view title;               ///< What messages call such a file, after "a".
    Reach reach;
    bool isText = false;                ///< If so, `limits::kTextModelBytes` applies.
    bool holdsPrograms = false;         ///< Whether a file may have several to pick from.
    std::vector<Lookalike> lookalikes;  ///< The framework's other files, which are refused with advice.
    std::vector<Format> relatives;      ///< The framework's other formats, whose models it writes too.
    bool isFolder = false;
    bool takesWeightsFile = false;
  };

  explicit Codec(Traits traits) : traits_(std::move(traits)) {}
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  const Traits& traits() const { return traits_; }

  /// Judges the content of a file. Of a long stream, that is only the first megabytes.
  virtual Confidence recognise(std::string_view /*content*/) const { return Confidence::None; }

  /// For a file of the framework that is no model and has no magic number: what it is and what to do about it, after
  /// "this is". Otherwise empty.
  virtual std::string_view diagnose(std::string_view /*content*/) const { return {}; }

  /// The file to read, if `folder` is a model in this format.
  virtual std::optional<std::filesystem::path> fileIn(const std::filesystem::path& /*folder*/) const { return {}; }

  /// What to say of a file that is named as this format but is not, after such words as "plain text". Empty if there
  /// is nothing particular.
  virtual std::string_view mismatch(std::string_view /*content*/) const { return {}; }

  /// Reads what `recognise` accepted. An error starts with `source.shown`.
  virtual absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source) const;

  /// The other files of a model that `read` made from `path`, which is empty if it is not known.
  virtual std::vector<Companion> companions(const Model& /*model*/, const std::filesystem::path& /*path*/) const {
    return {};
  }

  /// Writes `model` and what goes with it. An error need not name the destination.
  virtual absl::Status write(const Model& model, const Destination& destination,
                             const EncodeOptions& options) const = 0;

  /// About how large the model's own file will be.
  virtual uint64_t estimateSize(const Model& model) const;

  /// How the models that it reads are drawn in Model Explorer; null for the default way.
  virtual const explorer::Drawing* drawing() const { return nullptr; }

 private:
  Traits traits_;
};

/// `model`, or its error after the name of its file. A line and a column go straight after the name.
absl::StatusOr<std::unique_ptr<Model>> located(const ModelSource& source, absl::StatusOr<std::unique_ptr<Model>> model);

/// `model`, or its error with `prefix` before the message.
absl::StatusOr<std::unique_ptr<Model>> prefixed(std::string_view prefix, absl::StatusOr<std::unique_ptr<Model>> model);

}  // namespace graphmatch
