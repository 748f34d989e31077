#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "conformance/frameworks.h"
#include "graphmatch/io/io.h"
#include "support/testing.h"

namespace graphmatch::conformance {

/// The files that `framework` names, sorted.
std::vector<std::filesystem::path> fixturesOf(const Framework& framework);

/// The tests that run once for each framework. What the library logs is kept off the terminal.
class Conformance : public testing::TestWithParam<Framework> {
 protected:
  /// Calls `test` for each fixture. A failure names the file.
  static void forEachFixture(const std::function<void(const std::filesystem::path&)>& test);

  const CapturedLog log;
};

void PrintTo(const Framework& framework, std::ostream* out);

/// A model as saved in a folder of its own, with the files that go with it.
class Saved {
 public:
  explicit Saved(const Model& model, const SaveOptions& options = {});

  const absl::Status& status() const { return status_; }
  std::unique_ptr<Model> reload() const;

  /// The bytes of the model's own file.
  std::string content() const;

  /// The name, size and hash of each file; or the error.
  std::string digest() const;

 private:
  TemporaryFolder folder_;
  std::filesystem::path path_;
  absl::Status status_;
};

/// All that SSA text says of `model`, and the content of its weights.
std::string contentOf(const Model& model);

/// What any format keeps of an edited graph: the operators, what each reads, and the outputs. A writer is free to
/// rename values, to order and drop weights, and to store the body of a merged operator in its own way.
std::string wiringOf(const Graph& graph);

/// The number of calls of `op`, in nested graphs and functions too.
size_t callCount(const Model& model, std::string_view op);

}  // namespace graphmatch::conformance
