#include <filesystem>

#include "bindings.h"
#include "graphmatch/io/io.h"
#include "invocation.h"

namespace gm::python {
namespace {

using graphmatch::Bytes;

graphmatch::LoadOptions loadOptionsIn(nb::handle words) {
  return std::get<InfoOptions>(CommandLine(words).parse()).input.load;
}

HeldModel hold(std::unique_ptr<graphmatch::Model> model, std::optional<WatchedFile> own = std::nullopt) {
  HeldModel::Files files{std::move(own)};
  for (const std::filesystem::path& path : graphmatch::dataFilesOf(*model))
    files.data.emplace_back(std::filesystem::absolute(path));
  return HeldModel(std::move(model), std::move(files));
}

HeldModel readFile(std::filesystem::path path, const graphmatch::LoadOptions& options) {
  std::error_code missing;
  if (std::filesystem::is_regular_file(path / "saved_model.pb", missing)) path /= "saved_model.pb";
  if (!std::filesystem::is_regular_file(path, missing)) return hold(orFail(graphmatch::loadModel(path, options)));
  const Bytes bytes = copiedIfSmall(orFail(Bytes::fromFile(path)));
  std::optional<WatchedFile> own;
  if (bytes.fileRange()) own.emplace(path, bytes);
  return hold(orFail(graphmatch::loadModel(bytes, path, options)), std::move(own));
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
  return withoutGil(
      [&](const Capture&) { return hold(orFail(graphmatch::loadModel(Bytes(std::string(view)), file, options))); });
}

}  // namespace

void bindLoading(nb::module_& module) {
  module.def("load_file", loadFile);
  module.def("load_bytes", loadBytes);
  module.def("empty_model", [] { return HeldModel(std::make_unique<graphmatch::Model>()); });
}

}  // namespace gm::python
