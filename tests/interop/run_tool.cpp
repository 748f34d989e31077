// Runs many small graphs in one process, for test_aten_kernels.py.
//
// Each line of the input is a JSON object: "graph" is SSA text, and "inputs" has the bytes of each input in hex. Each
// line of the output has the results, or an error and whether it only says that something is not implemented.
#include <iostream>
#include <string>

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include "base/status.h"
#include "graphmatch/io/io.h"
#include "graphmatch/run/run.h"

namespace graphmatch {
namespace {

using nlohmann::json;

NamedTensor tensorFor(const Value& input, const std::string& hex) {
  Tensor tensor{.dtype = input.type().dtype, .storage = Storage::of(Bytes(absl::HexStringToBytes(hex)))};
  for (const Dim& dim : input.type().shape.value_or(Shape())) tensor.dims.push_back(dim.size());
  return {std::string(input.name()), tensor};
}

absl::StatusOr<json> resultsOf(const json& question) {
  GM_ASSIGN_OR_RETURN(const std::unique_ptr<Model> model, loadModel(Bytes(question["graph"]), "call.txt"));
  RunOptions options;
  for (const Value* input : model->graph().inputs()) {
    options.inputs.push_back(tensorFor(*input, question["inputs"][options.inputs.size()]));
  }
  GM_ASSIGN_OR_RETURN(const RunResult result, runModel(*model, options));
  json results = json::array();
  for (const auto& [name, tensor] : result.outputs) {
    GM_ASSIGN_OR_RETURN(const Bytes bytes, tensor.packedBytes());
    results.push_back({{"dtype", nameOf(tensor.dtype)},
                       {"dims", tensor.dims},
                       {"hex", absl::BytesToHexString({bytes.data(), bytes.size()})}});
  }
  return results;
}

json answer(const json& question) {
  const absl::StatusOr<json> results = resultsOf(question);
  if (results.ok()) return {{"results", *results}};
  return {{"error", messageOf(results.status())}, {"is_refusal", absl::IsUnimplemented(results.status())}};
}

}  // namespace
}  // namespace graphmatch

int main() try {
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << graphmatch::answer(nlohmann::json::parse(line)) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
