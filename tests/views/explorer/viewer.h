#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "graphmatch/io/io.h"
#include "support/testing.h"
#include "views/explorer/explorer.h"

namespace graphmatch::explorer {

using Json = nlohmann::json;
using Attributes = std::map<std::string, std::string>;
using testing::ElementsAre;

/// A document as Model Explorer would take it in. Making one checks what the viewer takes for granted.
class Viewer {
 public:
  explicit Viewer(const std::string& text) : document_(Json::parse(text)) {
    EXPECT_TRUE(document_.at("label").is_string());
    std::set<std::string> graphIds;
    for (const Json& graph : graphs()) EXPECT_TRUE(graphIds.insert(graph.at("id")).second) << graph.at("id");
    for (const Json& graph : graphs()) check(graph, graphIds);
  }

  explicit Viewer(const Model& model, const ViewOptions& options = {}) : Viewer(documentOf(model, options)) {}

  const Json& graphs() const { return document_.at("graphs"); }
  const Json& groups() const { return graphs().at(0).at("groupNodeAttributes"); }

  std::vector<std::string> ids(size_t graph = 0) const {
    std::vector<std::string> ids;
    for (const Json& node : graphs().at(graph).at("nodes")) ids.push_back(node.at("id"));
    return ids;
  }

  const Json& node(std::string_view id, size_t graph = 0) const {
    for (const Json& node : graphs().at(graph).at("nodes")) {
      if (node.at("id") == id) return node;
    }
    throw std::runtime_error(cat("no node ", id, " among ", join(ids(graph), ", ")));
  }

  /// `label in namespace`.
  std::string place(std::string_view id) const {
    return cat(text(node(id), "label"), " in ", text(node(id), "namespace"));
  }

  Attributes attributes(std::string_view id) const { return attributesOf(node(id)); }

  /// Each as `source:output>input`.
  std::vector<std::string> edges(std::string_view id) const {
    std::vector<std::string> edges;
    for (const Json& edge : node(id).value("incomingEdges", Json::array())) {
      edges.push_back(
          cat(text(edge, "sourceNodeId"), ':', text(edge, "sourceNodeOutputId"), '>', text(edge, "targetNodeInputId")));
    }
    return edges;
  }

  /// Each as `port:text`.
  std::vector<std::string> shapes(std::string_view id) const { return ports(id, "outputsMetadata", "tensor_shape"); }
  std::vector<std::string> inputNames(std::string_view id) const { return ports(id, "inputsMetadata", "__tensor_tag"); }

 private:
  static std::string documentOf(const Model& model, const ViewOptions& options) {
    StringOutput out;
    EXPECT_OK(write(model, options, out));
    return out.take();
  }

  static std::string text(const Json& object, const char* key) { return object.at(key); }

  static Attributes attributesOf(const Json& owner) {
    Attributes attributes;
    for (const Json& item : owner.value("attrs", Json::array())) attributes[text(item, "key")] = text(item, "value");
    return attributes;
  }

  static void check(const Json& graph, const std::set<std::string>& graphIds) {
    std::set<std::string> earlier;
    for (const Json& node : graph.at("nodes")) {
      for (const Json& edge : node.value("incomingEdges", Json::array())) {
        EXPECT_TRUE(earlier.contains(text(edge, "sourceNodeId"))) << edge;
      }
      for (const Json& link : node.value("subgraphIds", Json::array())) EXPECT_TRUE(graphIds.contains(link)) << link;
      EXPECT_TRUE(earlier.insert(text(node, "id")).second) << node;
    }
  }

  std::vector<std::string> ports(std::string_view id, const char* side, const char* key) const {
    std::vector<std::string> ports;
    for (const Json& port : node(id).value(side, Json::array())) {
      ports.push_back(cat(text(port, "id"), ':', attributesOf(port)[key]));
    }
    return ports;
  }

  Json document_;
};

inline std::unique_ptr<Model> emptyModel(Format format, Dialect dialect) {
  auto model = std::make_unique<Model>();
  model->info().format = format;
  model->info().dialect = dialect;
  return model;
}

/// Appends a call with unnamed positional arguments and results of unknown type.
inline Node* call(Graph& graph, std::string_view op, const std::vector<Value*>& operands,
                  const std::vector<std::string_view>& results, std::vector<Argument> others = {}, NodeSpec spec = {}) {
  for (size_t i = 0; i < operands.size(); ++i) {
    others.insert(others.begin() + static_cast<std::ptrdiff_t>(i), Argument::positional(operands[i]));
  }
  std::vector<ValueSpec> values;
  values.reserve(results.size());
  for (const std::string_view name : results) values.push_back({.name = name});
  spec.op = op;
  spec.arguments = others;
  spec.results = values;
  return graph.append(spec);
}

}  // namespace graphmatch::explorer
