#include "frameworks/onnx/file/node_origin.h"

#include <vector>

#include "base/text.h"
#include "frameworks/onnx/file/messages.h"

namespace graphmatch::onnx {
namespace {

constexpr std::string_view kRulePrefix = "graphmatch rule: ";
constexpr std::string_view kNamespaceKey = "namespace";
constexpr std::string_view kScopesKey = "pkg.torch.onnx.name_scopes";
constexpr std::string_view kClassesKey = "pkg.torch.onnx.class_hierarchy";
constexpr std::string_view kTraceKey = "pkg.torch.onnx.stack_trace";

// Each level holds its whole path, so deeper ones are left out.
constexpr size_t kMostLevels = 32;

/// What a Node message says of its origin.
struct OriginFields {
  std::string_view name;
  std::string_view space;
  std::string_view scopes;
  std::string_view classes;
  std::string_view trace;

  explicit OriginFields(std::string_view node) {
    for (const Field& field : Fields(node)) {
      if (field.number == pb::Node::kNameFieldNumber) name = field.bytes();
      if (field.number != pb::Node::kMetadataFieldNumber) continue;
      const Entry entry = Entry::read(field.bytes());
      if (entry.key == kNamespaceKey) space = entry.value;
      if (entry.key == kScopesKey) scopes = entry.value;
      if (entry.key == kClassesKey) classes = entry.value;
      if (entry.key == kTraceKey) trace = entry.value;
    }
  }

  bool scopeIsInName() const { return space.empty() && scopes.empty(); }
};

/// `/layer1/conv/` of `/layer1/conv/Conv`.
std::string_view folderOf(std::string_view name) { return name.substr(0, name.rfind('/') + 1); }

/// From `/layer1/layer1.0/conv`, in which an index repeats the name of its container, to `layer1.0.conv`.
const Scope* scopeOfFolder(std::string_view folder, Model& model) {
  const Scope* scope = nullptr;
  std::string path;
  std::string_view outer;
  size_t levels = 0;
  for (const std::string_view part : split(folder, '/')) {
    if (part.empty()) continue;
    if (++levels > kMostLevels) break;
    const bool indexes = !outer.empty() && part.starts_with(outer) && part.substr(outer.size()).starts_with('.');
    append(path, indexes || path.empty() ? "" : ".", indexes ? part.substr(outer.size()) : part);
    scope = model.intern(Scope{.parent = scope, .path = path});
    outer = part;
  }
  return scope;
}

/// From `: pkg.Net/fc: torch.nn.Linear/addmm: aten.addmm.default`, whose last level is the node itself.
const Scope* scopeOfNamespace(std::string_view text, Model& model) {
  if (text.find(": ") == std::string_view::npos) return scopeOfFolder(text, model);
  const Scope* scope = nullptr;
  for (size_t level = 0; level < kMostLevels; ++level) {
    const size_t colon = text.find(": ");
    const size_t end = text.find('/', colon);
    if (end == std::string_view::npos) break;
    scope = model.intern(Scope{scope, text.substr(0, colon), text.substr(colon + 2, end - colon - 2)});
    text.remove_prefix(end + 1);
  }
  return scope;
}

/// The strings of a Python list, without their quotes.
std::vector<std::string_view> stringsInList(std::string_view text) {
  std::vector<std::string_view> strings;
  while (strings.size() <= kMostLevels) {
    const size_t open = text.find_first_of("'\"");
    const size_t close = open == std::string_view::npos ? open : text.find(text[open], open + 1);
    if (close == std::string_view::npos) break;
    strings.push_back(text.substr(open + 1, close - open - 1));
    text.remove_prefix(close + 1);
  }
  return strings;
}

const Scope* scopeOf(const OriginFields& fields, Model& model) {
  if (fields.scopeIsInName()) return scopeOfFolder(folderOf(fields.name), model);
  if (!fields.space.empty()) return scopeOfNamespace(fields.space, model);
  const std::vector<std::string_view> paths = stringsInList(fields.scopes);
  const std::vector<std::string_view> classes = stringsInList(fields.classes);
  const Scope* scope = nullptr;
  for (size_t i = 0; i + 1 < paths.size(); ++i) {
    scope = model.intern(Scope{scope, paths[i], i < classes.size() ? classes[i] : ""});
  }
  return scope;
}

/// `model.py:12` for the innermost frame of a Python trace, preferring one outside PyTorch.
std::string sourceLineOf(std::string_view trace) {
  constexpr std::string_view kFile = "File \"";
  constexpr std::string_view kLine = "\", line ";
  std::string found;
  if (trace.empty()) return found;
  for (const std::string_view rawLine : split(trace, '\n')) {
    const std::string_view line = trim(rawLine);
    const size_t end = line.find(kLine, kFile.size());
    if (!line.starts_with(kFile) || end == std::string_view::npos) continue;
    const std::string_view path = line.substr(kFile.size(), end - kFile.size());
    if (!found.empty() && path.find("/torch/") != std::string_view::npos) continue;
    const std::string_view number = line.substr(end + kLine.size());
    found = cat(path.substr(path.find_last_of("/\\") + 1), ':', number.substr(0, number.find(',')));
  }
  return found;
}

std::string namespaceOf(const Node& node) {
  std::string text = cat(": ", node.op());
  for (const Scope* scope = node.origin().scope; scope; scope = scope->parent) {
    text = cat(scope->path, ": ", scope->className, '/', text);
  }
  return text;
}

}  // namespace

const Origin* readOrigin(std::string_view node, Model& model) {
  const OriginFields fields(node);
  const Scope* scope = scopeOf(fields, model);
  const std::string line = sourceLineOf(fields.trace);
  return scope || !line.empty() ? model.intern(Origin{scope, line, node}) : nullptr;
}

std::string_view readRule(std::string_view node) {
  const std::string_view doc = textField(node, pb::Node::kDocFieldNumber);
  return doc.starts_with(kRulePrefix) ? doc.substr(kRulePrefix.size()) : std::string_view();
}

std::string proposedName(const Node& node) {
  if (!node.name().empty() || !node.source().empty()) return std::string(node.name());
  const std::string_view folder = folderOf(OriginFields(node.origin().metadata).name);
  return folder.empty() ? "" : cat(folder, node.op().substr(node.op().rfind('.') + 1));
}

void addOriginFields(Rope& message, const Node& node, std::string_view name) {
  const auto addEntry = [&](const Entry& entry) { message.addText(pb::Node::kMetadataFieldNumber, entry.encode()); };
  if (!node.rule().empty()) message.addText(pb::Node::kDocFieldNumber, cat(kRulePrefix, node.rule()));
  const OriginFields fields(node.origin().metadata);
  const bool nameTellsScope = fields.scopeIsInName() && !fields.name.empty() && folderOf(name) == folderOf(fields.name);
  if (node.origin().scope && !nameTellsScope) addEntry({kNamespaceKey, namespaceOf(node)});
  if (!fields.trace.empty()) addEntry({kTraceKey, fields.trace});
}

}  // namespace graphmatch::onnx
