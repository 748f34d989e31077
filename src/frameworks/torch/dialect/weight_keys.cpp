#include "frameworks/torch/dialect/weight_keys.h"

#include "base/status.h"
#include "base/string_map.h"
#include "base/text.h"
#include "base/word_list.h"
#include "frameworks/torch/dialect/python_names.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::aten {
namespace {

/// Attributes of a GraphModule that a weight might well be called after.
constexpr std::string_view kModuleAttributes =
    "apply bfloat16 buffers children code cpu cuda double forward graph half meta modules parameters to train training";

/// `a` and `a.b`, for `a.b.c`.
std::vector<std::string_view> modulesAbove(std::string_view key) {
  std::vector<std::string_view> modules;
  for (size_t dot = key.find('.'); dot != std::string_view::npos; dot = key.find('.', dot + 1))
    modules.push_back(key.substr(0, dot));
  return modules;
}

ViewSet modulesOf(const Graph& graph) {
  ViewSet modules;
  for (const Value* input : graph.inputs()) {
    for (const std::string_view module : modulesAbove(input->stored().key)) modules.insert(module);
  }
  for (const Node* node : graph.nodes()) {
    for (const Scope* scope = node->origin().scope; scope; scope = scope->parent) modules.insert(scope->path);
  }
  modules.erase("");
  return modules;
}

}  // namespace

std::string legalAttribute(std::string_view part) {
  if (!part.empty() && part.find_first_not_of("0123456789") == std::string_view::npos) return std::string(part);
  return legalName(part) + (isAmong(part, kModuleAttributes) ? "_1" : "");
}

absl::Status checkWeightKey(const Value& weight, std::string_view key) {
  const Graph& graph = weight.producer()->graph();
  const ViewSet modules = modulesOf(graph);
  if (modules.contains(key)) return invalid(quote(key), " is a module");
  for (const Value* other : graph.inputs()) {
    const std::string_view taken = other->stored().key;
    if (other != &weight && key.starts_with(cat(taken, '.')) && !taken.empty())
      return invalid(quote(taken), " is a weight, and no module");
  }
  for (const std::string_view part : split(key, '.')) {
    const std::string_view path(key.data(), part.data() + part.size());
    if (!modules.contains(path) && legalAttribute(part) != part)
      return invalid("PyTorch cannot call an attribute ", quote(part), ", but it can ", quote(legalAttribute(part)));
  }
  return absl::OkStatus();
}

}  // namespace graphmatch::aten
