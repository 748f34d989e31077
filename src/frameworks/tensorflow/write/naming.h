#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "frameworks/tensorflow/file/source_file.h"
#include "ir/names.h"

namespace graphmatch::tensorflow {

/// A name for each node of one graph. In a file only nodes have names: a value is a node's name and a port.
class NodeNaming {
 public:
  enum class Place : uint8_t {
    Main,       ///< Callers know the outputs by name, and may know any node of the file.
    Function,   ///< Inputs have the names that are given.
    Anonymous,  ///< The same, and nodes go by their positions, so that equal graphs are written alike.
  };

  /// A node that is there only to give outputs their name, which their own node cannot have.
  struct Forwarder {
    std::string name;
    std::vector<const Value*> values;  ///< By port.
  };

  NodeNaming(const Graph& graph, const SourceFile& file, Place place, std::span<const std::string> inputNames);

  const std::string& operator[](const Node& node) const { return names_.at(&node); }
  const std::vector<Forwarder>& forwarders() const { return forwarders_; }
  bool contains(std::string_view name) const { return taken_.contains(name); }

  /// The position of `value` among the results of its node that have a port; 0 if it has none.
  size_t portOf(const Value& value) const;

  /// A name that no node has or had.
  std::string fresh(std::string_view hint);

 private:
  void numberPorts(const Node& merged);
  void nameOutputs(const Graph& graph);
  bool isInherited(const Node& node) const;
  std::string hintFor(const Node& node) const;

  const SourceFile& file_;
  Place place_;
  UniqueNames taken_;
  absl::flat_hash_map<const Node*, std::string> names_;
  absl::flat_hash_map<const Value*, size_t> mergedPorts_;  // Of the results of merged operators.
  std::vector<Forwarder> forwarders_;
};

/// Whether `value` is a result of its node in the file. A token is none, nor is what a merged operator gives only for
/// others to wait for.
bool hasPort(const Value& value);

/// The NodeDef that `node` came from; empty if it is new.
std::string_view sourceOf(const Node& node);

}  // namespace graphmatch::tensorflow
