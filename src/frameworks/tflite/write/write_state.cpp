#include "frameworks/tflite/write/write_state.h"

#include <algorithm>

#include "base/failure.h"
#include "ir/streaming.h"

namespace graphmatch::tflite {
namespace {

constexpr int64_t kLargestOldStyleCode = 127;

Blob blobOf(const Tensor& tensor) {
  if (bitsOf(tensor.dtype) == 0) fail("cannot write a new tensor of ", nameOf(tensor.dtype));
  if (!tensor.storage) fail("a weight has no data");
  orFail(tensor.validate());
  return {tensor.byteSize(), [tensor](Output& out) -> absl::Status {
            if (const StreamedStorage* streamed = streamedStorageOf(tensor)) return streamed->writeTo(out);
            GM_ASSIGN_OR_RETURN(const Bytes bytes, tensor.packedBytes());
            return Blob::of(bytes).write(out);
          }};
}

Record recordOfCode(const OperatorCode& code) {
  Record record("OperatorCode");
  record.setInteger("deprecated_builtin_code", std::clamp<int64_t>(code.builtin, INT8_MIN, kLargestOldStyleCode));
  record.setInteger("builtin_code", code.builtin);
  record.setInteger("version", code.version);
  if (code.builtin == kCustomCode) record.setBytes("custom_code", code.custom);
  return record;
}

}  // namespace

OperatorCode OperatorCode::of(const Table& code) {
  const int64_t builtin = builtinCodeOf(code);
  return {builtin, std::string(builtin == kCustomCode ? code.bytes("custom_code") : ""), code.integer("version")};
}

WriteState::WriteState(const Model& model, const SourceFile& source, FileForm form)
    : operators_(model),
      source_(source),
      form_(form),
      file_(form.keepsOldBytes ? source.bytes.slice(0, source.sizeWithoutZip) : Bytes()),
      oldBuffers_(source.root.tables("buffers")),
      buffers_(kept(source.root, "buffers")),
      codes_(kept(source.root, "operator_codes")),
      subgraphs_(kept(source.root, "subgraphs")) {
  for (size_t index = 0; index < source.codes.size(); ++index)
    oldIndexOfCode_.emplace(OperatorCode::of(source.codes[index]), index);
  // Buffer 0 stands for no data.
  if (!form.keepsOldBytes || oldBuffers_.empty()) buffers_.add(Record("Buffer"));
  if (!form.keepsOldBytes) return;
  for (int64_t index = 0; index < std::ssize(oldBuffers_); ++index) {
    const auto offset = static_cast<uint64_t>(oldBuffers_[index].integer("offset"));
    if (offset > 1) buffers_[index].setPosition("offset", Section::OldBytes, offset);
  }
}

std::vector<Table> WriteState::kept(const Table& owner, std::string_view list) const {
  return form_.keepsOldBytes ? owner.tables(list) : std::vector<Table>();
}

int64_t WriteState::addBuffer(Record buffer, Blob blob, bool isPayload) {
  if (isPayload) {
    buffer.clear("data");
    buffer.setInteger("size", static_cast<int64_t>(blob.size));
    buffer.setPosition("offset", Section::Payloads, file_.addPayload(std::move(blob)));
  } else {
    buffer.clear("offset");
    buffer.clear("size");
    buffer.setPosition("data", Section::Vectors, file_.addVector(std::move(blob)));
  }
  return buffers_.add(std::move(buffer));
}

int64_t WriteState::bufferOf(int64_t oldIndex) {
  const std::shared_ptr<const BufferStorage>& storage = source_.bufferAt(oldIndex);
  if (form_.keepsOldBytes) return oldIndex;
  if (!storage) return 0;
  int64_t& index = indexOfOldBuffer_[oldIndex];
  if (index != 0) return index;
  // Only a table with unknown fields is worth touching again, since it lies among the weights.
  const bool isKnown = !source_.buffersWithUnknownFields.contains(oldIndex);
  index = addBuffer(isKnown ? Record("Buffer") : Record(oldBuffers_[oldIndex]), Blob::of(storage->bytes()),
                    form_.hasPayloads);
  return index;
}

int64_t WriteState::bufferOf(const Tensor& tensor) {
  if (tensor.elementCount() == 0 && !tensor.storage) return 0;
  const auto* old = dynamic_cast<const BufferStorage*>(tensor.storage.get());
  const bool isOfSource = old && old->index() < source_.buffers.size() && source_.buffers[old->index()].get() == old;
  if (isOfSource && tensor.strides.empty() && tensor.offset == 0) return bufferOf(static_cast<int64_t>(old->index()));
  if (tensor.elementCount() == 0) return 0;
  int64_t& index = indexOfTensor_[{tensor.storage.get(), tensor.dtype, tensor.offset, tensor.dims, tensor.strides}];
  if (index == 0) index = addBuffer(Record("Buffer"), blobOf(tensor), form_.hasPayloads);
  return index;
}

int64_t WriteState::addInnerBuffer(const Bytes& bytes) {
  return bytes.empty() ? 0 : addBuffer(Record("Buffer"), Blob::of(bytes), false);
}

const Value* WriteState::passedWeightOf(const Value& value) {
  const Graph& graph = value.producer()->graph();
  const Node* owner = graph.owner();
  if (value.role() != Role::Input || !value.constant() || !owner || owner->body() != &graph) return nullptr;
  if (!operandForInput_.contains(&value)) {
    const std::vector<Value*> inputs = graph.inputs();
    for (size_t i = 0; i < std::min(inputs.size(), owner->operands().size()); ++i)
      operandForInput_[inputs[i]] = owner->operands()[i];
  }
  const Value* operand = operandForInput_.at(&value);
  return operand->isWeight() && operand->constant() ? operand : passedWeightOf(*operand);
}

int64_t WriteState::indexOf(const OperatorCode& code) {
  if (const auto known = indexOfCode_.find(code); known != indexOfCode_.end()) return known->second;
  hasCustomOperator_ = hasCustomOperator_ || code.builtin == kCustomCode;
  const auto old = oldIndexOfCode_.find(code);
  const bool isNew = old == oldIndexOfCode_.end();
  if (isNew) newCodes_.push_back(code);
  const int64_t index =
      isNew ? codes_.add(recordOfCode(code)) : codes_.add(Record(source_.codes[old->second]), old->second);
  indexOfCode_.emplace(code, index);
  return index;
}

int64_t WriteState::reserveSubgraph(const Graph& graph) {
  const int64_t index = subgraphs_.add(Record("SubGraph"), source_.indexOf(graph));
  if (&graph != &model().graph()) indexOfFunction_.emplace(graph.name(), index);
  return index;
}

int64_t WriteState::indexOfFunction(std::string_view name) const {
  const auto found = indexOfFunction_.find(name);
  if (found == indexOfFunction_.end()) fail("the model has no function ", quote(name));
  return found->second;
}

int64_t WriteState::addSubgraph(const Graph& graph, Record subgraph) {
  const std::optional<size_t> oldIndex = source_.indexOf(graph);
  if (!oldIndex) return subgraphs_.add(std::move(subgraph));
  const auto first = firstCopyOfSubgraph_.find(*oldIndex);
  if (first == firstCopyOfSubgraph_.end())
    return firstCopyOfSubgraph_.emplace(*oldIndex, subgraphs_.add(std::move(subgraph), oldIndex)).first->second;
  if (subgraphs_[first->second] == subgraph) return first->second;
  const std::vector<Value*> inputs = graph.inputs();
  if (std::any_of(inputs.begin(), inputs.end(), [](const Value* input) { return input->role() == Role::Buffer; }))
    fail("the edit parts the callers of the subgraph ", quote(graph.name()), ", which share its variables");
  return subgraphs_.add(std::move(subgraph));
}

void WriteState::finish(Record& root) {
  root.setTables("buffers", buffers_.take());
  root.setTables("operator_codes", codes_.take());
  root.setTables("subgraphs", subgraphs_.take());
}

}  // namespace graphmatch::tflite
