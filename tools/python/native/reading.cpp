#include <array>

#include "bindings.h"
#include "graphmatch/edit/edit.h"
#include "graphmatch/rewrite/rewrite.h"
#include "graphmatch/text/parser.h"
#include "outputs.h"
#include "terms.h"

namespace gm::python {
namespace {

using graphmatch::Graph;
using graphmatch::Node;
using graphmatch::Value;

/// Defines a method that gives `read(item, access)` for the item that `find` makes of a handle.
template <typename Item>
void defineReader(ModelClass& model, const char* name, Item* (Access::*find)(Handle) const,
                  std::type_identity_t<nb::object (*)(const Item&, const Access&)> read) {
  model.def(name, [find, read](HeldModel& held, Handle handle) {
    const Access access(held);
    return read(*(access.*find)(handle), access);
  });
}

template <typename Item>
nb::object handleOrNone(const Item* item, const Access& access) {
  return item ? nb::cast(access.handleOf(item)) : nb::none();
}

nb::object argumentsOf(const Node& node, const Access& access) {
  nb::list arguments;
  for (const graphmatch::Argument& argument : node.arguments())
    arguments.append(nb::make_tuple(toStr(argument.name), objectOf(argument.term, access)));
  return arguments;
}

nb::object usersOf(const Value& value, const Access& access) {
  nb::list users;
  for (const graphmatch::Use* use : value.uses()) {
    if (use->user()->isCall()) users.append(access.handleOf(use->user()));
  }
  return users;
}

nb::object roleOf(const Value& value, const Access& /*access*/) {
  constexpr std::array kNames = {"result", "input", "parameter", "buffer", "constant", "literal", "token", "object"};
  return nb::str(kNames.at(static_cast<size_t>(value.role())));
}

nb::object tensorOf(const Value& value, const Access& access) {
  access.requireUnchangedData();
  const graphmatch::Tensor* tensor = value.isWeight() ? value.stored().tensor : value.constant();
  return tensor ? nb::cast(*tensor, nb::rv_policy::copy) : nb::none();
}

void bindGraphReaders(ModelClass& model) {
  const auto define = [&](const char* name, auto read) { defineReader<Graph>(model, name, &Access::graph, read); };
  using Result = nb::object;
  define("graph_name", [](const Graph& graph, const Access&) { return toStr(graph.name()); });
  define("graph_text", [](const Graph& graph, const Access& in) {
    in.requireUnchangedData();
    return toStr(graphmatch::toText(graph));
  });
  define("graph_nodes", [](const Graph& graph, const Access& in) -> Result { return handlesOf(graph.nodes(), in); });
  define("graph_inputs", [](const Graph& graph, const Access& in) -> Result { return handlesOf(graph.inputs(), in); });
  define("graph_outputs",
         [](const Graph& graph, const Access& in) -> Result { return handlesOf(resultsOf(graph), in); });
}

void bindNodeReaders(ModelClass& model) {
  const auto define = [&](const char* name, auto read) { defineReader<Node>(model, name, &Access::node, read); };
  using Result = nb::object;
  define("node_op", [](const Node& node, const Access&) { return toStr(node.op()); });
  define("node_name", [](const Node& node, const Access&) { return toStr(node.label()); });
  define("node_source", [](const Node& node, const Access&) { return toStr(node.origin().sourceLine); });
  define("node_module",
         [](const Node& node, const Access&) { return toStr(node.origin().scope ? node.origin().scope->path : ""); });
  define("node_graph", [](const Node& node, const Access& in) { return handleOrNone(&node.graph(), in); });
  define("node_operands", [](const Node& node, const Access& in) -> Result { return handlesOf(node.operands(), in); });
  define("node_results", [](const Node& node, const Access& in) -> Result { return handlesOf(node.results(), in); });
  define("node_subgraphs",
         [](const Node& node, const Access& in) -> Result { return handlesOf(node.subgraphs(), in); });
  define("node_arguments", argumentsOf);
}

void bindValueReaders(ModelClass& model) {
  const auto define = [&](const char* name, auto read) { defineReader<Value>(model, name, &Access::value, read); };
  define("value_name", [](const Value& value, const Access&) { return toStr(value.name()); });
  define("value_type", [](const Value& value, const Access&) { return nb::cast(value.type(), nb::rv_policy::copy); });
  define("value_producer", [](const Value& value, const Access& in) {
    return handleOrNone(value.producer()->isCall() ? value.producer() : nullptr, in);
  });
  define("value_users", usersOf);
  define("value_role", roleOf);
  define("value_tensor", tensorOf);
}

nb::list weightsNamed(HeldModel& held, nb::handle glob) {
  const Access access(held);
  access.requireUnchangedData();
  const std::string text = fromStr(glob);
  nb::list weights;
  for (const auto& [name, tensor] :
       withoutGil([&](const Capture&) { return orFail(graphmatch::weightsOf(access.model(), text)); })) {
    weights.append(nb::make_tuple(toStr(name), nb::cast(tensor, nb::rv_policy::copy)));
  }
  return weights;
}

}  // namespace

void bindReading(ModelClass& model) {
  model.def("format", [](HeldModel& held) { return toStr(nameOf(Access(held).model().info().format)); });
  model.def("node_count", [](HeldModel& held) { return Access(held).model().nodeCount(); });
  model.def("weights", weightsNamed);
  // It keeps the GIL, so that threads which each take a clone do not meet.
  model.def("clone", [](HeldModel& held) { return Access(held).clone(); });
  model.def("main_graph", [](HeldModel& held) {
    const Access access(held);
    return access.handleOf(&access.model().graph());
  });
  model.def("graphs", [](HeldModel& held) {
    const Access access(held);
    return handlesOf(access.model().graphs(), access);
  });
  model.def("find_node", [](HeldModel& held, nb::handle name) {
    const Access access(held);
    return access.handleOf(orFail(graphmatch::findNode(access.model(), fromStr(name))));
  });
  bindGraphReaders(model);
  bindNodeReaders(model);
  bindValueReaders(model);
}

}  // namespace gm::python
