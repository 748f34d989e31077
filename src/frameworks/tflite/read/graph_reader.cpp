#include "frameworks/tflite/read/graph_reader.h"

#include <algorithm>

#include "base/failure.h"
#include "frameworks/tflite/dialect/semantics.h"
#include "frameworks/tflite/file/flex_options.h"
#include "frameworks/tflite/file/operator_names.h"
#include "frameworks/tflite/file/tensor_type.h"
#include "frameworks/tflite/read/options_reader.h"
#include "frameworks/tflite/read/scopes.h"
#include "frameworks/tflite/read/sparse.h"

namespace graphmatch::tflite {
namespace {

/// An operator and its arguments.
struct CallParts {
  std::string op;
  std::vector<Argument> arguments;
  std::vector<Value*> operands;
};

class GraphReader {
 public:
  GraphReader(Graph& graph, ReadState& state)
      : graph_(graph), state_(state), file_(state.file()), index_(file_.indexOf(graph).value_or(0)) {}

  void read(std::span<Value* const> operands) {
    const Table& subgraph = file_.subgraphs[index_].table;
    for (const int64_t index : subgraph.integers("inputs")) readInput(index);
    const std::vector<Value*> inputs = graph_.inputs();
    for (size_t i = 0; i < operands.size(); ++i) {
      const Tensor* content = operands[i]->constant();
      if (content && content->storage)
        passedConstants_.emplace(content->storage.get(), std::pair(operands[i], inputs[i]));
    }
    for (const Table& op : subgraph.tables("operators")) readOperator(op);
    std::vector<Value*> outputs;
    for (const int64_t index : subgraph.integers("outputs")) outputs.push_back(valueAt(index));
    graph_.setOutputs(outputs);
  }

 private:
  void noteObstacle(int64_t index, std::string_view fault) {
    if (file_.obstacle.empty())
      file_.obstacle = cat("the tensor ", quote(file_.tensorAt(index_, index).bytes("name")), ' ', fault);
  }

  ValueSpec specOf(const Table& tensor, const Type& type) {
    return {tensor.bytes("name"), state_.model().intern(type), tensor.reference()};
  }

  void define(int64_t index, Value* value) {
    Value*& known = values_[index];
    if (known) noteObstacle(index, "is written twice, or after it is read");
    if (hasData(file_.tensorAt(index_, index), file_)) noteObstacle(index, "has data, but is also written");
    known = value;
  }

  void readInput(int64_t index) {
    const Table& tensor = file_.tensorAt(index_, index);
    define(index, graph_.addInput(specOf(tensor, typeOfTensor(tensor, file_))));
  }

  Value* valueAt(int64_t index) {
    const Table& tensor = file_.tensorAt(index_, index);
    Value*& value = values_[index];
    if (!value) value = inContext([&] { return quote(tensor.bytes("name")); }, [&] { return readWeight(tensor); });
    return value;
  }

  /// A tensor that nothing has written is a constant, a variable, or a kernel's working memory.
  Value* readWeight(const Table& table) {
    const Type type = typeOfTensor(table, file_);
    const ValueSpec spec = specOf(table, type);
    const bool isEmpty = type.shape && std::count(type.shape->begin(), type.shape->end(), Dim(0)) > 0;
    if (!type.isTensor() || table.integer("is_variable") != 0 || (!hasData(table, file_) && !isEmpty))
      return graph_.addInput(spec, Role::Buffer, {spec.name});
    const Tensor content = contentOf(table, type.dtype);
    const Stored stored{spec.name, &content, true};
    // The writer gives a body its own tensor for each constant operand, so that its kernels see a constant.
    const auto passed = passedConstants_.find(content.storage.get());
    if (passed == passedConstants_.end() || passed->second.first->type() != type)
      return graph_.addInput(spec, Role::Parameter, stored);
    graph_.setStored(passed->second.second, stored);
    return passed->second.second;
  }

  Tensor contentOf(const Table& table, DType dtype) const {
    Tensor content{.dtype = dtype, .dims = table.integers("shape")};
    if (const absl::Status status = content.validate(); !status.ok()) failCorrupt(messageOf(status));
    const std::shared_ptr<const BufferStorage>& buffer = file_.bufferAt(table.integer("buffer"));
    if (buffer)
      content.storage = table.has("sparsity") ? densified(content, table.table("sparsity"), buffer->bytes()) : buffer;
    if (const absl::Status status = content.validate(); !status.ok()) failCorrupt(messageOf(status));
    return content;
  }

  Term readSubgraph(const Field& field, int64_t index) {
    if (field.name == kInitSubgraph) return Term::string(state_.functionFor(index).name());
    Graph& nested = state_.graphFor(index);
    readGraph(nested, state_);
    return Term::graph(nested);
  }

  void addFlexOptions(const Bytes& options, CallParts& call) {
    for (const Argument& option : decodeFlexOptions(options, scratch_)) call.arguments.push_back(option);
  }

  /// Whether its body takes and gives what it does, as that of a merged operator must.
  bool isWholeComposite(const Table& op, const CallParts& call) const {
    const Table options = optionsOf(op);
    if (!options || hasUnknownOptions(op, kCompositeCode) || options.type() != optionsOfBuiltin(kCompositeCode))
      return false;
    const int64_t index = options.integer("decomposition_subgraph_index");
    if (index < 0 || index >= std::ssize(file_.subgraphs) || call.operands.size() != call.arguments.size())
      return false;
    const Table& body = file_.subgraphs[index].table;
    return body.bytes("inputs").size() == op.bytes("inputs").size() &&
           body.bytes("outputs").size() == op.bytes("outputs").size();
  }

