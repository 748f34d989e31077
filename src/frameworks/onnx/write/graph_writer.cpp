#include "frameworks/onnx/write/graph_writer.h"

#include <algorithm>

#include "base/failure.h"
#include "base/log.h"
#include "frameworks/onnx/dialect/dtype.h"
#include "frameworks/onnx/dialect/types.h"
#include "frameworks/onnx/file/value_info.h"

namespace graphmatch::onnx {
namespace {

bool isSameMessage(std::string_view a, std::string_view b) { return !a.empty() && a.data() == b.data(); }

/// For each output, the declaration that its slot had in the Graph message `source`; empty for a new slot.
std::vector<std::string_view> outputDeclarations(const Graph& graph, std::string_view source) {
  const std::vector<std::string_view> declared = repeatedField(source, pb::Graph::kOutputFieldNumber);
  std::vector<std::string_view> declarations;
  for (const Argument& argument : graph.returnNode()->arguments()) {
    forEachLeaf(argument.term, [&](const Term& leaf) {
      const size_t tag = leaf.wire();
      if (leaf.asValue()) declarations.push_back(tag > 0 && tag <= declared.size() ? declared[tag - 1] : "");
    });
  }
  return declarations;
}

/// An output keeps its name when another value takes its place, but not when its own value is renamed.
std::vector<std::string_view> pinnedOutputs(const Graph& graph, const WriteContext& context) {
  if (&graph != &context.model.graph()) return {};
  const std::vector<std::string_view> declarations = outputDeclarations(graph, context.file.graph);
  std::vector<std::string_view> names(declarations.size());
  std::transform(declarations.begin(), declarations.end(), names.begin(), declaredName);
  const ViewSet declared(names.begin(), names.end());
  for (size_t i = 0; i < names.size(); ++i) {
    const Value& value = *graph.outputs()[i];
    if (isSameMessage(value.source(), declarations[i]) && !declared.contains(value.name())) names[i] = {};
  }
  return names;
}

Type bestTypeOf(const Value& value) {
  if (const Tensor* tensor = value.constant()) return tensor->type();
  if (value.type().kind != Type::Kind::Unknown) return value.type();
  if (value.producer()->isCall()) return inferOnnxResults(*value.producer())[value.index()];
  return value.stored().tensor ? value.stored().tensor->type() : Type();
}

/// Whether `type` is `declared`, but with numbers for some of its open sizes.
bool onlyFixesSizes(const Type& type, const Type& declared) {
  const auto isSameOrFixed = [](const Dim& size, const Dim& old) { return size == old || size.isStatic(); };
  return type.shape && declared.shape && type.shape != declared.shape &&
         std::equal(type.shape->begin(), type.shape->end(), declared.shape->begin(), declared.shape->end(),
                    isSameOrFixed);
}

/// Whether `declaration` may stand for `value` after the edits to its graph.
bool stillHolds(std::string_view declaration, const Value& value) {
  if (!value.producer()->graph().edited()) return true;
  const bool isOwn = isSameMessage(value.source(), declaration);
  if (isOwn && !value.edited()) return true;
  const Type type = bestTypeOf(value);
  const Type declared = declaredType(declaration);
  if (isOwn && type.isTensor()) return declared == type;
  return !contradicts(declared, type) && !onlyFixesSizes(type, declared);
}

}  // namespace

GraphWriter::GraphWriter(WriteContext& context, const Graph& root, StringSet* namesakes)
    : context_(context),
      root_(root),
      names_(root, pinnedOutputs(root, context), namesakes),
      nodes_(context, names_, [this](const Graph& nested) { return encode(nested, nested.source()); }) {}

Rope GraphWriter::mainGraph() {
  if (root_.edited() && !context_.file.trainingNames.empty()) {
    const ValuesByName values = writtenValues(root_);
    for (const std::string_view name : context_.file.trainingNames) {
      if (!values.contains(name))
        fail("the model's training information needs ", quote(name), ", which an edit removed");
    }
  }
  return encode(root_, context_.file.graph);
}

void GraphWriter::addFunctionContent(Rope& message, std::string_view source) {
  // Every input of a merged operator's body is an operand, whatever is known about it.
  const auto isPassed = [&](const Value* input) { return root_.owner() || !input->isWeight(); };
  for (const Value* input : root_.inputs()) {
    if (isPassed(input)) {
      message.addText(pb::Function::kInputFieldNumber, names_[input]);
    } else if (input->useCount() > 0) {
      if (!input->stored().tensor) fail("the weight ", quote(input->name()), " has no tensor");
      message.addMessage(pb::Function::kNodeFieldNumber, nodes_.constant(*input));
    }
  }
  for (const std::string_view name : names_.outputs(root_)) message.addText(pb::Function::kOutputFieldNumber, name);
  nodes_.addNodes(message, pb::Function::kNodeFieldNumber, root_);
  addValueInfos(message, pb::Function::kValueInfoFieldNumber, root_, source);
}

Rope GraphWriter::encode(const Graph& graph, std::string_view source) {
  using Message = pb::Graph;
  Rope message;
  if (source.empty()) message.addText(Message::kNameFieldNumber, graph.name().empty() ? "graph" : graph.name());
  addInputsAndWeights(message, graph, source);
  nodes_.addNodes(message, Message::kNodeFieldNumber, graph);
  addOutputs(message, graph, source);
  addValueInfos(message, Message::kValueInfoFieldNumber, graph, source);
  addQuantization(message, graph, source);
  message.carry(source,
                {Message::kNodeFieldNumber, Message::kInitializerFieldNumber, Message::kSparseInitializerFieldNumber,
                 Message::kInputFieldNumber, Message::kOutputFieldNumber, Message::kValueInfoFieldNumber,
                 Message::kQuantizationFieldNumber});
  return message;
}

void GraphWriter::addInputsAndWeights(Rope& message, const Graph& graph, std::string_view source) {
  const std::vector<Value*> captured = capturedInputs(graph);
  const absl::flat_hash_set<const Value*> hidden(captured.begin(), captured.end());
  absl::flat_hash_set<const char*> listed;
  for (const std::string_view bytes : repeatedField(source, pb::Graph::kInputFieldNumber)) listed.insert(bytes.data());
  const bool listAll = context_.irVersion < kIrWithUnlistedWeights;
  std::vector<const Value*> weights;
  for (const Value* input : graph.inputs()) {
    if (hidden.contains(input) || isDropped(*input)) continue;
    const bool wasListed = listed.contains(input->source().data());
    bool list = true;
    if (input->isWeight()) {
      if (!input->stored().tensor) fail("the weight ", quote(input->name()), " has no tensor");
      if (listAll && graph.owner() && !wasListed && input->edited()) {  // Its owner dictates a nested graph's inputs.
        message.addMessage(pb::Graph::kNodeFieldNumber, nodes_.constant(*input));
        continue;
      }
      weights.push_back(input);
      list = (wasListed || input->edited()) && (listAll || !input->constant());
    }
    if (list)
      message.addMessage(pb::Graph::kInputFieldNumber,
                         declare(names_[input], *input, wasListed ? input->source() : ""));
  }
  addInitializers(message, std::move(weights));
}

// They go in the file's order, which need not be that of the inputs, and new ones last.
void GraphWriter::addInitializers(Rope& message, std::vector<const Value*> weights) {
  const Bytes& file = context_.file.bytes;
  const auto placeOf = [&](const Value* weight) {
    const SourceTensor* source = context_.tensors.sourceOf(*weight->stored().tensor);
    return source && !source->message.empty() ? source->message.data() : file.data() + file.size();
  };
  std::stable_sort(weights.begin(), weights.end(),
                   [&](const Value* a, const Value* b) { return placeOf(a) < placeOf(b); });
  for (const Value* weight : weights)
    context_.tensors.addInitializer(message, *weight->stored().tensor, names_[weight]);
}

void GraphWriter::addOutputs(Rope& message, const Graph& graph, std::string_view source) {
  ViewMap<std::string_view> byName;
  for (const std::string_view bytes : repeatedField(source, pb::Graph::kOutputFieldNumber))
    byName[declaredName(bytes)] = bytes;
  const std::vector<std::string_view> bySlot = outputDeclarations(graph, source);
  const std::span<const std::string_view> names = names_.outputs(graph);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string_view declaration = bySlot[i].empty() ? byName[names[i]] : bySlot[i];
    message.addMessage(pb::Graph::kOutputFieldNumber, declare(names[i], *graph.outputs()[i], declaration));
  }
}

