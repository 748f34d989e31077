#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>

#include "ir/names.h"
#include "views/appearance.h"
#include "views/explorer/attributes.h"
#include "views/explorer/diagram.h"
#include "views/explorer/drawing.h"
#include "views/explorer/namespaces.h"
#include "views/explorer/python_text.h"

namespace graphmatch::explorer {

/// Writes one model as one Model Explorer document.
class DocumentWriter {
 public:
  DocumentWriter(const Model& model, const ViewOptions& options, Output& out);

  /// Takes invented ids from `earlier` and notes all ids in `written`. Either may be null. Call it once.
  absl::Status write(const BoxIds* earlier = nullptr, BoxIds* written = nullptr);

 private:
  /// One incoming edge. `argument` is an index among the node's arguments, or -1 for the edge of an Item box.
  struct Edge {
    size_t source;
    size_t sourcePort;
    int64_t argument;
  };

  /// What numbering edges by user keeps for each box.
  struct Users {
    size_t count = 0;
    const Box* last = nullptr;
  };

  std::string enqueue(const Graph& graph, std::string_view idHint);
  std::string enqueueOnce(const Graph& graph, std::string_view idHint);
  void writeGraph(const Graph& graph, std::string_view id, const Diagram& diagram);
  void writeGroupAttributes(const Graph& graph, const Namespaces& namespaces);
  void writeModelFacts(JsonWriter& json) const;

  void findEdges(const Box& box, const Diagram& diagram);
  void addEdge(const Box& box, Edge edge);
  void writeEdges(const Diagram& diagram);
  void writeInputPorts(const Box& box);
  void writeOutputPorts(const Box& box);
  void writeOutputPort(size_t port, const Value* value, ArrayMember& ports);
  void writeLinks(const Box& box, const Diagram& diagram, std::string_view graphId);

  const Model& model_;
  const Drawing& drawing_;
  PythonText python_;
  ViewOptions::Style style_;
  bool edgesByUser_;
  int64_t mostChannelsShown_;
  Output& out_;
  Highlights highlights_;
  AttributeWriter attributes_;
  absl::flat_hash_map<const Type*, std::string> shapes_;  // Escaped.

  std::deque<std::pair<const Graph*, std::string>> pending_;
  UniqueNames graphIds_;
  ViewMap<std::string> functionIds_;

  // Of the graph at hand.
  std::vector<Users> users_;
  ViewMap<std::pair<const Graph*, std::string>> subgraphsByName_;

  // Of the box at hand.
  std::vector<Edge> edges_;
};

}  // namespace graphmatch::explorer