  void readComposite(const Table& options, CallParts& call) {
    call.op = opOfCustomName(options.bytes("name"));
    addFlexOptions(file_.slice(options.bytes("composite_attributes")), call);
    Graph& body = state_.graphFor(options.integer("decomposition_subgraph_index"));
    readGraph(body, state_, call.operands);
    call.arguments.push_back({{}, Passing::Body, Term::graph(body)});
  }

  void readBuiltin(const Table& op, int64_t code, CallParts& call) {
    call.op = nameOfBuiltin(code);
    const auto [known, isNew] = signatures_.try_emplace(code);
    if (isNew) known->second = builtinSignature(state_.model().info(), call.op);
    const auto readNamed = [&](const Field& field, int64_t index) { return readSubgraph(field, index); };
    std::vector<Argument> options = readBuiltinOptions(op, code, known->second, readNamed, scratch_);

    // Without a table of options this one is off, unlike its default. That matters only for 16-bit integers.
    if (!optionsOf(op) && !call.operands.empty() && call.operands[0]->type().dtype != DType::I16)
      std::erase_if(options, [](const Argument& option) { return option.name == "pot_scale_int16"; });
    // What the branches of an IF receive comes last.
    const bool isBranch = call.op == "IF" && !call.arguments.empty();
    call.arguments.insert(isBranch ? call.arguments.begin() + 1 : call.arguments.end(), options.begin(), options.end());
    if (const int64_t count = std::ssize(op.integers("intermediates")); count > 0) {
      call.arguments.push_back(Argument::keyword("intermediates", Term::integer(count)));
    }
  }

  CallParts callOf(const Table& op) {
    CallParts call;
    for (const int64_t index : op.integers("inputs")) {
      if (index != kAbsentTensor) call.operands.push_back(valueAt(index));
      call.arguments.push_back(Argument::positional(index == kAbsentTensor ? nullptr : call.operands.back()));
    }
    const Table& opCode = file_.codeOf(op);
    const int64_t code = builtinCodeOf(opCode);
    if (code == kCustomCode) {
      call.op = opOfCustomName(opCode.bytes("custom_code"));
      addFlexOptions(file_.customOptionsOf(op), call);
    } else if (code == kCompositeCode && isWholeComposite(op, call)) {
      readComposite(optionsOf(op), call);
    } else {
      readBuiltin(op, code, call);
    }
    if (hasUnknownOptions(op, code)) {
      // Its place goes into the argument, so that no two such operators compare equal.
      const std::string_view place = scratch_.text(cat("of operator ", graph_.size(), " in subgraph ", index_));
      call.arguments.push_back(Argument::keyword(kUnknownOptions, Term::string(place)));
    }
    return call;
  }

  ValueSpec resultAt(int64_t index, bool isRankInDoubt) {
    if (index == kAbsentTensor) return {.type = state_.model().intern(Type{.kind = Type::Kind::None})};
    const Table& tensor = file_.tensorAt(index_, index);
    if (tensor.integer("is_variable") != 0) noteObstacle(index, "is a variable, but also a result");
    Type type = typeOfTensor(tensor, file_);
    if (type.shape && type.shape->empty() && isRankInDoubt) type.shape.reset();
    return specOf(tensor, type);
  }

  void readOperator(const Table& op) {
    const CallParts call = callOf(op);
    const std::vector<int64_t> indices = op.integers("outputs");
    // The converter states a scalar where it does not know the rank, as behind a custom operator.
    const auto lacksRank = [](const Value* operand) { return operand->type().isTensor() && !operand->type().shape; };
    const bool isRankInDoubt =
        !codeOfBuiltin(call.op) || std::any_of(call.operands.begin(), call.operands.end(), lacksRank);
    std::vector<ValueSpec> results;
    results.reserve(indices.size());
    for (const int64_t index : indices) results.push_back(resultAt(index, isRankInDoubt));
    Model& model = state_.model();
    const Origin origin{.scope = results.empty() ? nullptr : scopeFromName(model, call.op, results[0].name),
                        .metadata = op.reference()};
    const Node* node = graph_.append({.op = call.op,
                                      .arguments = call.arguments,
                                      .results = results,
                                      .origin = model.intern(origin),
                                      .source = op.reference()});
    for (size_t i = 0; i < indices.size(); ++i) {
      if (indices[i] != kAbsentTensor) define(indices[i], node->result(i));
    }
    scratch_.clear();
  }

  Graph& graph_;
  ReadState& state_;
  SourceFile& file_;
  size_t index_;
  Scratch scratch_;
  absl::flat_hash_map<int64_t, Value*> values_;
  absl::flat_hash_map<int64_t, const Signature*> signatures_;
  absl::flat_hash_map<const Storage*, std::pair<const Value*, Value*>> passedConstants_;  // An operand, and its input.
};

}  // namespace

void readGraph(Graph& graph, ReadState& state, std::span<Value* const> operands) {
  GraphReader(graph, state).read(operands);
}

}  // namespace graphmatch::tflite
