#pragma once

#include <cstdint>
#include <string_view>

#include "graphmatch/ir/model.h"

namespace graphmatch {

/// What a node's name is for, which decides the name that a new node gets.
enum class NodeNames : uint8_t {
  Optional,     ///< It is a label that a node can do without.
  Expected,     ///< It is a label that every node should have.
  OfResult,     ///< A node with one result goes by that result's name, which is made from the operator's.
  KeyToWeights  ///< The node's weights are stored elsewhere under it, so a node that stands for another takes its name.
};

/// How a caller tells the outputs of a model apart.
enum class OutputKeys : uint8_t {
  Positions,
  Names,  ///< A file has no order of its outputs.
  Both,
};

/// The common operators whose colour in a picture no tag decides. Each list has globs for plain names, between spaces.
struct OperatorKinds {
  std::string_view products;    ///< Convolutions, matrix products, attention and recurrent layers.
  std::string_view reductions;  ///< Also pooling, norms and softmax.
  std::string_view movements;   ///< They select, join or rearrange elements, or tell a size.
  std::string_view elementwise;
};

/// The plain facts about a dialect. The defaults for effects are the cautious ones.
struct DialectTraits {
  Dialect dialect;
  std::string_view name;       ///< In `dialect` lines and `for` clauses, and the stem of its signature table.
  std::string_view framework;  ///< For people, and for plugins.

  // Effects.

  /// Whether values can share storage, and operators can write to it.
  bool hasMutableTensors = true;

  /// Whether the framework rules out that an operator without a signature writes, draws or has any other effect.
  bool unknownOperatorsArePure = false;
  /// Whether only operands and waits order its calls. A call then runs just if something needs it, wherever it stands.
  bool hasControlEdges = false;

  // Calls.

  NodeNames nodeNames = NodeNames::Expected;
  bool namesEveryArgument = false;    ///< Otherwise operands go by position, and only attributes by name.
  bool countsOmittedInputs = false;   ///< Whether a None is an input that is left out, which still has a port.
  bool storesAttributesOnly = false;  ///< Whether a named argument of a custom operator must be a literal too.
  bool hasOpenSignatures = false;     ///< Whether a call may have further arguments, and lack any.
  bool hasScalarValues = false;       ///< Whether the graph can compute an int or a float that is not a tensor.
  bool hasListResults = false;        ///< Whether a node can hand its results back as one list.
  bool hasNestedWeights = true;       ///< Otherwise a nested graph gets its weights as operands of its owner.
  bool tiesWeights = false;           ///< Whether weights that share their storage are one, and not only equal.

  bool statesEveryType = false;  ///< Whether a file needs the dtype and the rank of each value.
  bool isChannelsLast = false;   ///< Whether its images have their channels last, rather than after the batch.

  std::string_view copyOperator;  ///< Its result is its one operand under another name.

  /// The precision in which a file holds a float argument, unless that is double.
  DType floatArguments = DType::Unknown;

  // Outputs.

  OutputKeys outputKeys = OutputKeys::Positions;
  std::string_view returnedRole;  ///< The role of an output that the caller gets, as it gets those without a role.

  // Text.

  std::string_view telltalePrefix;     ///< Text that states no dialect has this one if an operator starts so.
  std::string_view hostCallPrefix;     ///< What the framework's own language puts before an operator. It is dropped.
  std::string_view hostLiteralPrefix;  ///< The same before a dtype or another enumerator.
  std::string_view constantOperator;   ///< The operator whose `value` argument is its result.

  // Views and summaries.

  bool showsOpsets = false;          ///< Whether `ModelInfo::opsets` means something to a reader as it is.
  std::string_view defaultDomain;    ///< What to call the domain "" there.
  std::string_view shownEnumPrefix;  ///< What a view puts before a dtype or another enumerator.

  /// Whether the path of a module has dots between its levels, and a weight's key is a name below such a path.
  /// Otherwise a path with a slash in it is split at its slashes, and a weight is shown beside its first user.
  bool hasDottedModules = false;

  OperatorKinds operatorKinds;
};

}  // namespace graphmatch
