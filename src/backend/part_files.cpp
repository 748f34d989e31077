#include <algorithm>

#include "base/log.h"
#include "base/status.h"
#include "codecs/json/writer.h"
#include "graphmatch/backend/backend.h"
#include "graphmatch/io/io.h"

namespace graphmatch {
namespace {

void writeNames(JsonWriter& json, std::string_view key, const std::vector<std::string>& names) {
  json.key(key).beginArray();
  for (const std::string& name : names) json.value(name);
  json.endArray();
}

void writeManifest(const Parts& parts, const std::vector<std::string>& files, Output& out) {
  JsonWriter json(out, JsonStyle::pretty());
  json.beginObject();
  writeNames(json, "inputs", parts.inputs());
  writeNames(json, "outputs", parts.outputs());
  json.key("parts").beginArray();
  for (size_t i = 0; i < files.size(); ++i) {
    const Parts::Part& part = parts.parts()[i];
    json.beginObject().member("file", files[i]).member("supported", part.supported);
    writeNames(json, "inputs", part.inputs);
    writeNames(json, "outputs", part.outputs);
    json.endObject();
  }
  json.endArray().endObject();
  out.write('\n');
}

/// A model that is a folder has signatures, which no part keeps.
Format formatFor(const Model& part) {
  if (!isFolder(part.info().format)) return part.info().format;
  for (const std::string& name : formatNames()) {
    const Format format = formatNamed(name).value();
    if (isBinary(format) && !isFolder(format) && formatToSave(part, "-", format).ok()) return format;
  }
  return part.info().format;
}

/// Such as `part_03.txt`: the names sort in running order.
std::string fileName(size_t index, size_t count, Format format) {
  const std::string number = cat(index);
  const std::string padding(cat(count - 1).size() - number.size(), '0');
  return cat("part_", padding, number, '.', format == Format::Text ? "txt" : nameOf(format));
}

void warnOfOldParts(const std::filesystem::path& folder, const std::vector<std::string>& files) {
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::filesystem::path name = entry.path().filename();
    if (!name.string().starts_with("part_") || name.extension() != std::filesystem::path(files[0]).extension())
      continue;
    if (std::ranges::binary_search(files, name.string())) continue;
    return warn(quote(folder.string()), " still has other parts, such as ", quote(name.string()),
                "; go by manifest.json");
  }
}

}  // namespace

absl::Status Parts::addTo(OutputSet& outputs, const std::filesystem::path& folder) const {
  GM_RETURN_IF_ERROR(outputs.addFolder(folder));
  std::vector<std::string> files;
  for (size_t index = 0; index < parts_.size(); ++index) {
    GM_ASSIGN_OR_RETURN(const std::unique_ptr<Model> part, model(index));
    const Format written = formatFor(*part);
    files.push_back(fileName(index, parts_.size(), written));
    GM_RETURN_IF_ERROR(addModel(*part, folder / files.back(), outputs, {.format = written, .mayReplaceInput = false}));
  }
  if (!files.empty()) warnOfOldParts(folder, files);
  return outputs.add(folder / "manifest.json", [&](Output& out) {
    writeManifest(*this, files, out);
    return absl::OkStatus();
  });
}

}  // namespace graphmatch
