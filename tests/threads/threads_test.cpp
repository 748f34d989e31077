// What the manual promises of threads. It is a program of its own, so that ThreadSanitizer needs no other test built.
#include <array>
#include <functional>
#include <latch>
#include <thread>

#include "graphmatch/graphmatch.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

constexpr auto kModels = std::to_array<std::string_view>({
    "docs/examples/model.pt2",
    "docs/examples/detector/detector.onnx",
    "docs/examples/detector/ssd.tflite",
    "docs/examples/classifier/saved",
    "docs/examples/classifier/deploy.prototxt",
    "tests/fixtures/tnn/first_version.tnnproto",
});
constexpr size_t kThreadsPerModel = 2;

struct SharedRules {
  std::vector<Rule> all = must(builtinRules("all"));
  std::vector<Rule> supported = must(parseSupported("graph(%x): return (AnyType(%x))"));
};

/// Puts `model` through every kind of job, and returns all that those give. An error is a result too.
std::string workOn(Model& model, const SharedRules& rules) {
  std::string results = summarize(model).toJson();
  results += errorOf(runModel(model));
  results += errorOf(applyRules(model, rules.all, {.explain = true, .verify = TrialOptions()}));
  results += errorOf(simplify(model));
  results += errorOf(partition(model, rules.supported));
  for (const Format format : {Format::Explorer, Format::Text, Format::Dot, model.info().format}) {
    const absl::StatusOr<std::string> saved = saveToString(model, format, {.forceReencode = true});
    results += saved.ok() ? *saved : errorOf(saved);
  }
  return results;
}

/// Runs `job` for each index at once, and then again in turn. Threads go first, to meet what is made on first use.
void expectSameAsInTurn(size_t count, const std::function<std::string(size_t)>& job) {
  std::vector<std::string> results(count);
  std::vector<std::thread> threads(count);
  std::latch start(static_cast<ptrdiff_t>(count));
  for (size_t i = 0; i < count; ++i) {
    threads[i] = std::thread([&, i] {
      start.arrive_and_wait();
      results[i] = job(i);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (size_t i = 0; i < count; ++i) EXPECT_TRUE(results[i] == job(i)) << "thread " << i;
}

TEST(Threads, SeparateModelsShareRulesAndTheLogger) {
  const CapturedLog log(LogLevel::Debug);
  const SharedRules rules;
  expectSameAsInTurn(kThreadsPerModel * kModels.size(), [&](size_t i) {
    return workOn(*must(loadModel(projectFile(kModels[i % kModels.size()]))), rules);
  });
  EXPECT_THAT(log.text(), testing::HasSubstr("rewrote"));
}

TEST(Threads, ClonesShareTheirFileAndWeights) {
  const CapturedLog log;
  const SharedRules rules;
  for (const std::string_view path : kModels) {
    SCOPED_TRACE(path);
    const auto original = must(loadModel(projectFile(path)));
    std::array<std::vector<std::unique_ptr<Model>>, kThreadsPerModel> clones;  // One for each of the two runs.
    for (auto& pair : clones) {
      pair.push_back(original->clone());
      pair.push_back(original->clone());
    }
    expectSameAsInTurn(clones.size(), [&](size_t i) {
      const std::unique_ptr<Model> model = std::move(clones[i].back());
      clones[i].pop_back();
      return workOn(*model, rules);
    });
  }
}

}  // namespace
}  // namespace graphmatch
