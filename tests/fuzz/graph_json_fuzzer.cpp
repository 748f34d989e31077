#include <cstdint>

#include "fuzz/pt2_checks.h"

// The input is a graph's JSON; then, each after a zero byte, its merged operators and its table of weights.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr std::string_view kNames[] = {"m/models/model.json", "m/extra/graphmatch_ops.json",
                                         "m/data/weights/model_weights_config.json"};
  const std::vector<std::string_view> parts = graphmatch::split({reinterpret_cast<const char*>(data), size}, '\0');
  const std::string storage(64, '\1');
  std::vector<std::pair<std::string_view, std::string_view>> entries = {{"m/data/weights/weight_0", storage}};
  for (size_t i = 0; i < parts.size() && i < std::size(kNames); ++i) entries.emplace_back(kNames[i], parts[i]);
  graphmatch::pt2::checkArchive(graphmatch::pt2::archiveOf(entries));
  return 0;
}
