#include "frameworks/torch/dialect/weight_keys.h"

#include "base/status.h"
#include "base/string_map.h"
#include "base/text.h"
#include "base/word_list.h"
#include "frameworks/torch/dialect/python_names.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::aten {
namespace {

/// The attributes of the module of an exported program, other than Python's builtins, hooks and most private ones.
constexpr std::string_view kModuleAttributes =
    "T_destination add_module add_submodule apply bfloat16 buffers call_super_init children code cpu cuda "
    "delete_all_unused_submodules delete_submodule double dump_patches extra_repr forward get_buffer get_extra_state "
    "get_parameter get_submodule graph half ipu load_state_dict meta modules mtia named_buffers named_children "
    "named_modules named_parameters parameters print_readable range_constraints recompile requires_grad_ "
    "set_extra_state set_submodule shape_env share_memory state_dict to to_empty to_folder train training "
    "validate_inputs xpu zero_grad register_buffer register_module register_parameter "
    "_apply _buffers _code _graph _guards_fn _in_spec _modules _out_spec _parameters _version";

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

std::vector<std::string_view> modulesAbove(std::string_view key) {
  std::vector<std::string_view> modules;
  for (size_t dot = key.find('.'); dot != std::string_view::npos; dot = key.find('.', dot + 1))
    modules.push_back(key.substr(0, dot));
  return modules;
}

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
