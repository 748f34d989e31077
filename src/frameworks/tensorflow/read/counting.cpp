#include "frameworks/tensorflow/read/counting.h"

#include <algorithm>

#include "base/failure.h"
#include "frameworks/tensorflow/file/wire.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tensorflow {
namespace {

constexpr uint64_t kMostFurtherResults = 1'000'000;
constexpr uint64_t kNameBytesPerItem = 8;

/// Each ends in the one of its bytes whose high bit is clear.
uint64_t countVarints(std::string_view packed) {
  return std::ranges::count_if(packed, [](char byte) { return static_cast<uint8_t>(byte) < 0x80; });
}

}  // namespace

void PartCounter::addGraphDef(std::string_view graphDef) {
  for (const Field& field : Fields(graphDef)) {
    if (field.number == graph_def::kNode) addNode(field.bytes());
    if (field.number != graph_def::kLibrary) continue;
    addItems(1 + countFields(field.bytes()));
    for (const Field& part : Fields(field.bytes())) {
      if (part.number == library::kFunction) addFunction(part.bytes());
    }
  }
}

void PartCounter::addItems(uint64_t count) {
  if (count > limits::kTensorflowItems - items_)
    failWith(
        overLimit("the model has more than ", limits::kTensorflowItems, " operands, results and items of attributes"));
  items_ += count;
}

void PartCounter::addVariadicResults(std::string_view name, uint64_t count) {
  if (count <= 1) return;
  if (count - 1 > kMostFurtherResults - furtherResults_)
    failWith(overLimit("the nodes have more than ", kMostFurtherResults, " results beyond their first"));
  furtherResults_ += count - 1;
  // The name of each repeats that of the node.
  addItems((count - 1) * (1 + name.size() / kNameBytesPerItem));
}

void PartCounter::addFunction(std::string_view function) {
  for (const Field& field : Fields(function)) {
    if (field.number == function_def::kNode) {
      addNode(field.bytes());
      continue;
    }
    addItems(1);
    if (field.number == function_def::kSignature) addItems(countFields(field.bytes()));
    if (field.number == function_def::kAttribute) addAttribute(field.bytes());
  }
}

void PartCounter::addNode(std::string_view node) {
  ++nodes_;
  if (nodes_ > limits::kNodes) failWith(overLimit("the model has more than ", limits::kNodes, " nodes"));
  for (const Field& field : Fields(node)) {
    addItems(1);
    if (field.number == node_def::kAttribute) addAttribute(field.bytes());
  }
}

void PartCounter::addAttribute(std::string_view attribute) {
  for (const Field& field : Fields(textField(attribute, entry::kValue))) {
    if (field.number == attr_value::kList) addList(field.payload);
  }
}

void PartCounter::addList(std::string_view list) {
  for (const Field& field : Fields(list)) {
    const bool holdsVarints =
        field.number == attr_value::kInt || field.number == attr_value::kBool || field.number == attr_value::kType;
    uint64_t count = 1;
    if (holdsVarints && field.type == WireType::Delimited) count = countVarints(field.payload);
    if (field.number == attr_value::kFloat) count = field.payload.size() / sizeof(float);
    if (field.number == attr_value::kShape) count += countFields(field.payload);
    addItems(count);
  }
}

}  // namespace graphmatch::tensorflow
