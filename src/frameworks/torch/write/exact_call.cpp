#include "frameworks/torch/write/exact_call.h"

#include <algorithm>
#include <limits>

#include "codecs/json/object_editor.h"
#include "dialect/binding.h"
#include "frameworks/torch/archive/envelope.h"
#include "frameworks/torch/archive/schema.h"

namespace graphmatch::pt2 {
namespace {

bool isOfType(const Term& term, Parameter::Type type) {
  const Type::Kind kind = term.asValue() ? term.asValue()->type().kind : Type::Kind::Other;
  const bool isInt = term.is(Term::Kind::Int) || kind == Type::Kind::Int;
  const bool isFloat = term.is(Term::Kind::Float) || kind == Type::Kind::Float;
  const bool isBool = term.is(Term::Kind::Bool) || kind == Type::Kind::Bool;
  const auto names = [&](Term::EnumKind wanted) { return term.is(Term::Kind::Enum) && term.enumKind() == wanted; };
  switch (type) {
    case Parameter::Type::Any: return true;
    case Parameter::Type::Tensor: return kind == Type::Kind::Tensor || kind == Type::Kind::Unknown;
    case Parameter::Type::Scalar: return isInt || isFloat || isBool;
    case Parameter::Type::Int: return isInt;
    case Parameter::Type::Float: return isInt || isFloat;
    case Parameter::Type::Bool: return isBool;
    case Parameter::Type::String: return term.is(Term::Kind::String);
    case Parameter::Type::DType: return names(Term::EnumKind::DType);
    case Parameter::Type::Layout: return names(Term::EnumKind::Layout);
    case Parameter::Type::MemoryFormat: return names(Term::EnumKind::MemoryFormat);
    case Parameter::Type::Device: return names(Term::EnumKind::Device);
    case Parameter::Type::Graph: return term.is(Term::Kind::Graph);
  }
  return false;
}

bool accepts(const Parameter& parameter, const Term& term) {
  if (term.isNone()) return parameter.optional;
  if (!term.is(Term::Kind::List))
    return (!parameter.isList || parameter.listSize > 0) && isOfType(term, parameter.type);
  return parameter.isList && std::all_of(term.items().begin(), term.items().end(), [&](const Term& item) {
           return item.isNone() ? parameter.optionalItems : isOfType(item, parameter.type);
         });
}

bool isRequired(const Parameter& parameter, int64_t release) {
  return !parameter.defaultValue && !parameter.variadic && parameter.versions.contains(release);
}

bool takes(const Signature& signature, const Node& node, int64_t release) {
  if (signature.scriptOnly || !signature.versions.contains(release)) return false;
  const Binding binding = bindArguments(signature, node.arguments());
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    const Argument* given = binding.given[i];
    if (given && !accepts(parameter, given->term)) return false;
    if (!given && isRequired(parameter, release) && !parameter.optional) return false;
  }
  return binding.extra.empty();
}

const Signature& chooseOverload(const std::string& name, const Node& node, int64_t release) {
  std::vector<const Signature*> overloads = builtinSignatures(Dialect::Aten, name);
  if (overloads.empty()) fail("PyTorch has no operator ", quote(name));
  if (overloads.size() == 1 && overloads[0]->versions.contains(release)) return *overloads[0];
  std::erase_if(overloads, [&](const Signature* overload) { return !takes(*overload, node, release); });
  if (overloads.empty()) fail("no overload of ", quote(name), " in this release of PyTorch takes these arguments");
  if (overloads.size() > 1) {
    fail("name one overload of ", join(overloads, ", ", [](const Signature* overload) { return overload->op; }));
  }
  return *overloads[0];
}

/// The operator with its namespace and its overload.
std::string exactOp(const Node& node, int64_t release) {
  const auto dots = std::count(node.op().begin(), node.op().end(), '.');
  std::string name = cat(dots == 0 ? "aten." : "", node.op());
  if (dots > 1) return name;
  const bool isCustom = !name.starts_with("aten.") && builtinSignatures(Dialect::Aten, name).empty();
  return isCustom ? name + ".default" : chooseOverload(name, node, release).op;
}

void checkNewCall(const Node& node, const Signature& signature, const Binding& binding, int64_t release) {
  if (!binding.extra.empty()) {
    const std::string_view name = binding.extra.front()->name;
    fail(signature.op, name.empty() ? " takes fewer arguments" : " has no further argument " + quote(name));
  }
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (binding.given[i] && !parameter.versions.contains(release)) {
      fail(signature.op, " has no argument ", quote(parameter.name), " in this release of PyTorch");
    }
    if (!binding.given[i] && isRequired(parameter, release) && !parameter.optional) {
      fail(signature.op, " needs the argument ", quote(parameter.name));
    }
  }
  const auto isList = [](const ResultSignature& result) { return result.isList; };
  if (std::none_of(signature.results.begin(), signature.results.end(), isList) &&
      signature.results.size() != node.results().size()) {
    fail(signature.op, " has ", counted(signature.results.size(), "result"), ", not ", node.results().size());
  }
}

