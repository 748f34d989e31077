#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/failure.h"
#include "frameworks/tensorflow/file/wire.h"

namespace graphmatch::tensorflow {

/// One input of a node, or any other mention of a tensor: `a`, `a:2`, `^a`, and in a function `a:output:2`.
struct Edge {
  std::string_view node;
  std::string_view output;  ///< The name among whose results `index` counts; empty if it counts among all.
  size_t index = 0;
  bool isControl = false;

  static Edge parse(std::string_view text);
  bool operator==(const Edge&) const = default;
};

struct NodeDef {
  std::string_view bytes;
  std::string_view name;
  std::string_view op;
  std::string_view device;
  std::vector<std::string_view> inputs;
  std::vector<Entry> attributes;

  static NodeDef parse(std::string_view bytes);

  std::optional<std::string_view> attribute(std::string_view key) const { return findEntry(attributes, key); }

  /// Fails with the name of the node before the message, in such a way that `isAbout` can find the node again.
  template <typename... Pieces>
  [[noreturn]] void fail(const Pieces&... pieces) const {
    failWith(blamed(invalid(pieces...)));
  }
  absl::Status blamed(const absl::Status& status) const;
};

/// Whether `status` blames a node; and whether that is the one with these bytes.
bool blamesNode(const absl::Status& status);
bool isAbout(const absl::Status& status, std::string_view nodeDef);

}  // namespace graphmatch::tensorflow
