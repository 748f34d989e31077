#include "frameworks/torch/write/module_file.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <system_error>

#include "base/log.h"
#include "base/output/paths.h"
#include "base/status.h"
#include "codecs/zip/reader.h"
#include "frameworks/torch/write/module_source.h"

namespace graphmatch::pt2 {
namespace {

namespace fs = std::filesystem;

fs::path moduleOf(const fs::path& archive) { return archive.parent_path() / (archive.stem().string() + "_ops.py"); }

bool hasMergedOperators(const fs::path& archive) {
  std::error_code missing;
  if (!fs::is_regular_file(archive, missing)) return false;
  const absl::StatusOr<ZipReader> zip = ZipReader::open(Bytes::fromFile(archive).value_or(Bytes()));
  const auto holdsBodies = [](const ZipEntry& entry) {
    return entry.name.find("/graphmatch_ops.") != std::string_view::npos;
  };
  return zip.ok() && std::any_of(zip->entries().begin(), zip->entries().end(), holdsBodies);
}

/// Whether `module` goes with another archive too, as `a_ops.py` does with `a.pt2` and `a.bin`.
bool servesAnother(const fs::path& module, const fs::path& archive) {
  const fs::path replaced = realPathOf(archive);
  std::error_code error;
  for (const fs::path& name :
       std::set{realPathOf(module.parent_path() / ".") / module.filename(), realPathOf(module)}) {
    for (fs::directory_iterator other(name.parent_path(), error), end; other != end; other.increment(error)) {
      if (moduleOf(*other) == name && realPathOf(*other) != replaced && hasMergedOperators(*other)) return true;
    }
  }
  return false;
}

/// What `module` must hold, given what is there now.
absl::StatusOr<std::string> contentFor(const fs::path& module, const std::string& source, const fs::path& archive) {
  std::error_code missing;
  if (!fs::is_regular_file(module, missing)) return source;
  GM_ASSIGN_OR_RETURN(const Bytes earlier, Bytes::fromFile(module));
  // The user did not name this file, so only an earlier module may be replaced. Its first line tells.
  if (!earlier.empty() && !earlier.view().starts_with(source.substr(0, source.find('\n')))) {
    return invalid("its operators belong in ", printable(module.string()),
                   ", which holds something else; move that, or pick another output name");
  }
  return servesAnother(module, archive) ? withDefinitionsOf(source, earlier.view()) : source;
}

absl::Status addModuleAt(const fs::path& module, const std::string& source, const Destination& archive) {
  GM_ASSIGN_OR_RETURN(const std::string content, contentFor(module, source, archive.path));
  archive.outputs->assume(
      [=, path = archive.path] { return contentFor(module, source, path).value_or("") == content; });
  const auto produce = [&](Output& out) {
    out.write(content);
    return absl::OkStatus();
  };
  const auto announce = [module](uint64_t /*size*/) {
    logAt(LogLevel::Info, "wrote ", printable(module.string()), "; import it before torch.export.load");
  };
  OutputSet::FileOptions options{.role = OutputSet::Role::Derived, .onCommit = announce};
  // Whoever may read the other archive needs the module too.
  if (isVacant(module) || !servesAnother(module, archive.path)) options.permissionsOf = archive.path;
  return archive.outputs->add(module, produce, options);
}

}  // namespace

std::vector<fs::path> existingModulesOf(const fs::path& archive) {
  if (archive.empty()) return {};
  std::vector<fs::path> modules = {moduleOf(archive), moduleOf(realPathOf(archive))};
  std::erase_if(modules, isVacant);
  return modules;
}

absl::Status addModule(const std::string& source, const Destination& archive) {
  if (archive.kind == Destination::Kind::Undecided) return absl::OkStatus();
  if (archive.kind == Destination::Kind::Stream) {
    return invalid("a .pt2 with merged operators needs a Python module beside it; write it to a file");
  }
  std::set<fs::path> written;
  for (const fs::path& name : archive.names()) {
    const fs::path module = moduleOf(name);
    if (written.insert(realPathOf(module)).second) GM_RETURN_IF_ERROR(addModuleAt(module, source, archive));
  }
  return absl::OkStatus();
}

}  // namespace graphmatch::pt2
