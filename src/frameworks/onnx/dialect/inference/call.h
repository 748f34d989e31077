#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "dialect/size.h"
#include "frameworks/onnx/dialect/inference/facts.h"
#include "graphmatch/ir/node.h"

// What the inference rule of an ONNX operator works with.
namespace graphmatch::onnx::inference {

/// Ends a rule that lacks a fact or meets a malformed node, with a Failure that `applyRule` takes for "unknown".
[[noreturn]] void giveUp();

/// Gives up unless `condition` holds, or unless `fact` is known.
inline void need(bool condition) {
  if (!condition) giveUp();
}

template <typename T>
const T& need(const std::optional<T>& fact) {
  if (!fact) giveUp();
  return *fact;
}

inline int64_t numberOf(const Size& size) { return need(size.number()); }

/// The position that `axis`, which may count from the end, has among `rank`.
size_t axisIn(int64_t axis, size_t rank);

/// The axes from 0 to `rank - 1`.
std::vector<int64_t> allAxes(size_t rank);

Sizes broadcastShapes(const Sizes& a, const Sizes& b);

/// One node, with the facts about its inputs. An accessor gives up rather than return a guess.
class Call {
 public:
  /// `inputs` has null for one that is left out.
  Call(const Node& node, int64_t opset, std::span<const Facts* const> inputs, std::span<Facts> results)
      : node_(node), opset_(opset), inputs_(inputs), results_(results) {}

  const Node& node() const { return node_; }
  int64_t opset() const { return opset_; }

  size_t inputCount() const { return inputs_.size(); }
  bool has(size_t input) const { return input < inputs_.size() && inputs_[input]; }
  const Facts& in(size_t input) const;
  const Sizes& shape(size_t input) const { return need(in(input).shape); }

  /// The elements of a small integer input. If only their number is known, each is unknown.
  Sizes values(size_t input) const;

  /// Attributes, with the value that an absent one has.
  int64_t integer(std::string_view name, std::optional<int64_t> defaultValue = std::nullopt) const;
  std::string_view text(std::string_view name, std::string_view defaultValue) const;
  std::vector<int64_t> integers(std::string_view name, std::vector<int64_t> defaultValue) const;

  /// A list of integers, or nothing if the attribute is absent.
  std::optional<Sizes> listAttribute(std::string_view name) const;

  /// The dtype that an attribute names, or `defaultValue` if it is absent or 0.
  DType dtype(std::string_view name, DType defaultValue) const;

  /// The one element of an integer input.
  Size number(size_t input) const;

  /// A list that is an attribute in early opsets and an input in later ones; nothing if the node has neither.
  std::optional<Sizes> list(std::string_view name, size_t input) const;
  std::optional<std::vector<int64_t>> staticList(std::string_view name, size_t input) const;

  /// The attribute, or null.
  const Term* attribute(std::string_view name) const;

  std::span<Facts> results() const { return results_; }
  Facts& out(size_t result = 0) const;

  /// Sets each of the first result's values from its coordinates, if its shape is small.
  void computeValues(const std::function<Size(std::span<const int64_t>)>& element) const;

 private:
  const Node& node_;
  int64_t opset_;
  std::span<const Facts* const> inputs_;
  std::span<Facts> results_;
};

/// The element of `tensor` at the trailing `coordinates`, with broadcasting.
Size elementAt(const Facts& tensor, std::span<const int64_t> coordinates);

/// States shapes and values, and the dtypes that the operator's signature does not give.
using Rule = void (*)(const Call&);

/// Runs `rule`. If it gives up, what it has stated until then stands, and the rest stays unknown.
void applyRule(Rule rule, const Call& call);

}  // namespace graphmatch::onnx::inference