void GraphWriter::addValueInfos(Rope& message, int number, const Graph& graph, std::string_view source) {
  const std::vector<std::string_view> declarations = repeatedField(source, number);
  if (!root_.edited()) {
    for (const std::string_view bytes : declarations) message.addMessage(number, redeclare(declaredName(bytes), bytes));
    return;
  }
  // A second declaration of an input or output could disagree with the first.
  ValueSet declared = declaredInInterface(graph);
  for (const auto& [bytes, value] : ownersOf(declarations, graph)) {
    if (bestTypeOf(*value).kind == Type::Kind::Unknown || !declared.insert(value).second) continue;
    message.addMessage(number, declareInner(*value, bytes));
  }
  if (!mayDeclareMore(graph)) return;
  for (const Node* node : graph.nodes()) {
    for (const Value* result : node->results()) {
      // A value that the file declared as an output may no longer be one.
      const bool needsIt = context_.uninferable.contains(result) || !result->source().empty();
      const bool hasType = onnxCodeOf(result->type().dtype) != 0 || result->type().kind == Type::Kind::Other;
      if (needsIt && hasType && declared.insert(result).second)
        message.addMessage(number, declareInner(*result, result->source()));
    }
  }
}

// A function's inputs and outputs are mere names, and so are the outer values that a nested graph reads.
GraphWriter::ValueSet GraphWriter::declaredInInterface(const Graph& graph) const {
  ValueSet values;
  if (isFunction(graph)) return values;
  for (const Value* input : graph.inputs()) {
    if (!input->isWeight()) values.insert(input);
  }
  for (const Value* captured : capturedInputs(graph)) values.erase(captured);
  for (size_t i = 0; i < graph.outputs().size(); ++i) {
    const Value* output = graph.outputs()[i];
    if (names_[output] == names_.outputs(graph)[i]) values.insert(output);
  }
  return values;
}

