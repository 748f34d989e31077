#include "plugins.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

namespace gm::python {
namespace {

using graphmatch::Plugin;

nb::dict dictOf(const graphmatch::OpInfos& infos) {
  nb::dict members;
  for (const auto& [member, info] : infos) {
    nb::dict entries;
    for (const auto& [name, param] : info.attributes) entries[toStr(name)] = nb::cast(param);
    for (const auto& [name, tensor] : info.constants) entries[toStr(name)] = nb::cast(tensor, nb::rv_policy::copy);
    members[toStr(member)] = entries;
  }
  return members;
}

/// Forwards the hooks to a `Hooks` object of graphmatch/_plugins.py.
class PythonOp final : public graphmatch::ParserOp {
 public:
  PythonOp(nb::handle hooks, Callbacks& callbacks) : hooks_(hooks), callbacks_(callbacks) {}

  absl::StatusOr<std::vector<graphmatch::Type>> inferShape(const std::vector<graphmatch::Type>& inputs) override {
    std::vector<graphmatch::Type> types;
    absl::Status status = callHook([&] {
      const nb::object result = hooks_.attr("infer_shape")(nb::cast(inputs, nb::rv_policy::copy));
      if (!result.is_none()) types = nb::cast<std::vector<graphmatch::Type>>(result);
      return !result.is_none();
    });
    if (!status.ok()) return status;
    return types;
  }

  absl::Status nchwToNhwc() override {
    return callHook([&] { return nb::cast<bool>(hooks_.attr("nchw_to_nhwc")()); });
  }

  absl::Status multiBatchTransform(int64_t originBatchSize, int64_t newBatchSize) override {
    return callHook(
        [&] { return nb::cast<bool>(hooks_.attr("multi_batch_transform")(originBatchSize, newBatchSize)); });
  }

 private:
  /// `hook` tells whether the plugin implements it. Any hook may change the params and the constants.
  template <typename Hook>
  absl::Status callHook(const Hook& hook) {
    bool isImplemented = false;
    const bool returned = callbacks_.call([&] {
      isImplemented = hook();
      copyParams();
      copyConstants();
    });
    if (!returned) return absl::UnknownError("it raised an exception");
    return isImplemented ? absl::OkStatus() : absl::UnimplementedError("not implemented");
  }

  void copyParams() {
    params = {};
    for (const auto [key, object] : nb::cast<nb::dict>(hooks_.attr("params")())) {
      const std::string name = fromStr(key);
      if (!nb::try_cast(object, params[name]))
        nb::raise_type_error("the param '%s' must be a bool, a number, a str, or a list of one kind", name.c_str());
    }
  }

  void copyConstants() {
    constants = {};
    for (const auto [key, tensor] : nb::cast<nb::dict>(hooks_.attr("constants")()))
      constants[fromStr(key)] = nb::cast<graphmatch::Tensor>(tensor);
  }

  nb::handle hooks_;
  Callbacks& callbacks_;
};

std::optional<Plugin::Names> namesOrNone(const nb::object& names) {
  if (names.is_none()) return std::nullopt;
  return fromStrs(names);
}

/// Makes an `Item` of each tuple of `Fields`.
template <typename Item, typename... Fields>
std::optional<std::vector<Item>> rowsOrNone(const nb::object& rows) {
  if (rows.is_none()) return std::nullopt;
  std::vector<Item> items;
  for (const nb::handle row : rows) {
    std::tuple<Fields...> fields;
    if (!nb::try_cast(row, fields)) nb::raise_type_error("a pattern cannot hold %s", nb::repr(row).c_str());
    items.push_back(std::apply([](const Fields&... field) { return Item{field...}; }, fields));
  }
  return items;
}

}  // namespace

Plugin PythonPlugins::pluginOf(nb::handle description) {
  using std::string;
  const auto create = [this, description](std::string_view framework, const graphmatch::OpInfos& infos) {
    std::unique_ptr<graphmatch::ParserOp> op;
    callbacks_.call([&] {
      const nb::object hooks = description.attr("create")(toStr(framework), dictOf(infos));
      objects_.append(hooks);
      op = std::make_unique<PythonOp>(hooks, callbacks_);
    });
    return op;
  };
  return {.opType = fromStr(description.attr("op_type")),
          .alias = namesOrNone(description.attr("alias")),
          .layout = nb::cast<bool>(description.attr("is_nhwc")) ? graphmatch::Layout::Nhwc : graphmatch::Layout::Nchw,
          .startNodes = namesOrNone(description.attr("start_nodes")),
          .endNodes = namesOrNone(description.attr("end_nodes")),
          .patternNodes = rowsOrNone<graphmatch::PatternNode, string, string>(description.attr("pattern_nodes")),
          .patternEdges =
              rowsOrNone<graphmatch::PatternEdge, string, string, size_t, size_t>(description.attr("pattern_edges")),
          .priority = nb::cast<int>(description.attr("priority")),
          .create = create};
}

}  // namespace gm::python
