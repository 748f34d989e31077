#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "base/string_map.h"
#include "frameworks/onnx/write/naming.h"
#include "frameworks/onnx/write/write_context.h"

namespace graphmatch::onnx {

/// For each output of a main graph, the name that callers know it by, or nothing. An output keeps its name when another
/// value takes its place, but not when its own value is renamed. Empty for any other graph.
std::vector<std::string_view> pinnedOutputs(const Graph& graph, const WriteContext& context);

/// Encodes the ValueInfo messages, or declarations, of `root` and the graphs nested in it. One that the file has is
/// kept as long as it is still true. `source` is always the graph's old message, or empty.
class DeclarationWriter {
 public:
  using ValuesByName = ViewMap<const Value*>;

  DeclarationWriter(const WriteContext& context, const Graph& root, const Naming& names)
      : context_(context), root_(root), names_(names) {}

  /// The declaration of an input or output. `declaration` is what the file had for it, if anything.
  Rope declare(std::string_view name, const Value& value, std::string_view declaration) const;

  /// Adds the outputs to a Graph message.
  void addOutputs(Rope& message, const Graph& graph, std::string_view source) const;

  /// Adds the declarations of inner values to the field `number` of `message`.
  void addValueInfos(Rope& message, int number, const Graph& graph, std::string_view source) const;

  /// Adds to a Graph message those quantisation annotations whose values all still exist.
  void addQuantization(Rope& message, const Graph& graph, std::string_view source) const;

  /// The values of `graph` that are written, by the names that they are written under.
  ValuesByName writtenValues(const Graph& graph) const;

 private:
  using ValueSet = absl::flat_hash_set<const Value*>;

  /// A ValueInfo of the file, and the value that it is about now.
  struct Declaration {
    std::string_view bytes;
    const Value* value;
  };

  ValueSet declaredInInterface(const Graph& graph) const;
  std::vector<Declaration> ownersOf(std::span<const std::string_view> declarations, const Graph& graph) const;
  bool mayDeclareMore(const Graph& graph) const;
  bool isFunction(const Graph& graph) const;
  Type bestTypeOf(const Value& value) const;
  bool stillHolds(std::string_view declaration, const Value& value) const;
  Rope declareInner(const Value& value, std::string_view declaration) const;
  Rope redeclare(std::string_view name, std::string_view declaration) const;

  const WriteContext& context_;
  const Graph& root_;
  const Naming& names_;
  mutable absl::flat_hash_map<const Node*, std::vector<Type>> inferredTypes_;  // A call may have very many results.
};

}  // namespace graphmatch::onnx
