#pragma once

#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "base/string_map.h"
#include "typing/typed_call.h"

// The steps in which a dialect works out the sizes of a graph, from its inputs on.
namespace graphmatch::typing {

/// The shape of each result of `call`. There are none if `rule` is null or cannot tell. It fails if the call cannot
/// run.
absl::StatusOr<std::vector<Shape>> shapesByRule(SizeRule rule, const TypedCall& call);

/// Adds to `contents` what the one result of `node` holds, if that is made of sizes. `rule` may be null.
void noteContent(ContentRule rule, const Node& node, const Signature& signature, SizeContents& contents);

void setShape(Value& value, const Shape& shape);

/// Gives the tensor `value` the `inferred` shape. What it had counts only where that says less. A size that neither
/// knows gets a made-up symbol, so that it is at least equal to itself.
void learnShape(Value& value, const std::optional<Shape>& inferred);

/// Whether `size` has such a symbol.
bool mentionsMadeUpSize(const Dim& size);

/// Calls the unknown sizes of inputs `s0`, `s1` and so on, past the symbols that the model has.
class OpenSizeNamer {
 public:
  explicit OpenSizeNamer(const Model& model) : model_(model) {}

  void name(Value& input);

 private:
  std::string freeSymbol();

  const Model& model_;
  StringSet taken_;
  size_t count_ = 0;
};

}  // namespace graphmatch::typing
