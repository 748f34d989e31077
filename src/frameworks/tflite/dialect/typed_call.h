#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "analysis/operators.h"
#include "compute/dims.h"

namespace graphmatch::tflite {

/// A call as a rule for its sizes reads it. Its members throw Failure: of the kind FailedPrecondition for what is not
/// known, and InvalidArgument where the call cannot run.
class TypedCall {
 public:
  TypedCall(const Node& node, Operators& operators, const SizeContents& contents)
      : node_(node), operators_(operators), contents_(contents) {}

  const Node& node() const { return node_; }

  bool has(std::string_view name) const;
  const Value& operand(std::string_view name) const;

  /// The sizes of an operand; and of one that must have that rank.
  static Sizes sizesOf(const Value& value);
  Sizes sizes(std::string_view name) const { return sizesOf(operand(name)); }
  Sizes sizes(std::string_view name, size_t rank) const;

  /// The elements of a small integer operand, some of which may be unknown.
  Sizes contentOf(const Value& value) const;
  Sizes content(std::string_view name) const { return contentOf(operand(name)); }

  /// An option or an operand, of which all must be known.
  compute::Dims numbers(std::string_view name) const;
  int64_t number(std::string_view name) const;
  std::string_view text(std::string_view name) const { return term(name).text(); }

  /// The argument `name` as an axis among `rank`.
  size_t axis(std::string_view name, size_t rank) const { return compute::axisIn(number(name), rank); }

 private:
  const Term& term(std::string_view name) const;

  const Node& node_;
  Operators& operators_;
  const SizeContents& contents_;
};

[[noreturn]] void failAsUnknown();

/// The number that `size` must be known to be.
int64_t numberOf(const Size& size);

/// The one size that both are, on every run on which the call works.
Size unify(const Size& a, const Size& b);

/// Gives the sizes of each result, or those that all results have.
using SizeRule = std::vector<Sizes> (*)(const TypedCall&);

struct SizeRuleRow {
  std::string_view operators;
  SizeRule rule;
};

std::span<const SizeRuleRow> sizeRulesOfLayers();
std::span<const SizeRuleRow> sizeRulesOfMoves();

/// The elements of the one result of `call`, where that holds sizes.
Sizes contentOfResult(const TypedCall& call);

}  // namespace graphmatch::tflite
