// Edits a .pt2 through the library, for test_pt2.py: pt2_edit IN OUT EDIT [FIRST COUNT]
#include <iostream>
#include <string>

#include "base/status.h"
#include "frameworks/torch/edits.h"
#include "graphmatch/io/io.h"

namespace graphmatch {
namespace {

absl::Status run(const std::vector<std::string>& words) {
  if (words.size() != 3 && words.size() != 5) return invalid("usage: pt2_edit IN OUT EDIT [FIRST COUNT]");
  GM_ASSIGN_OR_RETURN(const std::unique_ptr<Model> model, loadModel(words[0]));
  Graph& graph = model->graph();
  const std::string& edit = words[2];
  const auto chosen = [&] { return edits::Run(graph, std::stoul(words.at(3)), std::stoul(words.at(4))); };
  if (edit == "clamp") {
    edits::clampInsteadOfRelu(*model);
  } else if (edit == "add_weights") {
    edits::addWeights(*model);
  } else if (edit == "remove_biases") {
    edits::removeBiases(*model);
  } else if (edit == "misname") {
    edits::misname(*model);
  } else if (edit == "return_inputs") {
    edits::returnInputs(graph);
  } else if (edit == "merge") {
    const Term sizes[] = {Term::integer(8), Term::integer(16)};
    edits::merge(graph, chosen(), "graphmatch.Head \"1\"",
                 {Argument::keyword("limit", Term::floating(0.5)), Argument::keyword("sizes", Term::list(sizes)),
                  Argument::keyword("mode", Term::string("'''\"\\\n"))});
  } else if (edit == "extract") {
    edits::extract(graph, chosen());
  } else if (edit != "reencode") {
    return invalid("unknown edit ", quote(edit));
  }
  return saveModel(*model, words[1], {.forceReencode = edit == "reencode"});
}

}  // namespace
}  // namespace graphmatch

int main(int argc, char** argv) {
  const absl::Status status = graphmatch::run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 2;
}
