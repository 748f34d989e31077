#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "analysis/operators.h"
#include "compute/call.h"
#include "compute/dims.h"
#include "dialect/binding.h"

namespace graphmatch::typing {

using compute::Key;

/// A call as a rule for its sizes reads it. Its members throw Failure: of the kind FailedPrecondition for what is not
/// known, and InvalidArgument where the call cannot run.
class TypedCall {
 public:
  TypedCall(const Node& node, const Signature& signature, const SizeContents& contents)
      : node_(node), signature_(signature), binding_(bindArguments(signature, node.arguments())), contents_(contents) {}

  const Node& node() const { return node_; }
  std::string_view nameOf(Key key) const;

  /// The argument or its default; None if there is neither.
  Term term(Key key) const;
  bool has(Key key) const { return !term(key).isNone(); }

  /// An operand; and those of a list or of a variadic parameter.
  const Value& operand(Key key) const;
  std::vector<const Value*> operands(Key key) const;

  /// The sizes of an operand; and of one that must have that rank.
  static Sizes sizesOf(const Value& value);
  Sizes sizes(Key key) const { return sizesOf(operand(key)); }
  Sizes sizes(Key key, size_t rank) const;

  /// The elements of a small integer operand, some of which may be unknown; and of one that must have so many.
  Sizes contentOf(const Value& value) const;
  Sizes content(Key key) const { return contentOf(operand(key)); }
  Sizes content(Key key, size_t length) const;

  /// An attribute or an operand, of which all must be known. None has no numbers.
  compute::Dims numbers(Key key) const;
  int64_t number(Key key) const;
  int64_t number(Key key, int64_t absent) const { return has(key) ? number(key) : absent; }
  std::string_view text(Key key) const { return term(key).text(); }

  /// The argument as an axis among `rank`.
  size_t axis(Key key, size_t rank) const { return compute::axisIn(number(key), rank); }

 private:
  std::optional<size_t> positionOf(Key key) const;

  const Node& node_;
  const Signature& signature_;
  Binding binding_;
  const SizeContents& contents_;
};

[[noreturn]] void failAsUnknown();

/// The number that `size` must be known to be.
int64_t numberOf(const Size& size);

/// The one size that both are, on every run on which the call works.
Size unify(const Size& a, const Size& b);

/// Gives the sizes of each result, or those that all results have.
using SizeRule = std::vector<Sizes> (*)(const TypedCall&);

/// Gives the elements of the one result, where that holds sizes.
using ContentRule = Sizes (*)(const TypedCall&);

/// A line of a dialect's table: the operators, separated by spaces, that one rule is for.
template <typename Rule>
struct RuleRow {
  std::string_view operators;
  Rule rule;
};

}  // namespace graphmatch::typing
