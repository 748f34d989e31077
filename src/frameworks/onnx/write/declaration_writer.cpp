#include "frameworks/onnx/write/declaration_writer.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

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

/// Whether `type` is `declared`, but with numbers for some of its open sizes.
bool onlyFixesSizes(const Type& type, const Type& declared) {
  const auto isSameOrFixed = [](const Dim& size, const Dim& old) { return size == old || size.isStatic(); };
  return type.shape && declared.shape && type.shape != declared.shape &&
         std::equal(type.shape->begin(), type.shape->end(), declared.shape->begin(), declared.shape->end(),
                    isSameOrFixed);
}

}  // namespace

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

void DeclarationWriter::addOutputs(Rope& message, const Graph& graph, std::string_view source) const {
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

void DeclarationWriter::addValueInfos(Rope& message, int number, const Graph& graph, std::string_view source) const {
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
      const bool hasType = codeOfDtype(result->type().dtype) != 0 || result->type().kind == Type::Kind::Other;
      if (needsIt && hasType && declared.insert(result).second)
        message.addMessage(number, declareInner(*result, result->source()));
    }
  }
}

// The values that are declared as inputs or outputs. Those of a function are only named there, and the outer values
// that a nested graph reads are not listed at all.
DeclarationWriter::ValueSet DeclarationWriter::declaredInInterface(const Graph& graph) const {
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

std::vector<DeclarationWriter::Declaration> DeclarationWriter::ownersOf(std::span<const std::string_view> declarations,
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

// A merged operator's function gets no types, since it also serves calls on other types.
bool DeclarationWriter::mayDeclareMore(const Graph& graph) const {
  return !isFunction(graph) || (!graph.owner() && context_.irVersion >= kIrWithTypesInFunctions);
}

bool DeclarationWriter::isFunction(const Graph& graph) const {
  return &graph == &root_ && &root_ != &context_.model.graph();
}

Type DeclarationWriter::bestTypeOf(const Value& value) const {
  if (const Tensor* tensor = value.constant()) return tensor->type();
  if (value.type().kind != Type::Kind::Unknown) return value.type();
  if (!value.producer()->isCall()) return value.stored().tensor ? value.stored().tensor->type() : Type();
  const auto [inferred, isNew] = inferredTypes_.try_emplace(value.producer());
  if (isNew) inferred->second = inferResults(*value.producer());
  return inferred->second[value.index()];
}

/// Whether `declaration` may stand for `value` after the edits to its graph.
bool DeclarationWriter::stillHolds(std::string_view declaration, const Value& value) const {
  if (!value.producer()->graph().edited()) return true;
  const bool isOwn = isSameMessage(value.source(), declaration);
  if (isOwn && !value.edited()) return true;
  const Type type = bestTypeOf(value);
  const Type declared = declaredType(declaration);
  if (isOwn && type.isTensor()) return declared == type;
  return !contradicts(declared, type) && !onlyFixesSizes(type, declared);
}

Rope DeclarationWriter::declareInner(const Value& value, std::string_view declaration) const {
  if (!declaration.empty() && stillHolds(declaration, value)) return redeclare(names_[&value], declaration);
  return encodeDeclaration(names_[&value], bestTypeOf(value), {});
}

void DeclarationWriter::addQuantization(Rope& message, const Graph& graph, std::string_view source) const {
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

Rope DeclarationWriter::declare(std::string_view name, const Value& value, std::string_view declaration) const {
  if (!declaration.empty() && stillHolds(declaration, value)) return redeclare(name, declaration);
  const Type type = bestTypeOf(value);
  if (!type.isTensor() && declaredType(value.source()).kind == Type::Kind::Other)
    return redeclare(name, value.source());
  const bool hasDtype = type.isTensor() && codeOfDtype(type.dtype) != 0;
  if ((!hasDtype || !type.shape) && &value.producer()->graph() == &context_.model.graph()) {
    const std::string lack = cat(quote(name), " is ", printable(type.toString()));
    const std::string remedy = cat("state its type, as in '", printable(name), "=f32[1, ?]'");
    if (!hasDtype || !value.producer()->isCall()) {
      fail("an input or output of an ONNX model needs an element type and a rank, but ", lack, "; ", remedy,
           ", or choose another value");
    }
    warn("the output ", lack, ", which ONNX Runtime runs but ONNX's checker refuses; ", remedy);
  }
  return encodeDeclaration(name, codeOfDtype(type.dtype) != 0 ? type : Type(), type.isTensor() ? declaration : "");
}

Rope DeclarationWriter::redeclare(std::string_view name, std::string_view declaration) const {
  if (!context_.reencode && name == declaredName(declaration)) return Rope::borrowing(declaration);
  return encodeDeclaration(name, declaredType(declaration), declaration);
}

DeclarationWriter::ValuesByName DeclarationWriter::writtenValues(const Graph& graph) const {
  ValuesByName values;
  for (const Value* input : graph.inputs()) {
    if (!context_.isDropped(*input)) values.emplace(names_[input], input);
  }
  for (const Node* node : graph.nodes()) {
    for (const Value* result : node->results()) values.emplace(names_[result], result);
  }
  return values;
}

}  // namespace graphmatch::onnx
