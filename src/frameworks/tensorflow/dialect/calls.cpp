#include "frameworks/tensorflow/dialect/calls.h"

#include <algorithm>
#include <iterator>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include "base/word_list.h"
#include "dialect/binding.h"
#include "frameworks/tensorflow/dialect/control_flow.h"
#include "frameworks/tensorflow/dialect/file_facts.h"
#include "ir/waiting.h"

namespace graphmatch::tensorflow {
namespace {

constexpr size_t kLongestChain = 64;

/// The length that an attribute or a list of operands gives to `variable`. Absent if only the results tell.
std::optional<size_t> lengthOf(std::string_view variable, const Node& node, const Signature& signature) {
  if (const std::optional<size_t> position = signature.find(variable)) {
    const Term* given = node.argument(variable);
    const Term term = given ? *given : signature.parameters[*position].defaultValue.value_or(Term());
    return term.is(Term::Kind::Int) ? static_cast<size_t>(term.asInt()) : term.items().size();
  }
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    if (signature.parameters[i].lengthVariable == variable) return operandsByParameter(node, signature)[i].size();
  }
  return std::nullopt;
}

/// Adds the values whose buffer the kernel of `result` may hand on, or a part of it, in place of a copy.
void addSharedOperands(const Value& result, Operators& operators, std::vector<const Value*>& values) {
  constexpr std::string_view kMayPassOnFirst =
      "AddN All Any Bitcast BroadcastTo Cast CheckNumerics ConcatV2 EnsureShape Enter Exit ExpandDims Identity Max "
      "Mean Min NextIteration Pack Pad PadV2 PlaceholderWithDefault PreventGradient Prod Reshape Slice SplitV "
      "Squeeze StopGradient StridedSlice Sum Switch Tile Transpose Unpack";
  const Node& node = *result.producer();
  const std::span<Value* const> operands = readOperandsOf(node);
  if (operands.empty()) return;
  if (node.op() == "Merge" && result.index() == 0) {
    values.insert(values.end(), operands.begin(), operands.end());
    for (const BackEdge& edge : backEdgesOf(node)) values.push_back(edge.value);
  } else if (node.op() == "IdentityN" && result.index() < operands.size()) {
    values.push_back(operands[result.index()]);
  } else if (node.op() == "Split") {
    values.push_back(operands.back());
  } else if (isAmong(node.op(), kMayPassOnFirst)) {
    values.push_back(operands.front());
  } else if (runsFunctions(node) || operators.functionOf(node)) {
    // A function may return any of its arguments, but no handle of a newer variable as a tensor.
    const auto isTensor = [](const Value* operand) { return operand->type().kind != Type::Kind::Other; };
    std::ranges::copy_if(operands, std::back_inserter(values), isTensor);
  }
}

}  // namespace

bool isAwaited(const Value& value) {
  return std::any_of(value.uses().begin(), value.uses().end(), [](const Use* use) { return onlyWaits(*use); });
}

bool isOutputOfModel(const Value& value) {
  const Graph& graph = value.producer()->graph();
  return &graph == &graph.model().graph() && isGraphOutput(&value);
}

const Value& originalOf(const Value& value) {
  const Value* original = &value;
  for (size_t step = 0; step < kLongestChain; ++step) {
    const Node& producer = *original->producer();
    if (producer.op() != "Identity" || producer.operands().empty()) break;
    original = producer.operands()[0];
  }
  return *original;
}

bool isReference(const Value& value, Operators& operators) {
  if (!value.producer()->isCall()) return isVariable(value) && value.type().isTensor();
  const Signature* signature = operators.signatureOf(*value.producer());
  return signature && value.index() < signature->results.size() && signature->results[value.index()].aliasSet != 0;
}

bool mayShowReference(const Value& value, Operators& operators) {
  absl::flat_hash_set<const Value*> seen;
  std::vector<const Value*> pending = {&value};
  while (!pending.empty()) {
    const Value* next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second) continue;
    if (seen.size() > kLongestChain || isReference(*next, operators)) return true;
    addSharedOperands(*next, operators, pending);
  }
  return false;
}

bool runsFunctions(const Node& node) {
  const auto* facts = node.graph().model().envelope<FileFacts>();
  return node.isCall() && ((facts && facts->functions.contains(node.op())) || !functionsNamedBy(node).empty());
}

bool passesReferences(const Signature& signature) {
  const auto isMarked = [](const auto& port) { return port.aliasSet != 0; };
  return std::ranges::any_of(signature.parameters, isMarked) || std::ranges::any_of(signature.results, isMarked);
}

bool isDerived(std::string_view attribute, const Signature& signature) {
  const auto mentions = [&](const auto& port) {
    return port.typeVariable == attribute || port.lengthVariable == attribute;
  };
  if (attribute.empty() || signature.find(attribute)) return false;
  return std::ranges::any_of(signature.parameters, mentions) || std::ranges::any_of(signature.results, mentions);
}

std::vector<std::vector<Value*>> operandsByParameter(const Node& node, const Signature& signature) {
  const Binding binding = bindArguments(signature, node.arguments());
  std::vector<std::vector<Value*>> operands(signature.parameters.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    const auto add = [&](const Term& leaf) {
      if (leaf.asValue()) operands[i].push_back(leaf.asValue());
    };
    if (binding.given[i]) forEachLeaf(binding.given[i]->term, add);
    if (!signature.parameters[i].variadic) continue;
    for (const Argument* argument : binding.variadic) forEachLeaf(argument->term, add);
  }
  return operands;
}

std::vector<size_t> resultCountsOf(const Node& node, const Signature& signature) {
  std::vector<size_t> counts;
  std::optional<size_t> open;  // The list of unknown length, which gets what the others leave.
  size_t rest = node.results().size();
  for (const ResultSignature& result : signature.results) {
    const std::optional<size_t> length = result.isList ? lengthOf(result.lengthVariable, node, signature) : 1;
    if (length && *length > rest) return {};
    if (!length) open = counts.size();
    counts.push_back(length.value_or(0));
    rest -= counts.back();
  }
  if (open) counts[*open] = std::exchange(rest, 0);
  return rest == 0 ? counts : std::vector<size_t>();
}

std::string_view calleeOf(const Node& node) {
  const bool isCall = node.op() == "PartitionedCall" || node.op() == "StatefulPartitionedCall";
  const Term* function = isCall ? node.argument("f") : nullptr;
  return function && function->is(Term::Kind::String) ? function->text() : "";
}

std::vector<std::string_view> functionsNamedBy(const Node& node) {
  std::vector<std::string_view> names;
  for (const Argument& argument : node.arguments()) {
    // A term from SSA text or a rule has no wire to say so, and then the name of the attribute tells.
    const bool namesFunctions = isAmong(argument.name, "body branches cond else_branch f then_branch");
    forEachLeaf(argument.term, [&](const Term& leaf) {
      if (leaf.is(Term::Kind::String) && (namesFunctions || leaf.wire() == kFunctionWire)) names.push_back(leaf.text());
    });
  }
  return names;
}

std::string legalName(std::string_view name) {
  std::string legal(name);
  for (char& c : legal) {
    if (!absl::ascii_isalnum(c) && std::string_view("._-/>").find(c) == std::string_view::npos) c = '_';
  }
  return !legal.empty() && (absl::ascii_isalnum(legal[0]) || legal[0] == '.') ? legal : cat("node", legal);
}

}  // namespace graphmatch::tensorflow
