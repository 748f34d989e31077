#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <list>
#include <set>
#include <system_error>
#include <utility>
#include <vector>

#include "base/output/changes.h"
#include "base/output/name_claims.h"
#include "base/output/paths.h"
#include "base/output/sinks.h"
#include "base/status.h"
#include "graphmatch/base/output_set.h"

namespace graphmatch {

namespace fs = std::filesystem;

namespace {

// An open file has no name, so a kill leaves nothing of it. But a model may have more files than a process can open.
constexpr size_t kMostOpenFiles = 64;

// A commit is tried again when another program has taken one of its names in the meantime.
constexpr int kMostCommitAttempts = 100;

absl::Status checkAccess(const fs::path& shown, const fs::path& path, int mode) {
  return ::access(path.c_str(), mode) == 0 ? absl::OkStatus() : cannotWrite(shown, errno);
}

/// Whether a file that may be replaced is at `path`, or an error if `path` cannot be a file.
absl::StatusOr<bool> findReplaceable(const fs::path& path) {
  struct stat info {};
  const bool exists = ::stat(path.c_str(), &info) == 0;
  if (!exists && errno != ENOENT) return cannotWrite(path, errno);
  if (S_ISDIR(info.st_mode) || !path.has_filename()) return cannotWrite(path, EISDIR);
  if (exists) GM_RETURN_IF_ERROR(checkAccess(path, path, W_OK));
  return exists;
}

absl::Status produceWhole(const OutputSet::Producer& produce, Output& out) {
  GM_RETURN_IF_ERROR(produce(out));
  return out.flush();
}

absl::Status produceAndDiscard(const OutputSet::Producer& produce) {
  NullOutput out;
  return produceWhole(produce, out);
}

}  // namespace

class OutputSet::State {
 public:
  void protect(const fs::path& path, Role role) { claims_.protect(path, role); }
  absl::Status run(Step step, bool rehearsed);
  absl::Status add(const fs::path& path, const Producer& produce, const FileOptions& options);
  absl::Status addFolder(const fs::path& path);
  absl::Status addLink(const fs::path& path, const fs::path& target);
  bool isFree(const fs::path& path) const { return claims_.isFree(path); }
  bool reuse(const fs::path& path, uint64_t size, const Producer& produce);
  void assume(std::function<bool()> fact);
  absl::Status commit();

 private:
  /// The order of a commit: each thing appears after those that it needs.
  enum class Turn : uint8_t { Folder, Companion, Main };

  struct Change {
    std::unique_ptr<FileChange> action;
    Turn turn;
  };

  /// What one step added.
  struct Batch {
    Step step;
    bool rehearsed = false;
    std::vector<Change> changes;
    std::set<fs::path> foldersToLock;
    std::vector<std::function<bool()>> facts;
    std::vector<std::function<void()>> onCommit;
  };

  absl::Status fill(Batch& batch);
  void discard(Batch& batch);
  absl::Status checkFolderOf(const fs::path& path) const;
  absl::Status addStream(const fs::path& path, const Producer& produce, const FileOptions& options);
  absl::Status addFile(const fs::path& path, const Producer& produce, const FileOptions& options);
  absl::Status writeContent(OutputFile& file, const Producer& produce, const FileOptions& options);
  void record(std::unique_ptr<FileChange> action, Turn turn);
  absl::StatusOr<Batch*> tryToCommit();
  absl::StatusOr<Batch*> applyChanges();

