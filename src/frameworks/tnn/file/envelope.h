#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graphmatch/formats/net.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::tnn {

/// The last number of the header. The second version gives each input a rank and an element type.
inline constexpr int64_t kMagicV1 = 4206624770;
inline constexpr int64_t kMagicV2 = 4206624772;

/// What a .tnnproto holds beyond its graph.
struct ProtoFile {
  Bytes bytes;
  std::vector<std::string_view> header;  ///< Of which the second word counts the blobs, and the fourth is the magic.
  std::vector<std::string_view> blobs;
  int64_t magic = kMagicV2;

  /// TNN's numbers, some of which are no DType, by the id of the input. Second version only.
  std::map<uint32_t, int64_t> inputTypes;
};

struct NetEnvelope final : Envelope {
  std::optional<ProtoFile> file;                        ///< Absent for a host's network.
  std::vector<uint32_t> layerIds;                       ///< As they were read; some may since have been erased.
  std::map<std::string, LayerResource> otherResources;  ///< A host's entries that are no layer's weights.
};

/// The envelope of the network that `graph` is, or null.
inline const NetEnvelope* envelopeOf(const Graph& graph) {
  return &graph == &graph.model().graph() ? graph.model().envelope<NetEnvelope>() : nullptr;
}

}  // namespace graphmatch::tnn
