#include "analysis/equality.h"

#include <algorithm>
#include <bit>

#include "compute/tensors.h"
#include "dialect/binding.h"
#include "ir/waiting.h"

namespace graphmatch {
namespace {

constexpr int64_t kElementsOfStart = 64;
constexpr size_t kBytesAtOnce = size_t{4} << 20;

using Terms = absl::InlinedVector<Term, 12>;

/// The arguments by parameter, with None for each that is at its default; then all others, with their names.
Terms argumentsInOrder(const Node& node, Operators& operators) {
  Terms terms;
  const auto addWithName = [&](const Argument& argument) {
    terms.insert(terms.end(), {Term::string(argument.name), argument.term});
  };
  const Signature* signature = operators.signatureOf(node);
  if (!signature) {
    std::for_each(node.arguments().begin(), node.arguments().end(), addWithName);
    return terms;
  }
  const Binding binding = bindArguments(*signature, node.arguments());
  for (size_t i = 0; i < binding.given.size(); ++i) {
    const Argument* given = binding.given[i];
    terms.push_back(given && !isDefault(signature->parameters[i], given->term) ? given->term : Term());
  }
  for (const Argument* argument : binding.variadic) terms.push_back(argument->term);
  for (const Argument* argument : binding.extra) addWithName(*argument);
  for (const Argument& wait : waitsOf(node)) addWithName(wait);
  return terms;
}

bool areSameTerms(std::span<const Term> a, std::span<const Term> b, ValueEquality isSame) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](const Term& x, const Term& y) {
    if (x.kind() != y.kind()) return false;
    if (x.asValue()) return isSame(*x.asValue(), *y.asValue());
    if (x.asTensor()) return compute::haveSameContent(*x.asTensor(), *y.asTensor());
    if (x.is(Term::Kind::Float)) return std::bit_cast<uint64_t>(x.asFloat()) == std::bit_cast<uint64_t>(y.asFloat());
    return x.is(Term::Kind::List) ? x.listKind() == y.listKind() && areSameTerms(x.items(), y.items(), isSame) : x == y;
  });
}

size_t hashOfLiteral(const Term& leaf) {
  if (leaf.asTensor()) return hashOfStart(*leaf.asTensor());
  return absl::HashOf(std::bit_cast<uint64_t>(leaf.asFloat()), StringHash()(leaf.text()));
}

}  // namespace

size_t hashOfStart(const Tensor& tensor) {
  size_t hash = absl::HashOf(tensor.dtype, tensor.dims);
  for (const double number : tensor.toDoubles(kElementsOfStart).value_or(std::vector<double>()))
    hash = absl::HashOf(hash, std::bit_cast<uint64_t>(number));
  return hash;
}

size_t hashOfAll(const Tensor& tensor) {
  const Bytes bytes = tensor.packedBytes().value_or(Bytes());
  size_t hash = 0;
  for (size_t start = 0; start < bytes.size(); start += kBytesAtOnce) {
    const Bytes part = bytes.slice(start, kBytesAtOnce);
    hash = absl::HashOf(hash, StringHash()(part.view()));
    part.releasePages();
  }
  return hash;
}

bool areSameCall(const Node& a, const Node& b, Operators& operators, ValueEquality isSame) {
  const auto areBothThere = [](const Value* x, const Value* y) {
    return (x->type().kind == Type::Kind::None) == (y->type().kind == Type::Kind::None);
  };
  return a.opId() == b.opId() && operators.signatureOf(a) == operators.signatureOf(b) &&
         std::equal(a.results().begin(), a.results().end(), b.results().begin(), b.results().end(), areBothThere) &&
         areSameTerms(argumentsInOrder(a, operators), argumentsInOrder(b, operators), isSame);
}

size_t hashOfCall(const Node& node, Operators& operators) {
  return hashOfCall(node, operators, [](const Value& operand) { return operand.id(); });
}

size_t hashOfCall(const Node& node, Operators& operators, absl::FunctionRef<size_t(const Value&)> identify) {
  size_t hash = StringHash()(node.op());
  forEachLeaf(Term::list(argumentsInOrder(node, operators)), [&](const Term& leaf) {
    hash = absl::HashOf(hash, leaf.asValue() ? identify(*leaf.asValue()) : hashOfLiteral(leaf));
  });
  return hash;
}

}  // namespace graphmatch