  NameClaims claims_;
  std::list<Batch> batches_{1};  // The first has what was added outside any step.
  Batch* current_ = &batches_.front();
  size_t fileCount_ = 0;
};

absl::Status OutputSet::State::run(Step step, bool rehearsed) {
  return fill(batches_.emplace_back(Batch{.step = std::move(step), .rehearsed = rehearsed}));
}

absl::Status OutputSet::State::fill(Batch& batch) {
  Batch* const outer = std::exchange(current_, &batch);
  absl::Status status = batch.step();
  current_ = outer;
  if (!status.ok()) discard(batch);
  return status;
}

void OutputSet::State::discard(Batch& batch) {
  claims_.release(&batch);
  batch = Batch{.step = std::move(batch.step), .rehearsed = batch.rehearsed};
}

/// The folder must be there, or be one of the set's.
absl::Status OutputSet::State::checkFolderOf(const fs::path& path) const {
  const fs::path folder = path.parent_path() / ".";
  if (claims_.hasFolder(realPathOf(folder))) return absl::OkStatus();
  return checkAccess(path, folder, W_OK | X_OK);
}

void OutputSet::State::record(std::unique_ptr<FileChange> action, Turn turn) {
  if (!current_->rehearsed) current_->changes.push_back({std::move(action), turn});
}

absl::Status OutputSet::State::add(const fs::path& path, const Producer& produce, const FileOptions& options) {
  GM_RETURN_IF_ERROR(claims_.claimFile(path, options, current_));
  return options.role != Role::Data && isStream(path) ? addStream(path, produce, options)
                                                      : addFile(path, produce, options);
}

absl::Status OutputSet::State::addStream(const fs::path& path, const Producer& produce, const FileOptions& options) {
  if (current_->rehearsed) {
    // Opening a pipe would wait for its reader, and closing it would end the reading.
    if (path != "-") GM_RETURN_IF_ERROR(checkAccess(path, path, W_OK));
    return produceAndDiscard(produce);
  }
  GM_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> stream, OutputFile::create(path));
  return writeContent(*stream, produce, options);
}

absl::Status OutputSet::State::addFile(const fs::path& path, const Producer& produce, const FileOptions& options) {
  GM_ASSIGN_OR_RETURN(const bool exists, findReplaceable(path));
  GM_RETURN_IF_ERROR(checkFolderOf(followLinks(path)));
  const bool replaces = exists && options.role != Role::Data;
  const fs::path target = realPathOf(path);
  GM_ASSIGN_OR_RETURN(std::unique_ptr<StagedFile> file, StagedFile::create(path, target, replaces));
  if (current_->rehearsed) return produceAndDiscard(produce);

  if (replaces) file->takePermissionsOf(target);
  if (!options.permissionsOf.empty()) file->takePermissionsOf(options.permissionsOf);
  GM_RETURN_IF_ERROR(writeContent(file->content(), produce, options));
  ++fileCount_;
  if (fileCount_ > kMostOpenFiles) GM_RETURN_IF_ERROR(file->prepare());
  if (options.role != Role::Data) current_->foldersToLock.insert(nearestExisting(target.parent_path()));
  const bool isCompanion = options.role == Role::Data || options.role == Role::Derived;
  record(std::move(file), isCompanion ? Turn::Companion : Turn::Main);
  return absl::OkStatus();
}

absl::Status OutputSet::State::writeContent(OutputFile& file, const Producer& produce, const FileOptions& options) {
  file.onProgress(options.onProgress);
  GM_RETURN_IF_ERROR(produceWhole(produce, file));
  if (options.onCommit) current_->onCommit.emplace_back(std::bind_front(options.onCommit, file.position()));
  return absl::OkStatus();
}

absl::Status OutputSet::State::addFolder(const fs::path& path) {
  const auto refuse = [&](int cause) {
    return invalid(printable(path.string()), ": cannot make the folder: ", std::generic_category().message(cause));
  };
  const fs::path folder = realPathOf(path);
  fs::path above = nearestExisting(folder);
  std::error_code error;
  if (!fs::is_directory(above, error)) return refuse(ENOTDIR);
  if (above == folder) return absl::OkStatus();
  if (::access(folder.c_str(), F_OK) != 0 && errno != ENOENT) return refuse(errno);
  if (::access(above.c_str(), W_OK | X_OK) != 0) return refuse(errno);
  for (const fs::path& name : folder.lexically_relative(above)) {
    above /= name;
    if (!claims_.claimFolder(above, path, current_)) return refuse(EEXIST);
    record(folderToMake(above), Turn::Folder);
  }
  return absl::OkStatus();
}

absl::Status OutputSet::State::addLink(const fs::path& path, const fs::path& target) {
  GM_RETURN_IF_ERROR(checkFolderOf(path));
  const fs::path folder = realPathOf(path.parent_path() / ".");
  const fs::path link = folder / path.filename();
  if (!claims_.claimLink(link, path, current_)) return cannotWrite(path, EEXIST);
  record(linkToMake(link, realPathOf(target).lexically_relative(folder)), Turn::Companion);
  return absl::OkStatus();
}

