#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graphmatch/base/abi.h"
#include "graphmatch/base/bytes.h"
#include "graphmatch/ir/graph.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// The kinds of file that the library reads or writes. Explorer, Dot and Svg are views: they are only written.
enum class Format : uint8_t {
  Text,
  Pt2,
  Onnx,
  Tnn,
  Explorer,
  Dot,
  Tflite,
  GraphDef,
  GraphDefText,
  SavedModel,
  Caffe,
  Svg
};

/// The operator set that a model's nodes speak. Generic operators are names with no known meaning.
enum class Dialect : uint8_t { Generic, Aten, Onnx, Tnn, Tflite, Tensorflow, Caffe };

/// The name by which users choose it, such as `text`, `pt2` or `json`; and `generic` or `aten`.
std::string_view nameOf(Format format);
std::string_view nameOf(Dialect dialect);

/// The bounds of a symbolic size; an absent one is infinite.
struct SymbolRange {
  std::string symbol;
  std::optional<int64_t> min;
  std::optional<int64_t> max;
};

/// Facts about a model as a whole.
struct ModelInfo {
  Format format = Format::Text;
  Dialect dialect = Dialect::Generic;
  std::string fileName;       ///< Without its folder.
  std::string formatVersion;  ///< For people: `schema 8.20`, `IR 8`.
  std::string producer;       ///< For people: `PyTorch 2.13.0`.

  /// The version of each operator domain. ONNX's default domain is "". For a .pt2, "torch" is the release that wrote
  /// it, as 100 * major + minor. A rewrite that brings in a new domain adds it here.
  std::map<std::string, int64_t, std::less<>> opsets;

  bool functional = false;  ///< Whether the format forbids in-place operators here, as in Core ATen.
  std::vector<SymbolRange> symbols;
  std::vector<std::pair<std::string, std::string>> properties;  ///< Anything else worth showing.

  /// What a signature calls the main graph's inputs and outputs, and the names of those values. Where a function asks
  /// for a name of a value and none has it, one of these will do.
  std::map<std::string, std::string, std::less<>> portNames;

  /// What else the file states that bears on its results and is in no graph, such as how outputs are nested. Each key
  /// is a phrase for people. `compareModels` compares these.
  std::map<std::string, std::string, std::less<>> conventions;

  /// The values of `LoadOptions::program` that give another main graph: a .pt2's programs, or a .tflite's signatures.
  std::vector<std::string> otherPrograms;
};

/// What a format keeps of a file beyond the graph, in order to write it back. A model shares it with its clones, so it
/// never changes once it is set, and it refers to nodes and values by their ids. It may point to texts, types, tensors,
/// scopes and origins, which clones share too, but not to a graph, a node, a value, a `Stored` or a list of terms.
class Envelope {
 public:
  virtual ~Envelope() = default;
};

/// Owns graphs, nodes, values, names and file mappings: every pointer and view that the IR hands out lives as long
/// as it does. One model belongs to one thread at a time; separate models share nothing that changes.
class Model {
 public:
  /// A model with an empty main graph.
  Model();
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model();

  /// A copy that may be edited, saved or destroyed without regard to this model, also on another thread. It saves as
  /// the same bytes, and the same edits give the same result. Nodes and values keep their ids, erased ones too. It is
  /// O(`nodeIdLimit()`): weights, file mappings and all else that never changes are shared.
  std::unique_ptr<Model> clone() const;

  /// The main graph.
  Graph& graph() const { return *main_; }

  ModelInfo& info() { return info_; }
  const ModelInfo& info() const { return info_; }

  /// A new empty graph, to pass to one node as an argument or to `addFunction`.
  Graph& createGraph(std::string_view name, std::string_view source = {});

  /// The operators that the file defines by a graph, such as ONNX local functions. Each is named as its callers' op.
  const std::vector<Graph*>& functions() const { return functions_; }
  void addFunction(Graph& graph) { functions_.push_back(&graph); }

  /// Takes a function out of the model. Its calls, if any are left, become those of an unknown operator.
  void eraseFunction(const Graph& function);

  /// The main graph and the functions, each followed by the graphs nested in it.
  std::vector<Graph*> graphs(bool withBodies = true) const;

  /// The number of calls in `graphs(false)`.
  size_t nodeCount() const;

  /// One more than the highest `Node::id`, `Value::id` and `Node::opId` so far.
  size_t nodeIdLimit() const;
  size_t valueIdLimit() const;
  size_t opIdLimit() const;

  /// The node or the value with that id, which may be erased or a draft. Null for an id that is not below the limit.
  Node* nodeWithId(size_t id) const;
  Value* valueWithId(size_t id) const;

  /// The operator with that `Node::opId`.
  std::string_view opName(uint32_t opId) const;

  /// False if no graph of the model has a node with that `Node::opId`. A graph that has lost its owner still counts.
  bool mayHaveOp(uint32_t opId) const;

  /// A copy that lives as long as the model. Equal texts, types and scopes share one. An Origin's metadata is not
  /// copied: see `keep`.
  std::string_view intern(std::string_view text);
  const Type* intern(const Type& type);
  const Scope* intern(const Scope& scope);
  const Origin* intern(const Origin& origin);

  /// Keeps `bytes` alive, so that views into them may serve as sources and metadata.
  std::string_view keep(Bytes bytes);

  /// `hint`, with a number after it if needed to differ from every name and weight key that the model has had. The
  /// first call is O(N).
  std::string_view freshName(std::string_view hint);

  /// The envelope, if it is a `T`.
  template <typename T>
  const T* envelope() const {
    return dynamic_cast<const T*>(envelope_.get());
  }
  void setEnvelope(std::unique_ptr<Envelope> envelope) { envelope_ = std::move(envelope); }

  /// Declares the present state to be what the file holds. A reader ends with it.
  void markUnedited();

  /// Whether any graph changed since then.
  bool edited() const;

  /// `Graph::verify` on the main graph and each function.
  absl::Status verify() const;

 private:
  friend class Editor;
  friend class Graph;
  friend class ModelCloner;
  explicit Model(Graph* main);
  explicit Model(std::unique_ptr<ModelStore> store);

  std::unique_ptr<ModelStore> store_;
  std::shared_ptr<const Envelope> envelope_;
  std::vector<Graph*> functions_;
  Graph* main_ = nullptr;
  ModelInfo info_;
};

}  // namespace graphmatch
#pragma GCC visibility pop