/// Refuses an argument that an edit added and the operator lacks, which PyTorch would ignore. An unknown argument that
/// the file had may belong to a later release, and stays.
void checkAddedArguments(const Node& node, const Binding& binding) {
  for (const Argument* extra : binding.extra) {
    const bool isAdded = !extra->name.empty() && node.source().find(cat('"', extra->name, '"')) == std::string::npos;
    if (isAdded) fail(printable(node.op()), " has no argument ", quote(extra->name));
  }
}

std::vector<Argument> inSchemaOrder(const Signature& signature, const Binding& binding, int64_t release) {
  std::vector<Argument> arguments;
  bool allPositional = true;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    const Argument* given = binding.given[i];
    // After a gap, a positional argument would silently bind to the earlier parameter.
    allPositional = allPositional && given && given->passing == Passing::Positional && !parameter.keywordOnly;
    if (given) {
      const Passing byName = given->passing == Passing::Keyword ? Passing::Keyword : Passing::Named;
      arguments.push_back({parameter.name, allPositional ? Passing::Positional : byName, given->term});
    } else if (isRequired(parameter, release) && parameter.optional) {
      arguments.push_back({parameter.name, Passing::Named, Term()});
    }
  }
  return arguments;
}

}  // namespace

ExactCall resolveCall(const Node& node, const ModelInfo& model) {
  ExactCall call{std::string(node.op()), {node.arguments().begin(), node.arguments().end()}};
  if (isHigherOrder(call.op) || isPythonFunction(call.op)) return call;
  const bool isNew = node.source().empty();
  const int64_t release = versionFor(model, "aten.").value_or(std::numeric_limits<int64_t>::max());
  if (isNew) call.op = exactOp(node, release);

  const Signature* signature = builtinSignature(model, call.op);
  if (isNew && !signature && call.op.starts_with("aten.")) {
    fail("this release of PyTorch has no operator ", quote(call.op));
  }
  if (signature) {
    const Binding binding = bindArguments(*signature, node.arguments());
    if (isNew) checkNewCall(node, *signature, binding, release);
    if (!isNew && node.edited()) checkAddedArguments(node, binding);
    call.returnsList = signature->results.size() == 1 && signature->results[0].isList;
    // The file knows better than our tables what its own release takes.
    if (binding.extra.empty() && binding.variadic.empty()) call.arguments = inSchemaOrder(*signature, binding, release);
  }
  const auto isUnnamed = [](const Argument& argument) { return argument.name.empty(); };
  if (std::any_of(call.arguments.begin(), call.arguments.end(), isUnnamed)) {
    fail("a .pt2 binds arguments by name; give each argument of ", quote(call.op), " the name that its schema has");
  }
  return call;
}

std::string targetOf(const Node& node, std::string_view op) {
  if (!isHigherOrder(op) || node.source().empty()) return targetOfOp(op);
  const JsonSource source(node.source());
  const std::string_view old = source.json()["target"].textOr("");
  return opOfTarget(old) == op ? std::string(old) : targetOfOp(op);
}

bool returnsSingleTensor(const Graph& graph) {
  const Node* owner = graph.owner();
  if (graph.returnNode()->arguments().size() != 1 || (owner && owner->body())) return false;
  const GraphRecord* record = graph.model().envelope<Pt2Envelope>()->recordOf(graph);
  if (record) return record->json["is_single_tensor_return"].raw() == "true";
  return owner && owner->op() == "higher_order.while_loop" && owner->subgraphs().front() == &graph;
}

}  // namespace graphmatch::pt2
