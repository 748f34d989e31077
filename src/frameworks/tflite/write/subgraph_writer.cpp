#include "frameworks/tflite/write/subgraph_writer.h"

#include <algorithm>

#include "base/failure.h"
#include "frameworks/tflite/dialect/semantics.h"
#include "frameworks/tflite/file/flex_options.h"
#include "frameworks/tflite/file/operator_names.h"
#include "frameworks/tflite/write/early_values.h"
#include "frameworks/tflite/write/options_writer.h"
#include "frameworks/tflite/write/tensor_writer.h"
#include "frameworks/tflite/write/versions.h"
#include "graphmatch/base/limits.h"
#include "ir/spelling.h"

namespace graphmatch::tflite {
namespace {

std::string_view unionWith(std::string_view options) {
  return numberOfMember("BuiltinOptions", options) ? "builtin_options" : "builtin_options_2";
}

/// Options whose meaning is unchanged keep their `old` bytes, and so the widths of their numbers.
Bytes flexOptionsOf(const Node& call, const Bytes& old) {
  std::vector<Argument> arguments(call.arguments().begin(), call.arguments().end());
  std::erase_if(arguments, [](const Argument& argument) { return argument.name == kUnknownOptions; });
  Bytes encoded = encodeFlexOptions(arguments);
  if (encoded.data() == old.data()) return encoded;
  Scratch scratch;
  return encodeFlexOptions(decodeFlexOptions(old, scratch)).view() == encoded.view() ? old : encoded;
}

class GraphWriter {
 public:
  GraphWriter(const Graph& graph, WriteState& state, int depth)
      : graph_(graph), state_(state), source_(state.source()), depth_(depth), tensors_(graph, state) {
    if (depth > limits::kGraphNesting)
      failWith(overLimit("graphs are nested more than ", limits::kGraphNesting, " deep"));
  }

  WrittenSubgraph write() {
    const std::optional<size_t> oldIndex = source_.indexOf(graph_);
    WrittenSubgraph written{oldIndex ? Record(source_.subgraphs[*oldIndex].table) : Record("SubGraph")};
    for (const Value* input : graph_.inputs()) {
      if (!input->isWeight()) written.inputs.push_back(tensors_.addInput(*input));
    }
    std::vector<Record> operators;
    for (const Node* node : graph_.nodes()) {
      const auto place = [&] { return cat(printable(node->op()), ' ', quote(node->label())); };
      operators.push_back(inContext(place, [&] { return recordOfCall(*node); }));
    }
    for (const Value* output : graph_.outputs()) written.outputs.push_back(tensors_.indexOf(output));
    if (graph_.owner() && graph_.owner()->body() == &graph_) copyEarlyOutputs(operators, written.outputs);
    if (graph_.returnNode()->arguments().size() != written.outputs.size())
      fail("each output of a .tflite is one tensor");
    Record& record = written.record;
    if (!oldIndex) record.setBytes("name", graph_.name().empty() ? "main" : graph_.name());
    record.setIntegers("inputs", written.inputs);
    record.setIntegers("outputs", written.outputs);
    record.setTables("operators", std::move(operators));
    record.setTables("tensors", tensors_.take());
    if (!state_.form().keepsOldBytes) record.clear("debug_metadata_index");
    return written;
  }

 private:
  void copyEarlyOutputs(std::vector<Record>& operators, std::vector<int64_t>& outputs) {
    const absl::flat_hash_set<const Value*> early = findEarlyValues(graph_);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!early.contains(graph_.outputs()[i])) continue;
      Record& copy = operators.emplace_back("Operator");
      copy.setInteger("opcode_index", state_.indexOf({codeOfBuiltin("CAST").value()}));
      copy.setIntegers("inputs", {&outputs[i], 1});
      outputs[i] = tensors_.addLike(*graph_.outputs()[i]);
      copy.setIntegers("outputs", {&outputs[i], 1});
    }
  }

  /// A new call also gets the version of the one that it descends from, whose options it may carry.
  OperatorCode codeOf(const Node& call) {
    OperatorCode code{call.body() ? kCompositeCode : codeOfBuiltin(call.op()).value_or(kCustomCode)};
    if (code.builtin == kCustomCode) code.custom = customNameOfOp(call.op());
    const Table old = source_.tableOf(call.source(), "Operator");
    if (old && builtinCodeOf(source_.codeOf(old)) == code.builtin) return OperatorCode::of(source_.codeOf(old));
    if (code.builtin != kCustomCode && !call.body()) code.version = versionOfCall(call, state_.operators());
    const Table ancestor = source_.tableOf(call.origin().metadata, "Operator");
    const OperatorCode inherited = ancestor ? OperatorCode::of(source_.codeOf(ancestor)) : code;
    if (inherited.builtin == code.builtin && inherited.custom == code.custom)
      code.version = std::max(code.version, inherited.version);
    return code;
  }

  Record recordOfCall(const Node& call) {
    const OperatorCode code = codeOf(call);
    const Table old = source_.tableOf(call.source(), "Operator");
    Record op = old && builtinCodeOf(source_.codeOf(old)) == code.builtin ? Record(old) : Record("Operator");
    if (call.argument(kUnknownOptions) && !op.old()) fail("options from a newer schema cannot be given to a new call");
    op.setInteger("opcode_index", state_.indexOf(code));
    setOperandsAndResults(op, call);
    setIntermediates(op, call);
    if (call.body()) {
      setCompositeOptions(op, call);
    } else if (code.builtin != kCustomCode) {
      setOptions(op, call, optionsOfBuiltin(code.builtin));
    }
    Bytes options = source_.customOptionsOf(op.old());
    // A kernel parses its options without asking whether there are any, so a new call has at least an empty map.
    if (code.builtin == kCustomCode)
      options = op.old() ? flexOptionsOf(call, options) : encodeFlexOptions(call.arguments());
    setCustomOptions(op, options);
    if (!state_.form().keepsOldBytes) op.clear("debug_metadata_index");
    return op;
  }

