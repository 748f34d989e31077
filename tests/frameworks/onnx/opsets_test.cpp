#include "frameworks/onnx/dialect/opsets.h"

#include "frameworks/onnx/support.h"

namespace graphmatch::onnx {
namespace {

/// A model of opset 9 with one call of `op` on a scalar, which has these results.
std::unique_ptr<Model> modelCalling(std::string_view op, const std::vector<std::string>& results) {
  const std::string writes = join(results, "", [](const std::string& name) { return field(2, name); });
  const std::string call = field(1, cat(field(1, "x"), writes, field(4, op)));
  const std::string graph = cat(input("x"), call, output(results.empty() ? "x" : results.back()));
  return must(load(cat(integer(1, 4), field(7, graph), field(8, integer(2, 9)))));
}

TEST(OnnxOpsets, ACallThatIsReplacedMustHaveOneResult) {
  for (const std::string_view op : {"Softmax", "Scatter"}) {
    EXPECT_ERROR(onnx::raiseOpset(*modelCalling(op, {}), 13), "it has 0 results, and should have one");
    EXPECT_ERROR(onnx::raiseOpset(*modelCalling(op, {"a", "b"}), 13), "it has 2 results, and should have one");
    ASSERT_OK(onnx::raiseOpset(*modelCalling(op, {"a"}), 13));
  }
}

}  // namespace
}  // namespace graphmatch::onnx
