#include "fuzz/entry.h"
#include "fuzz/pt2_checks.h"

namespace graphmatch {

// The input is a graph's JSON; then, each after a zero byte, its merged operators and its table of weights.
void checkInput(std::string_view input) {
  constexpr std::string_view kNames[] = {"m/models/model.json", "m/extra/graphmatch_ops.json",
                                         "m/data/weights/model_weights_config.json"};
  const std::vector<std::string_view> parts = split(input, '\0');
  const std::string storage(64, '\1');
  std::vector<std::pair<std::string_view, std::string_view>> entries = {{"m/data/weights/weight_0", storage}};
  for (size_t i = 0; i < parts.size() && i < std::size(kNames); ++i) entries.emplace_back(kNames[i], parts[i]);
  pt2::checkArchive(pt2::archiveOf(entries));
}

}  // namespace graphmatch
