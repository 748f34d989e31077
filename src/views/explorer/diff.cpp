#include <system_error>

#include "base/status.h"
#include "graphmatch/formats/view.h"
#include "views/explorer/side_by_side.h"

namespace graphmatch {

struct ExplorerDiff::State {
  const Model& model;
  explorer::SideBySide views;
  ViewOptions highlighted;  ///< Its one group has the nodes that were added.
};

ExplorerDiff::ExplorerDiff(const Model& model, const ViewOptions& options)
    : state_(std::make_unique<State>(State{model, {model, options}, options})) {
  state_->highlighted.highlights.assign(1, {});
}

ExplorerDiff::~ExplorerDiff() = default;

void ExplorerDiff::record(std::span<const Node* const> removed, std::span<const Node* const> added) {
  std::vector<const Node*> change(removed.begin(), removed.end());
  change.insert(change.end(), added.begin(), added.end());
  state_->views.link(std::move(change));
  std::vector<const Node*>& allAdded = state_->highlighted.highlights[0];
  allAdded.insert(allAdded.end(), added.begin(), added.end());
}

absl::StatusOr<std::vector<std::unique_ptr<OutputFile>>> ExplorerDiff::stage(
    const std::filesystem::path& folder) const {
  GM_RETURN_IF_ERROR(state_->views.status());
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return invalid(printable(folder.string()), ": cannot make the folder: ", error.message());
  std::vector<std::unique_ptr<OutputFile>> files;
  GM_RETURN_IF_ERROR(state_->views.produceFiles(
      state_->model, state_->highlighted, [&](std::string_view name, const OutputSet::Producer& produce) {
        GM_ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> file, OutputFile::create(folder / name));
        GM_RETURN_IF_ERROR(produce(*file));
        return files.emplace_back(std::move(file))->flush();
      }));
  return files;
}

absl::Status ExplorerDiff::addTo(OutputSet& outputs, const std::filesystem::path& folder) const {
  return state_->views.addTo(outputs, folder, state_->model, state_->highlighted);
}

absl::Status ExplorerDiff::write(const std::filesystem::path& folder) const {
  OutputSet outputs;
  GM_RETURN_IF_ERROR(outputs.stage([&] { return addTo(outputs, folder); }));
  return outputs.commit();
}

}  // namespace graphmatch
