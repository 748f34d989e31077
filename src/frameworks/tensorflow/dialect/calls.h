#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "analysis/operators.h"
#include "graphmatch/ir/graph.h"

// What the arguments and results of TensorFlow's calls mean, beyond their signatures.
namespace graphmatch::tensorflow {

/// The `Term::wire` of an attribute whose kind of term does not tell what it is.
enum AttributeWire : uint16_t { kShapeWire = 1, kFunctionWire, kDtypeWire };

/// The type variables by which a signature says the same of a parameter.
inline constexpr std::string_view kShapeVariable = "shape";
inline constexpr std::string_view kFunctionVariable = "func";

/// The names of the main graph's outputs that are no results: nodes that the file mentions elsewhere, values that a
/// caller or the loader passes, and the node that runs once the model is loaded.
inline constexpr std::string_view kKept = "kept";
inline constexpr std::string_view kFed = "fed";
inline constexpr std::string_view kInit = "init";

/// A token is the one result that the reader gives to a node without any, so that others can wait for it.
inline bool isToken(const Value& value) { return value.type().kind == Type::Kind::None; }

/// Whether nothing reads `node` or waits for it.
inline bool isUnread(const Node& node) {
  return std::ranges::all_of(node.results(), [](const Value* result) { return result->useCount() == 0; });
}

/// Whether a node, or the end of the graph, waits for `value`.
bool isAwaited(const Value& value);

/// Whether `value` is an output of the main graph, which callers fetch by its name.
bool isOutputOfModel(const Value& value);

/// The value that `value` is a copy of, through a chain of Identity calls. It follows at most 64 of them.
const Value& originalOf(const Value& value);

/// A weight that stands for a variable, with its content from a checkpoint.
inline bool isVariable(const Value& value) { return value.role() == Role::Parameter && !value.stored().constant; }

/// Whether `value` is the buffer of an old variable, whose readers see whatever it holds when they run.
bool isReference(const Value& value, Operators& operators);

/// Whether `value` may be that buffer too, since only calls that need not copy lie between them.
bool mayShowReference(const Value& value, Operators& operators);

/// Whether `node` runs functions. A control edge from it waits only for the nodes that those list as their side
/// effects.
bool runsFunctions(const Node& node);

/// Whether a call of `signature` takes or gives the buffer of an old variable.
bool passesReferences(const Signature& signature);

/// Whether `attribute` only repeats the dtypes or the number of the operands or the results, and so is no argument.
bool isDerived(std::string_view attribute, const Signature& signature);

/// The values that `node` passes for each parameter of its signature.
std::vector<std::vector<Value*>> operandsByParameter(const Node& node, const Signature& signature);

/// How many results of `node` belong to each result of its signature. It is empty if they do not add up.
std::vector<size_t> resultCountsOf(const Node& node, const Signature& signature);

/// As their namesakes in `Semantics`.
std::string_view calleeOf(const Node& node);
std::vector<std::string_view> functionsNamedBy(const Node& node);

/// `name`, changed as far as needed to be that of a node.
std::string legalName(std::string_view name);

}  // namespace graphmatch::tensorflow
