#include "frameworks/tensorflow/write/folder.h"

#include <algorithm>
#include <filesystem>

#include "base/failure.h"
#include "frameworks/tensorflow/file/node_def.h"
#include "frameworks/tensorflow/file/tensor_proto.h"

namespace graphmatch::tensorflow {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWriteGraphDef = "; write it as a .pb or a .pbtxt";

bool hasFixedMoreSizes(const Value& input) {
  const std::optional<std::string_view> attribute = NodeDef::parse(input.source()).attribute("shape");
  const std::optional<Shape> stated = attribute ? readShape(contentOf(*attribute, attr_value::kShape)) : std::nullopt;
  const std::optional<Shape>& shape = input.type().shape;
  const auto countFixed = [](const Shape& sizes) { return std::ranges::count_if(sizes, &Dim::isStatic); };
  return shape && (!stated || shape->size() != stated->size() || countFixed(*shape) != countFixed(*stated));
}

void copyCompanion(const fs::path& from, const fs::path& to, OutputSet& outputs) {
  std::error_code missing;
  if (fs::equivalent(from, to, missing)) return;
  if (fs::is_directory(from, missing)) return orFail(outputs.addFolder(to));
  const Bytes bytes = orFail(Bytes::fromFile(from));
  const auto copy = [&](Output& out) {
    out.stream(bytes);
    return out.flush();
  };
  orFail(outputs.add(to, copy, {.role = OutputSet::Role::Derived}));
}

}  // namespace

void checkInterfaceStays(const Model& model, const SourceFile& file) {
  ViewSet names;
  for (const Value* output : model.graph().outputs()) names.insert(output->name());
  for (const std::string_view name : file.publicNames) {
    if (!names.contains(name))
      fail("the SavedModel relies on ", quote(name), ", which the graph no longer gives", kWriteGraphDef);
  }
  for (const Value* input : model.graph().inputs()) {
    if (input->role() == Role::Input && (input->source().empty() || hasFixedMoreSizes(*input)))
      fail("the input ", quote(input->name()), " is no longer as the signatures of the SavedModel state it",
           kWriteGraphDef);
  }
}

void addFolder(const SourceFile& file, const Destination& destination, const OutputSet::Producer& produce,
               bool isUnchanged) {
  OutputSet& outputs = *destination.outputs;
  const fs::path& folder = destination.path;
  std::error_code missing;
  if (!file.text.empty() && fs::exists(folder / "saved_model.pb", missing) &&
      !fs::equivalent(folder, file.folder, missing))
    fail(
        "it has a saved_model.pb, which TensorFlow would load instead of the saved_model.pbtxt; choose another folder");
  orFail(outputs.addFolder(folder));
  for (const fs::path& companion : file.companions) {
    if (isUnchanged || companion != "fingerprint.pb")
      copyCompanion(file.folder / companion, folder / companion, outputs);
  }
  orFail(outputs.add(folder / (file.text.empty() ? "saved_model.pb" : "saved_model.pbtxt"), produce,
                     {.role = OutputSet::Role::Model}));
}

}  // namespace graphmatch::tensorflow