  void setOperandsAndResults(Record& op, const Node& call) {
    std::vector<int64_t> inputs;
    for (const Argument& argument : call.arguments()) {
      if (argument.passing != Passing::Positional) continue;
      if (!argument.term.asValue() && !argument.term.isNone())
        fail("an operand is a tensor, so ", spell(argument.term), " needs a name");
      inputs.push_back(tensors_.indexOf(argument.term.asValue()));
    }
    // The kernels of these count their operands, absent ones too.
    constexpr size_t kOperandsWithBias = 3;
    constexpr size_t kOperandsOfLstm = 24;
    if (!op.old() && call.op() == "FULLY_CONNECTED")
      inputs.resize(std::max(inputs.size(), kOperandsWithBias), kAbsentTensor);
    if (!op.old() && call.op() == "UNIDIRECTIONAL_SEQUENCE_LSTM")
      inputs.resize(std::max(inputs.size(), kOperandsOfLstm), kAbsentTensor);
    op.setIntegers("inputs", inputs);
    std::vector<int64_t> outputs;
    for (const Value* result : call.results()) outputs.push_back(tensors_.indexOf(result));
    op.setIntegers("outputs", outputs);
  }

  /// Intermediates are tensors that only hold the quantisation of a kernel's inner values.
  void setIntermediates(Record& op, const Node& call) {
    const Term* count = call.argument("intermediates");
    const bool inherits = !op.old() && count && count->asInt() > 0 && codeOfBuiltin(call.op());
    const Table holder = inherits ? source_.tableOf(call.origin().metadata, "Operator") : op.old();
    std::vector<int64_t> indices = holder.integers("intermediates");
    if (inherits && std::ssize(indices) != count->asInt())
      fail("only a call that replaces one with intermediates can have them");
    const std::optional<Place> place = source_.placeOf(holder);
    if (!place || indices.empty()) return;
    for (int64_t& index : indices) index = index < 0 ? index : tensors_.copyOf(place->subgraph, index);
    op.setIntegers("intermediates", indices);
  }

  int64_t indexOfSubgraph(const Term& term) {
    if (term.is(Term::Kind::String)) return state_.indexOfFunction(term.text());
    if (!term.asGraph()) fail("expected a graph, found ", spell(term));
    return state_.addSubgraph(*term.asGraph(), writeSubgraph(*term.asGraph(), state_, depth_ + 1).record);
  }

  void setOptions(Record& op, const Node& call, std::string_view type) {
    const Table old = optionsOf(op.old());
    const Fields fields = fieldsOf(type);
    const bool namesSubgraphs = std::any_of(fields.begin(), fields.end(), std::mem_fn(&Field::namesSubgraphs));
    const bool isUnknown = call.argument(kUnknownOptions) != nullptr;
    const bool isAsRead = op.old() && !call.edited() && !state_.form().reencodes;
    if (!namesSubgraphs && (isAsRead || (isUnknown && old.type() != type))) return;
    const bool startsFromOld = old.type() == type && (isUnknown || !state_.form().reencodes);
    Record options = startsFromOld ? Record(old) : Record(type);
    setBuiltinOptions(options, call, state_.operators(), [&](const Term& term) { return indexOfSubgraph(term); });
    if (!type.empty()) op.setTable(unionWith(type), std::move(options));
  }

  void setCompositeOptions(Record& op, const Node& call) {
    if (call.operands().empty()) fail("the interpreter needs a composite to have an operand");
    const std::string_view type = optionsOfBuiltin(kCompositeCode);
    const Table old = op.old() ? optionsOf(op.old()) : Table(type);
    Record options(old);
    if (!old) options.setBytes("name", call.op());
    // The interpreter crashes on a composite without attributes.
    const Bytes attributes = flexOptionsOf(call, source_.slice(old.bytes("composite_attributes")));
    options.setBytes("composite_attributes", (attributes.empty() ? encodeFlexOptions({}) : attributes).view());
    options.setInteger("decomposition_subgraph_index", indexOfSubgraph(Term::graph(*call.body())));
    op.setTable(unionWith(type), std::move(options));
  }

  void setCustomOptions(Record& op, const Bytes& options) {
    // A compiled program may be as large as weights, and its driver may want it aligned.
    constexpr size_t kLargestAmongTables = 1024;
    const bool isInPlace = !options.empty() && options.data() == op.old().bytes("custom_options").data();
    if (isInPlace && state_.form().keepsOldBytes) return;
    for (const std::string_view field : {"custom_options", "large_custom_options_offset", "large_custom_options_size"})
      op.clear(field);
    if (options.size() <= kLargestAmongTables) {
      if (!options.empty()) op.setBytes("custom_options", options.view());
    } else if (state_.form().hasPayloads) {
      op.setPosition("large_custom_options_offset", Section::Payloads, state_.file().addPayload(Blob::of(options)));
      op.setInteger("large_custom_options_size", std::ssize(options.view()));
    } else {
      op.setPosition("custom_options", Section::Vectors, state_.file().addVector(Blob::of(options)));
    }
  }

  const Graph& graph_;
  WriteState& state_;
  const SourceFile& source_;
  int depth_;
  TensorWriter tensors_;
};

}  // namespace

WrittenSubgraph writeSubgraph(const Graph& graph, WriteState& state, int depth) {
  return GraphWriter(graph, state, depth).write();
}

}  // namespace graphmatch::tflite
