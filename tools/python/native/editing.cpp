#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "bindings.h"
#include "graphmatch/edit/edit.h"
#include "graphmatch/ir/editor.h"
#include "outputs.h"
#include "terms.h"

namespace gm::python {
namespace {

using graphmatch::Argument;
using graphmatch::Editor;
using graphmatch::Passing;
using graphmatch::Type;

Editor editorOf(const graphmatch::Node* node) { return Editor(node->graph()); }
Editor editorOf(const graphmatch::Value* value) { return editorOf(value->producer()); }

Handle insertCall(HeldModel& held, Handle graph, nb::handle op, nb::handle name, const nb::list& positional,
                  const nb::dict& keywords, const std::vector<Type>& types, std::optional<Handle> before) {
  // The dialects take the first result of a known operator for granted.
  if (types.empty()) throw Failure("a call needs a result; for one that gives nothing, its type is 'none'");
  const Access access(held, Access::Kind::Edit);
  TermMaker maker(access);
  std::vector<Argument> arguments;
  for (const nb::handle object : positional) arguments.push_back(Argument::positional(maker.termOf(object)));
  for (const auto [key, object] : keywords)
    arguments.push_back(Argument::keyword(maker.textOf(key), maker.termOf(object)));
  graphmatch::Node* position = before ? access.node(*before) : nullptr;
  graphmatch::NodeSpec spec{.op = maker.textOf(op), .name = maker.textOf(name), .arguments = arguments};
  if (position) spec.origin = &position->origin();

  std::vector<graphmatch::ValueSpec> results;
  results.reserve(types.size());
  for (const Type& type : types) {
    const std::string_view resultName = access.model().freshName(spec.name.empty() ? "value" : spec.name);
    results.push_back({resultName, &type});
  }
  spec.results = results;
  return access.handleOf(orFail(Editor(*access.graph(graph)).insert(spec, position)));
}

/// A new keyword goes before what must come last: captured values, waits and a body.
Argument& argumentNamed(std::vector<Argument>& arguments, std::string_view name) {
  if (name.empty()) throw Failure("an argument needs a name or a position");
  const auto found = std::ranges::find(arguments, name, &Argument::name);
  if (found != arguments.end()) return *found;
  const auto comesLast = [](const Argument& argument) {
    const Passing passing = argument.passing;
    return passing == Passing::Captured || passing == Passing::After || passing == Passing::Body;
  };
  return *arguments.insert(std::ranges::find_if(arguments, comesLast), Argument::keyword(name, {}));
}

Argument& argumentAt(std::vector<Argument>& arguments, int64_t index) {
  if (index < 0 || static_cast<size_t>(index) >= arguments.size()) throw nb::index_error("no argument has this index");
  return arguments[index];
}

void setArgument(HeldModel& held, Handle handle, nb::handle key, nb::handle object) {
  const Access access(held, Access::Kind::Edit);
  graphmatch::Node* node = access.node(handle);
  TermMaker maker(access);
  std::vector<Argument> arguments(node->arguments().begin(), node->arguments().end());
  Argument& argument = nb::isinstance<nb::int_>(key) ? argumentAt(arguments, nb::cast<int64_t>(key))
                                                     : argumentNamed(arguments, maker.textOf(key));
  argument.term = maker.termOf(object);
  orFail(editorOf(node).setArguments(node, arguments));
}

/// The call that gives `to` goes on reading `from`.
void replaceUses(graphmatch::Value* from, graphmatch::Value* to) {
  const Editor editor = editorOf(from);
  std::vector<std::pair<graphmatch::Node*, size_t>> places;
  for (const graphmatch::Use* use : from->uses()) {
    if (use->user() != to->producer()) places.emplace_back(use->user(), use->index());
  }
  if (places.size() == from->useCount()) return orFail(editor.replaceAllUses(from, to));
  // If any reader comes too early for `to`, the first does, so a failure has changed nothing.
  std::sort(places.begin(), places.end(), [](const auto& a, const auto& b) { return precedes(a.first, b.first); });
  for (const auto& [user, index] : places) orFail(editor.setOperand(user, index, to));
}

void setWeights(HeldModel& held, const nb::dict& tensors) {
  const Access access(held, Access::Kind::Edit);
  std::vector<graphmatch::NamedTensor> weights;
  for (const auto [name, tensor] : tensors) weights.push_back({fromStr(name), nb::cast<graphmatch::Tensor>(tensor)});
  orFail(withoutGil([&](const Capture&) { return graphmatch::setWeights(access.model(), weights); }));
}

void bindGraphEdits(ModelClass& model) {
  model.def("insert", insertCall, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  model.def("add_input", [](HeldModel& held, Handle graph, nb::handle name, const Type& type) {
    const Access access(held, Access::Kind::Edit);
    return access.handleOf(orFail(Editor(*access.graph(graph)).addInput({fromStr(name), &type})));
  });
  model.def("add_weight", [](HeldModel& held, Handle graph, nb::handle name, const graphmatch::Tensor& tensor) {
    const Access access(held, Access::Kind::Edit);
    return access.handleOf(orFail(Editor(*access.graph(graph)).addWeight(fromStr(name), tensor)));
  });
  model.def("set_outputs", [](HeldModel& held, Handle graph, const std::vector<Handle>& handles) {
    const Access access(held, Access::Kind::Edit);
    std::vector<graphmatch::Value*> values;
    values.reserve(handles.size());
    for (const Handle handle : handles) values.push_back(access.value(handle));
    setResults(*access.graph(graph), values);
  });
}

void bindNodeEdits(ModelClass& model) {
  model.def("set_argument", setArgument, nb::arg(), nb::arg(), nb::arg().none());
  model.def("erase_node", [](HeldModel& held, Handle handle) {
    const Access access(held, Access::Kind::Edit);
    graphmatch::Node* node = access.node(handle);
    orFail(editorOf(node).erase(node));
  });
  model.def("move_node", [](HeldModel& held, Handle handle, Handle before) {
    const Access access(held, Access::Kind::Edit);
    graphmatch::Node* node = access.node(handle);
    orFail(editorOf(node).move(node, access.node(before)));
  });
  model.def("set_node_name", [](HeldModel& held, Handle handle, nb::handle name) {
    const Access access(held, Access::Kind::Edit);
    graphmatch::Node* node = access.node(handle);
    orFail(editorOf(node).setName(node, fromStr(name)));
  });
  model.def("set_operand", [](HeldModel& held, Handle handle, size_t index, Handle value) {
    const Access access(held, Access::Kind::Edit);
    graphmatch::Node* node = access.node(handle);
    orFail(editorOf(node).setOperand(node, index, access.value(value)));
  });
}

void bindValueEdits(ModelClass& model) {
  model.def("replace_uses", [](HeldModel& held, Handle handle, Handle other) {
    const Access access(held, Access::Kind::Edit);
    replaceUses(access.value(handle), access.value(other));
  });
  model.def("erase_input", [](HeldModel& held, Handle handle) {
    const Access access(held, Access::Kind::Edit);
    graphmatch::Value* value = access.value(handle);
    if (value->producer()->isCall())
      throw Failure(graphmatch::quote(value->name()) + " is no input; erase its producer");
    orFail(editorOf(value).erase(value->producer()));
  });
  model.def("set_value_name", [](HeldModel& held, Handle handle, nb::handle name) {
    const Access access(held, Access::Kind::Edit);
    graphmatch::Value* value = access.value(handle);
    orFail(editorOf(value).setName(value, fromStr(name)));
  });
  model.def("set_type", [](HeldModel& held, Handle handle, const Type& type) {
    const Access access(held, Access::Kind::Edit);
    graphmatch::Value* value = access.value(handle);
    orFail(editorOf(value).setType(value, type));
  });
}

}  // namespace

void bindEditing(ModelClass& model) {
  model.def("set_weights", setWeights);
  bindGraphEdits(model);
  bindNodeEdits(model);
  bindValueEdits(model);
}

}  // namespace gm::python