std::vector<GraphWriter::Declaration> GraphWriter::ownersOf(std::span<const std::string_view> declarations,
                                                            const Graph& graph) const {
  if (declarations.empty()) return {};
  const ValuesByName byName = writtenValues(graph);
  absl::flat_hash_map<const char*, const Value*> bySource;
  for (const auto& entry : byName) {
    // Copies of a value may share its source. The oldest wins, so that the order of the map does not matter.
    const Value*& oldest = bySource[entry.second->source().data()];
    if (!oldest || entry.second->id() < oldest->id()) oldest = entry.second;
  }
  std::vector<Declaration> owned;
  for (const std::string_view bytes : declarations) {
    const Value* value = bySource[bytes.data()];
    if (const auto heir = byName.find(declaredName(bytes)); !value && heir != byName.end()) value = heir->second;
    if (value) owned.push_back({bytes, value});
  }
  return owned;
}

// One function serves merged operators of any types.
bool GraphWriter::mayDeclareMore(const Graph& graph) const {
  return !isFunction(graph) || (!graph.owner() && context_.irVersion >= kIrWithTypesInFunctions);
}

bool GraphWriter::isFunction(const Graph& graph) const { return &graph == &root_ && &root_ != &context_.model.graph(); }

Rope GraphWriter::declareInner(const Value& value, std::string_view declaration) const {
  if (!declaration.empty() && stillHolds(declaration, value)) return redeclare(names_[&value], declaration);
  return encodeDeclaration(names_[&value], bestTypeOf(value), {});
}

void GraphWriter::addQuantization(Rope& message, const Graph& graph, std::string_view source) const {
  const std::vector<std::string_view> notes = repeatedField(source, pb::Graph::kQuantizationFieldNumber);
  if (notes.empty()) return;
  const ValuesByName values = writtenValues(graph);
  for (const std::string_view bytes : notes) {
    const auto note = parse<pb::Quantization>(bytes);
    const auto exists = [&](const pb::Entry& parameter) { return values.contains(parameter.value()); };
    const bool whole =
        values.contains(note.tensor()) && std::all_of(note.parameter().begin(), note.parameter().end(), exists);
    if (whole || !root_.edited()) message.addText(pb::Graph::kQuantizationFieldNumber, bytes);
  }
}

// `declaration` is what the file had for this input or output, if anything.
Rope GraphWriter::declare(std::string_view name, const Value& value, std::string_view declaration) const {
  if (!declaration.empty() && stillHolds(declaration, value)) return redeclare(name, declaration);
  const Type type = bestTypeOf(value);
  if (!type.isTensor() && declaredType(value.source()).kind == Type::Kind::Other)
    return redeclare(name, value.source());
  const bool hasDtype = type.isTensor() && onnxCodeOf(type.dtype) != 0;
  if ((!hasDtype || !type.shape) && &value.producer()->graph() == &context_.model.graph()) {
    const std::string lack = cat(quote(name), " is ", printable(type.toString()));
    const std::string remedy = cat("state its type, as in '", printable(name), "=f32[1, ?]'");
    if (!hasDtype || !value.producer()->isCall()) {
      fail("an input or output of an ONNX model needs an element type and a rank, but ", lack, "; ", remedy,
           ", or choose another value");
    }
    warn("the output ", lack, ", which ONNX Runtime runs but ONNX's checker refuses; ", remedy);
  }
  return encodeDeclaration(name, onnxCodeOf(type.dtype) != 0 ? type : Type(), type.isTensor() ? declaration : "");
}

Rope GraphWriter::redeclare(std::string_view name, std::string_view declaration) const {
  if (!context_.reencode && name == declaredName(declaration)) return Rope::borrowing(declaration);
  return encodeDeclaration(name, declaredType(declaration), declaration);
}

bool GraphWriter::isDropped(const Value& value) const {
  return value.useCount() == 0 && value.constant() && context_.file.usedWeights.contains(value.id());
}

GraphWriter::ValuesByName GraphWriter::writtenValues(const Graph& graph) const {
  ValuesByName values;
  for (const Value* input : graph.inputs()) {
    if (!isDropped(*input)) values.emplace(names_[input], input);
  }
  for (const Node* node : graph.nodes()) {
    for (const Value* result : node->results()) values.emplace(names_[result], result);
  }
  return values;
}

}  // namespace graphmatch::onnx