bool OutputSet::State::reuse(const fs::path& path, uint64_t size, const Producer& produce) {
  const std::vector<FileKey> keys = keysOf(path, STDIN_FILENO);
  if (claims_.hasAnyOf(keys)) return false;
  std::error_code error;
  if (fs::file_size(path, error) != size || error) return false;
  absl::StatusOr<Bytes> existing = Bytes::fromFile(path);
  if (!existing.ok()) return false;
  ComparingOutput comparison(*std::move(existing));
  const absl::Status same = current_->rehearsed ? produceAndDiscard(produce) : produceWhole(produce, comparison);
  if (!same.ok()) return false;
  protect(path, Role::Data);
  // Another program may have put it there in a commit that it then undoes.
  assume([path, keys] { return keysOf(path, STDIN_FILENO) == keys; });
  return true;
}

void OutputSet::State::assume(std::function<bool()> fact) {
  if (!current_->rehearsed) current_->facts.push_back(std::move(fact));
}

absl::Status OutputSet::State::commit() {
  for (int attempt = 0; attempt < kMostCommitAttempts; ++attempt) {
    GM_ASSIGN_OR_RETURN(Batch* const outdated, tryToCommit());
    if (!outdated) {
      for (const Batch& batch : batches_) {
        for (const auto& report : batch.onCommit) report();
      }
      batches_.clear();
      return absl::OkStatus();
    }
    if (!outdated->step) break;
    discard(*outdated);
    GM_RETURN_IF_ERROR(fill(*outdated));
  }
  return absl::AbortedError("another program is writing files of the same names");
}

/// Null if everything is in place. Otherwise nothing is, and the result is the batch that has been overtaken.
absl::StatusOr<OutputSet::State::Batch*> OutputSet::State::tryToCommit() {
  std::set<fs::path> folders;
  size_t parts = 0;
  for (Batch& batch : batches_) {
    folders.insert(batch.foldersToLock.begin(), batch.foldersToLock.end());
    parts += batch.changes.size() + batch.facts.size();
  }
  if (parts == 1) folders.clear();  // One rename is atomic by itself.
  const FolderLocks locks(folders);
  for (Batch& batch : batches_) {
    if (!std::all_of(batch.facts.begin(), batch.facts.end(), [](const auto& holds) { return holds(); })) return &batch;
    for (const Change& change : batch.changes) GM_RETURN_IF_ERROR(change.action->prepare());
  }
  return applyChanges();
}

absl::StatusOr<OutputSet::State::Batch*> OutputSet::State::applyChanges() {
  std::vector<FileChange*> applied;
  for (const Turn turn : {Turn::Folder, Turn::Companion, Turn::Main}) {
    for (Batch& batch : batches_) {
      for (const Change& change : batch.changes) {
        if (change.turn != turn) continue;
        absl::Status status = change.action->apply();
        if (status.ok()) {
          applied.push_back(change.action.get());
          continue;
        }
        std::for_each(applied.rbegin(), applied.rend(), std::mem_fn(&FileChange::undo));
        if (absl::IsAlreadyExists(status) && batch.step) return &batch;
        return status;
      }
    }
  }
  return nullptr;
}

OutputSet::OutputSet() : state_(std::make_unique<State>()) {}

OutputSet::~OutputSet() = default;

void OutputSet::protect(const fs::path& path, Role role) { state_->protect(path, role); }

absl::Status OutputSet::stage(Step step) { return state_->run(std::move(step), /*rehearsed=*/false); }

absl::Status OutputSet::rehearse(const Step& step) { return state_->run(step, /*rehearsed=*/true); }

absl::Status OutputSet::add(const fs::path& path, const Producer& produce, const FileOptions& options) {
  return state_->add(path, produce, options);
}

absl::Status OutputSet::add(const fs::path& path, const Producer& produce) { return add(path, produce, {}); }

absl::Status OutputSet::addFolder(const fs::path& path) { return state_->addFolder(path); }

absl::Status OutputSet::addLink(const fs::path& path, const fs::path& target) { return state_->addLink(path, target); }

bool OutputSet::isFree(const fs::path& path) const { return state_->isFree(path); }

bool OutputSet::reuse(const fs::path& path, uint64_t size, const Producer& produce) {
  return state_->reuse(path, size, produce);
}

void OutputSet::assume(std::function<bool()> fact) { state_->assume(std::move(fact)); }

absl::Status OutputSet::commit() { return state_->commit(); }

}  // namespace graphmatch
