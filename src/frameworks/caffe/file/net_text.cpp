#include "frameworks/caffe/file/net_text.h"

#include <limits>

#include "base/failure.h"
#include "base/string_map.h"
#include "codecs/prototext/counting.h"
#include "codecs/prototext/scalars.h"
#include "frameworks/caffe/dialect/schema.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

using prototext::Field;

constexpr size_t kLegacyRank = 4;

void checkValueCount(std::string_view text) {
  size_t count = 0;
  prototext::countValues(text, [&](std::string_view /*name*/) {
    ++count;
    if (count > limits::kCaffeFields) failWith(overLimit("a .prototxt has at most ", limits::kCaffeFields, " values"));
  });
}

int64_t sizeIn(const Field& field) {
  const int64_t size = field.integer();
  if (size < 0 || size > std::numeric_limits<int32_t>::max()) field.failAtValue("a size is between 0 and 2147483647");
  return size;
}

Shape shapeIn(const Field& field) {
  const std::vector<int64_t> dims = dimsOfShape(field);
  return {dims.begin(), dims.end()};
}

std::string typeIn(const Field& type, bool isV1) {
  if (!isV1) return type.text();
  if (type.kind != Field::Kind::Word)
    type.failAtValue("in `layers` a type is a word such as CONVOLUTION; a string needs `layer`");
  const StockLayer* stock = stockLayerOfV1(type.value);
  if (!stock && !prototext::isIdentifier(type.value)) type.failAtValue("no layer has this number");
  return std::string(stock ? stock->type : type.value);
}

void addRule(const Field& rule, Selection& selection) {
  std::vector<StateRule>& rules = rule.name == "include" ? selection.include : selection.exclude;
  if (rules.size() == limits::kCaffeParams) rule.fail(cat("a layer has at most ", limits::kCaffeParams, " rules"));
  rules.push_back(StateRule::of(rule));
  if (!selection.include.empty() && !selection.exclude.empty())
    rule.fail("a layer has `include` or `exclude`, not both");
}

Layer parseLayer(const Field& entry) {
  Layer layer{.field = entry};
  for (const Field& field : entry.fields()) {
    if (field.name == "bottom") layer.bottoms.push_back(field.text());
    if (field.name == "top") layer.tops.push_back(field.text());
    if (field.name == "include" || field.name == "exclude") addRule(field, layer.selection);
    if (field.name == "layer" && layer.isV1())
      field.fail("this is Caffe's oldest form, V0; convert the file with its tool upgrade_net_proto_text");
  }
  if (const std::optional<Field> name = entry.fields().find("name")) layer.name = name->text();
  if (const std::optional<Field> type = entry.fields().find("type")) layer.type = typeIn(*type, layer.isV1());
  if (layer.type.empty()) layer.fail("it has no type");
  return layer;
}

/// The fields `input`, `input_shape` and `input_dim`.
struct InputFields {
  std::vector<Field> names;
  std::vector<Field> shapes;
  std::vector<Field> dims;

  std::vector<DeclaredInput> inputs() const {
    if (!shapes.empty() && !dims.empty()) dims[0].fail("a net has `input_shape` or `input_dim`, not both");
    const std::string had = cat("; the net has ", counted(names.size(), "input"));
    if (!shapes.empty() && shapes.size() != names.size()) shapes.back().fail("each input needs one input_shape" + had);
    if (!dims.empty() && dims.size() != kLegacyRank * names.size())
      dims.back().fail("each input needs 4 input_dims" + had);
    std::vector<DeclaredInput> inputs;
    StringSet taken;
    for (size_t i = 0; i < names.size(); ++i) {
      DeclaredInput& input = inputs.emplace_back(DeclaredInput{names[i].text()});
      if (!taken.insert(input.name).second) names[i].failAtValue("another input has this name");
      if (!shapes.empty()) input.shape = shapeIn(shapes[i]);
      if (dims.empty()) continue;
      Shape& shape = input.shape.emplace();
      for (size_t axis = 0; axis < kLegacyRank; ++axis) shape.emplace_back(sizeIn(dims[kLegacyRank * i + axis]));
    }
    return inputs;
  }
};

}  // namespace

