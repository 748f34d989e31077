#include <random>

#include "base/text.h"
#include "graphmatch/io/io.h"
#include "graphmatch/ir/editor.h"
#include "graphmatch/rules/builtin.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

/// Tries one edit with anything that the model has ever had, null included.
absl::Status editAtRandom(Model& model, std::mt19937& random) {
  const auto anyNode = [&] { return model.nodeWithId(random() % (model.nodeIdLimit() + 1)); };
  const auto anyValue = [&] { return model.valueWithId(random() % (model.valueIdLimit() + 1)); };
  Node* node = anyNode();
  Node* position = anyNode();
  Value* first = anyValue();
  Value* second = anyValue();
  const Node* like = model.nodeWithId(random() % model.nodeIdLimit());
  const ValueSpec result{"n", first ? &first->type() : nullptr};
  const Editor editor(node ? node->graph() : model.graph());
  switch (random() % 10) {
    case 0:
      return editor.insert({.op = like->op(), .arguments = like->arguments(), .results = {&result, 1}}, node).status();
    case 1: return editor.addInput(result, Role::Input, {}, node).status();
    case 2: return editor.move(node, position);
    case 3: return editor.erase(node);
    case 4: return editor.setOperand(node, random() % 3, first);
    case 5: return editor.replaceAllUses(first, second);
    case 6: return editor.setArguments(node, like->arguments());
    case 7: return editor.setOutputs(std::vector{first});
    case 8: return editor.setName(first, like->label());
    default: return editor.setType(first, second ? second->type() : Type());
  }
}

// The edits make nonsense, which the rest of the library may refuse, but must survive.
TEST(Editor, KeepsAModelSoundThroughAnyEdits) {
  const CapturedLog quiet;
  const std::vector<Rule> rules = must(builtinRules("all"));
  for (const char* file : {"onnx/nested.onnx", "pt2/raw/branching.pt2", "pt2/raw/weights.pt2",
                           "examples/result_kinds.pt2", "tnn/first_version.tnnproto"}) {
    const std::unique_ptr<Model> original = must(loadModel(projectFile("tests/fixtures") / file));
    size_t accepted = 0;
    for (const uint32_t seed : {1, 2, 3, 4, 5, 6, 7, 8}) {
      SCOPED_TRACE(cat(file, ", seed ", seed));
      std::mt19937 random(seed);
      const std::unique_ptr<Model> model = original->clone();
      for (int step = 0; step < 60; ++step) {
        if (editAtRandom(*model, random).ok()) ++accepted;
        ASSERT_OK(model->verify());
      }
      applyRules(*model, rules).IgnoreError();
      ASSERT_OK(model->verify());
      checkSavable(*model).IgnoreError();
      for (const Format view : {Format::Text, Format::Explorer, Format::Dot}) EXPECT_OK(saveToString(*model, view));
    }
    EXPECT_GT(accepted, 50) << file;
  }
}

}  // namespace
}  // namespace graphmatch
