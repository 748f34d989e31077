#include "base/status.h"
#include "graphmatch/diff/diff.h"
#include "views/explorer/side_by_side.h"

namespace graphmatch {

absl::Status ModelDiff::addViews(OutputSet& outputs, const std::filesystem::path& folder,
                                 const ViewOptions& options) const {
  explorer::SideBySide views(*first, options);
  ViewOptions highlighted = options;
  highlighted.highlights.assign(1, {});
  for (const Difference& difference : differences) {
    if (difference.second) highlighted.highlights[0].push_back(difference.second);
    if (difference.first && difference.second) views.link({difference.first, difference.second});
  }
  for (const auto& [before, after] : twins) views.identify(before, after);
  return views.addTo(outputs, folder, *second, highlighted);
}

}  // namespace graphmatch
