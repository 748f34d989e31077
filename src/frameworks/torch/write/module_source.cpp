#include "frameworks/torch/write/module_source.h"

#include <span>

#include "base/embedded.h"
#include "base/string_map.h"
#include "base/text.h"
#include "codecs/json/writer.h"

namespace graphmatch {

/// The text of ops_module.py.
std::span<const EmbeddedFile> pt2OperatorModule();

}  // namespace graphmatch

namespace graphmatch::pt2 {
namespace {

constexpr std::string_view kDefinitionsStart = "DEFINITIONS: list[str] = [";

/// The lines of a module's definitions, each with the line break before it.
std::string_view definitionLines(std::string_view module) {
  const size_t slot = module.find(kDefinitionsStart);
  if (slot == std::string_view::npos) return {};
  const std::string_view rest = module.substr(slot + kDefinitionsStart.size());
  const size_t end = rest.find("\n]");
  return end == std::string_view::npos ? std::string_view() : rest.substr(0, end);
}

}  // namespace

std::string pythonModule(const std::vector<std::string>& definitions) {
  const std::string_view module = pt2OperatorModule().front().text;
  const size_t slot = module.find(kDefinitionsStart) + kDefinitionsStart.size();
  std::string text(module.substr(0, slot));
  // The definitions are ASCII, and a JSON string of ASCII is also a Python string.
  ViewSet seen;
  for (const std::string& definition : definitions) {
    if (seen.insert(definition).second) append(text, "\n    ", jsonString(definition), ',');
  }
  return cat(text, '\n', module.substr(slot));
}

std::string withDefinitionsOf(std::string_view module, std::string_view earlier) {
  const std::string_view own = definitionLines(module);
  const std::vector<std::string_view> ownLines = split(own, '\n');
  ViewSet seen(ownLines.begin(), ownLines.end());
  const size_t end = module.find(kDefinitionsStart) + kDefinitionsStart.size() + own.size();
  std::string text(module.substr(0, end));
  for (const std::string_view line : split(definitionLines(earlier), '\n')) {
    if (seen.insert(line).second) append(text, '\n', line);
  }
  return cat(text, module.substr(end));
}

}  // namespace graphmatch::pt2
