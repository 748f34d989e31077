#include "frameworks/tflite/read/counting.h"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "base/failure.h"
#include "frameworks/tflite/dialect/semantics.h"
#include "frameworks/tflite/file/flex_options.h"
#include "frameworks/tflite/file/item_counter.h"
#include "frameworks/tflite/read/options_reader.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tflite {
namespace {

// These count as several items, in line with the memory that they take.
constexpr uint64_t kItemsOfGraph = 16;
constexpr uint64_t kItemsOfDescription = 8;  // Of a signature, a port of one, or an intermediate tensor.
constexpr uint64_t kBytesPerItem = 4;        // Of names and options.

uint64_t itemsOfBytes(std::string_view bytes) { return bytes.size() / kBytesPerItem; }

uint64_t itemsOfTensor(const Table& tensor) {
  // Scales are compared, but not copied.
  constexpr uint64_t kScaleBytesPerItem = 256;
  const uint64_t scales = tensor.table("quantization").bytes("scale").size() / kScaleBytesPerItem;
  return 1 + itemsOfBytes(tensor.bytes("name")) + itemsOfBytes(tensor.bytes("shape")) + scales;
}

/// Follows the order of the reader, which decides what becomes a function.
class GraphCounter {
 public:
  explicit GraphCounter(const SourceFile& file)
      : file_(file), items_(file.bytes.size()), costs_(file.subgraphs.size()) {}

  void count() {
    // Each subgraph is read at least once, so this finds most excesses without a look at any operator.
    uint64_t operators = 0;
    for (const SourceFile::Subgraph& subgraph : file_.subgraphs)
      operators += subgraph.table.bytes("operators").size() / sizeof(uint32_t);
    checkNodes(operators);

    const auto mainIndex = static_cast<int64_t>(file_.mainSubgraph);
    if (mainIndex != 0) addFunction(0);
    for (const Table& signature : file_.root.tables("signature_defs")) {
      addSignature(signature);
      if (signature.integer("subgraph_index") != mainIndex) addFunction(signature.integer("subgraph_index"));
    }
    addGraph(mainIndex, 0);
    addPendingFunctions();
    for (int64_t index = 0; index < std::ssize(costs_); ++index) {
      if (!costs_[index]) addFunction(index);
      addPendingFunctions();
    }
  }

 private:
  /// Of one copy of a subgraph, with the graphs within it.
  struct Cost {
    uint64_t nodes;
    uint64_t items;
    int levelsWithin;
  };

  void addNodes(uint64_t count) {
    nodes_ += count;
    checkNodes(nodes_);
  }

  static void checkNodes(uint64_t count) {
    if (count > limits::kNodes) failWith(overLimit("the model has more than ", limits::kNodes, " nodes"));
  }

  static void checkDepth(int depth) {
    if (depth > limits::kGraphNesting)
      failWith(overLimit("subgraphs call themselves, or nest deeper than ", limits::kGraphNesting, " levels"));
  }

  void addSignature(const Table& signature) {
    const int64_t index = signature.integer("subgraph_index");
    const Table& subgraph = file_.subgraphAt(index).table;
    items_.add(kItemsOfDescription + itemsOfBytes(subgraph.bytes("name")));
    for (const std::string_view side : {"inputs", "outputs"}) {
      items_.add(itemsOfBytes(subgraph.bytes(side)));
      for (const Table& port : signature.tables(side))
        items_.add(kItemsOfDescription + itemsOfTensor(file_.tensorAt(index, port.integer("tensor_index"))));
    }
  }

  void addFunction(int64_t index) {
    if (functions_.insert(index).second) pendingFunctions_.push_back(index);
  }

  void addPendingFunctions() {
    while (!pendingFunctions_.empty()) {
      const int64_t index = pendingFunctions_.back();
      pendingFunctions_.pop_back();
      addGraph(index, 0);
    }
  }

