#include <filesystem>

#include "bindings.h"
#include "graphmatch/io/io.h"
#include "invocation.h"

namespace gm::python {
namespace {

using graphmatch::Bytes;

/// A file up to this size is copied, since a notebook often exports to the same path again while a model is alive.
constexpr size_t kLargestCopiedFile = size_t{256} << 20;

graphmatch::LoadOptions loadOptionsIn(nb::handle words) {
  return std::get<InfoOptions>(CommandLine(words).parse()).input.load;
}

HeldModel readFile(const std::string& path, const graphmatch::LoadOptions& options) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return HeldModel(orFail(graphmatch::loadModel(path, options)));
  Bytes bytes = orFail(Bytes::fromFile(path));
  std::optional<MappedFile> file;
  if (bytes.size() <= kLargestCopiedFile) {
    bytes = Bytes(std::string(bytes.view()));
  } else if (bytes.fileRange()) {
    file.emplace(bytes, path);
  }
  return HeldModel(orFail(graphmatch::loadModel(bytes, path, options)), std::move(file));
}

HeldModel loadFile(nb::handle path, nb::handle words) {
  const std::string file = fromStr(path);
  const graphmatch::LoadOptions options = loadOptionsIn(words);
  return withoutGil([&](const Capture&) { return readFile(file, options); });
}

HeldModel loadBytes(const nb::bytes& content, nb::handle path, nb::handle words) {
  const std::string file = fromStr(path);
  const graphmatch::LoadOptions options = loadOptionsIn(words);
  const std::string_view view(content.c_str(), content.size());
  return withoutGil([&](const Capture&) {
    return HeldModel(orFail(graphmatch::loadModel(Bytes(std::string(view)), file, options)));
  });
}

}  // namespace

void bindLoading(nb::module_& module) {
  module.def("load_file", loadFile);
  module.def("load_bytes", loadBytes);
  module.def("empty_model", [] { return HeldModel(std::make_unique<graphmatch::Model>()); });
}

}  // namespace gm::python
