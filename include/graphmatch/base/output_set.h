#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include <absl/status/status.h>

#include "graphmatch/base/abi.h"
#include "graphmatch/base/output.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// The files of one write, which appear together at `commit` or not at all. Until then nothing on disk changes. No
/// file may be an input, or another file of the set, under any name.
class OutputSet {
 public:
  /// What a file is for, which decides what it may replace.
  enum class Role : uint8_t {
    Other,    ///< It replaces any file but an input.
    Model,    ///< It may also replace the input model.
    Derived,  ///< It goes with a model and can be made again from it. It may replace such a file of the input.
    Data,     ///< It holds part of a model. It replaces nothing, since another model may need what is there.
  };

  struct FileOptions {
    Role role = Role::Other;

    /// What messages call the file, such as the flag that named it; by default its path.
    std::string label;

    /// If there is a file at this path, its permissions are taken. Otherwise a replaced file's are kept.
    std::filesystem::path permissionsOf;

    /// Called with the number of bytes on disk as it grows, and with the whole once the set is in place.
    std::function<void(uint64_t)> onProgress;
    std::function<void(uint64_t)> onCommit;
  };

  /// Writes the content of one file.
  using Producer = std::function<absl::Status(Output&)>;

  /// Adds files to the set.
  using Step = std::function<absl::Status()>;

  OutputSet();
  OutputSet(const OutputSet&) = delete;
  OutputSet& operator=(const OutputSet&) = delete;

  /// Discards what was not committed.
  ~OutputSet();

  /// Declares an input, which need not exist. "-" is the file behind standard input. Call it before adding files.
  void protect(const std::filesystem::path& path, Role role = Role::Other);

  /// Runs `step`. If it fails, what it added is dropped. If another program takes a name that it found free, `commit`
  /// drops what it added and runs it again, so whatever it refers to must last until then. Steps do not nest.
  absl::Status stage(Step step);

  /// Runs `step` and fails as `stage` would, short of running out of space, but stores nothing. Its files only
  /// reserve their names.
  absl::Status rehearse(const Step& step);

  /// Adds a file, which `produce` writes at once. A symbolic link is followed. "-" (standard output), pipes and
  /// devices are written directly, and cannot be taken back.
  absl::Status add(const std::filesystem::path& path, const Producer& produce, const FileOptions& options);
  absl::Status add(const std::filesystem::path& path, const Producer& produce);

  /// Adds a folder and those above it, as far as they are missing, so that files can be added in it.
  absl::Status addFolder(const std::filesystem::path& path);

  /// Adds a symbolic link to `target` under a name that is free.
  absl::Status addLink(const std::filesystem::path& path, const std::filesystem::path& target);

  /// Whether nothing has this name: on disk, among the inputs or in the set.
  bool isFree(const std::filesystem::path& path) const;

  /// Whether the file at `path` already holds the `size` bytes of `produce`. If so, it counts as an input from now on.
  /// A rehearsal compares only the size.
  bool reuse(const std::filesystem::path& path, uint64_t size, const Producer& produce);

  /// States a fact about other files on which the running step relies. If it has ceased to hold by the time of
  /// `commit`, the step is run again.
  void assume(std::function<bool()> fact);

  /// Puts everything in place, a model after the files that go with it, or else restores what was there. Sets that
  /// commit to one folder take turns. Call it at most once.
  absl::Status commit();

 private:
  class GRAPHMATCH_HIDDEN State;
  std::unique_ptr<State> state_;
};

}  // namespace graphmatch
#pragma GCC visibility pop