  /// Returns the number of levels of graphs within it.
  int addGraph(int64_t index, int depth) {
    checkDepth(depth);
    const SourceFile::Subgraph& subgraph = file_.subgraphAt(index);
    if (const std::optional<Cost>& known = costs_[index]) {
      checkDepth(depth + known->levelsWithin);
      addNodes(known->nodes);
      items_.add(known->items);
      return known->levelsWithin;
    }
    const uint64_t nodesBefore = nodes_;
    const uint64_t itemsBefore = items_.count();
    const std::vector<Table> operators = subgraph.table.tables("operators");
    addNodes(operators.size());
    addValues(index, operators);
    int levels = 0;
    for (const Table& op : operators) {
      for (const int64_t held : addOptions(op)) levels = std::max(levels, 1 + addGraph(held, depth + 1));
    }
    costs_[index] = {nodes_ - nodesBefore, items_.count() - itemsBefore, levels};
    return levels;
  }

  /// Each input and each result is a new value. Any other tensor becomes a weight, and a node, where it is first read.
  void addValues(int64_t index, const std::vector<Table>& operators) {
    const SourceFile::Subgraph& subgraph = file_.subgraphs[index];
    std::vector<bool> isDefined(subgraph.tensors.size());
    const auto define = [&](int64_t tensor) {
      items_.add(1);
      if (tensor == kAbsentTensor) return;
      items_.add(itemsOfTensor(file_.tensorAt(index, tensor)));
      isDefined[tensor] = true;
    };
    const auto read = [&](int64_t tensor) {
      items_.add(2);
      if (tensor < 0 || tensor >= std::ssize(isDefined) || isDefined[tensor]) return;
      addNodes(1);
      define(tensor);
    };
    const std::vector<int64_t> inputs = subgraph.table.integers("inputs");
    items_.add(kItemsOfGraph + operators.size() + itemsOfBytes(subgraph.table.bytes("name")));
    addNodes(inputs.size());
    std::ranges::for_each(inputs, define);
    for (const Table& op : operators) {
      std::ranges::for_each(op.integers("inputs"), read);
      std::ranges::for_each(op.integers("outputs"), define);
      for (const int64_t tensor : op.integers("intermediates"))
        items_.add(kItemsOfDescription + (tensor < 0 ? 0 : itemsOfTensor(file_.tensorAt(index, tensor))));
    }
    std::ranges::for_each(subgraph.table.integers("outputs"), read);
  }

  /// Counts the options of `op`, and returns the subgraphs that they hold.
  std::vector<int64_t> addOptions(const Table& op) {
    const Table& code = file_.codeOf(op);
    const int64_t builtin = builtinCodeOf(code);
    if (builtin == kCustomCode) {
      items_.add(itemsOfBytes(code.bytes("custom_code")));
      items_.add(itemsOfBytes(file_.customOptionsOf(op).view().substr(0, kLargestDecodedOptions)));
    }
    const Table options = builtinOptionsOf(op, builtin);
    std::vector<int64_t> held;
    for (const Field& field : options.fields()) {
      const bool isScalar = field.kind == Field::Kind::Scalar;
      if (!isScalar) items_.add(itemsOfBytes(options.bytes(field.name)));
      if (options.has(field.name)) items_.add(1);
      if (field.name == kInitSubgraph) {
        addFunction(options.integer(field.name));
      } else if (field.namesSubgraphs() && isScalar) {
        held.push_back(options.integer(field.name));
      } else if (field.namesSubgraphs()) {
        for (const int64_t index : options.integers(field.name)) held.push_back(index);
      }
    }
    return held;
  }

  const SourceFile& file_;
  ItemCounter items_;
  uint64_t nodes_ = 0;
  std::vector<std::optional<Cost>> costs_;
  std::set<int64_t> functions_;
  std::vector<int64_t> pendingFunctions_;
};

}  // namespace

void checkLimits(const SourceFile& file) { GraphCounter(file).count(); }

}  // namespace graphmatch::tflite