bool Layer::isHelper() const {
  const bool isCopy = type == "Split" && bottoms.size() == 1 && tops.size() == 1;
  return name.starts_with(kHelperPrefix) && (isCopy || (type == "Silence" && tops.empty()));
}

void Layer::fail(std::string_view message) const {
  const std::string named = cat(name.empty() ? "this layer" : "the layer " + quote(name), ": ", message);
  if (field.inList) field.failAtValue(named);
  field.fail(named);
}

NetText NetText::parse(std::string_view text) {
  checkValueCount(text);
  const prototext::Fields entries(text);
  prototext::checkSyntax(entries);
  NetText net{.text = text};
  InputFields inputs;
  for (const Field& entry : entries) {
    if (entry.name == "name") net.name = entry.text();
    if (entry.name == "input") inputs.names.push_back(entry);
    if (entry.name == "input_shape") inputs.shapes.push_back(entry);
    if (entry.name == "input_dim") inputs.dims.push_back(entry);
    if (entry.name == "state") {
      for (const Field& stage : entry.fields().findAll("stage")) net.inference.stages.push_back(stage.text());
      if (net.inference.stages.size() > limits::kCaffeParams)
        entry.fail(cat("a net has at most ", limits::kCaffeParams, " stages"));
    }
    if (entry.name != "layer" && entry.name != "layers") continue;
    if (!net.layers.empty() && entry.name != net.layers[0].field.name)
      entry.fail("a net has `layer` or `layers`, not both");
    net.layers.push_back(parseLayer(entry));
  }
  net.inputs = inputs.inputs();
  return net;
}

absl::Status NetText::wiringStatus(const NetState& state) const {
  return guarded([&] {
    checkWiring(state);
    return absl::OkStatus();
  });
}

void NetText::checkWiring(const NetState& state) const {
  ViewSet blobs;
  ViewSet fed;  // The tops of the data layers of other phases.
  std::vector<std::string_view> inOrder;
  const auto define = [&](std::string_view blob) {
    inOrder.push_back(blob);
    return blobs.insert(blob).second;
  };
  for (const DeclaredInput& input : inputs) define(input.name);
  for (const Layer& layer : layers) {
    if (!layer.selection.selects(state)) {
      if (layer.bottoms.empty()) fed.insert(layer.tops.begin(), layer.tops.end());
      continue;
    }
    for (size_t i = 0; i < layer.bottoms.size(); ++i) {
      const std::string& blob = layer.bottoms[i];
      if (fed.erase(blob) > 0) define(blob);
      if (blobs.contains(blob)) continue;
      layer.field.fields().findAll("bottom")[i].failAtValue(
          cat("no earlier layer of ", state.describe(), " has the top ", quote(blob), didYouMean(blob, inOrder)));
    }
    for (size_t i = 0; i < layer.tops.size(); ++i) {
      if (layer.isInPlace(i) || define(layer.tops[i])) continue;
      layer.field.fields().findAll("top")[i].failAtValue(cat(
          quote(layer.tops[i]), " is written twice; to work in place, a top needs the bottom of the same position"));
    }
  }
}

std::vector<int64_t> dimsOfShape(const Field& shape) {
  std::vector<int64_t> dims;
  for (const Field& dim : shape.fields()) {
    if (dim.name != "dim") dim.fail("a shape has only the field `dim`");
    if (dims.size() == limits::kRank) dim.fail(cat("a shape has at most ", limits::kRank, " sizes"));
    dims.push_back(sizeIn(dim));
  }
  return dims;
}

std::vector<DeclaredInput> inputsOfLayer(const Layer& layer) {
  if (!layer.bottoms.empty()) layer.fail("an Input has no bottom");
  const std::optional<Field> params = layer.field.fields().find("input_param");
  std::vector<Shape> shapes;
  for (const Field& shape : params ? params->fields().findAll("shape") : std::vector<Field>())
    shapes.push_back(shapeIn(shape));
  if (shapes.size() > 1 && shapes.size() != layer.tops.size()) layer.fail("it needs one shape, or one for each top");
  std::vector<DeclaredInput> inputs;
  for (size_t i = 0; i < layer.tops.size(); ++i) {
    inputs.push_back({layer.tops[i]});
    if (!shapes.empty()) inputs.back().shape = shapes[i % shapes.size()];
  }
  return inputs;
}

}  // namespace graphmatch::caffe
