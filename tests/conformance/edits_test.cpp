// Rewriting, merging and extracting, on a model and on its clones.
#include <algorithm>
#include <set>

#include <absl/strings/str_replace.h>

#include "base/text.h"
#include "conformance/support.h"
#include "graphmatch/ir/editor.h"
#include "graphmatch/subgraph/region.h"
#include "graphmatch/text/parser.h"
#include "ir/waiting.h"

namespace graphmatch::conformance {
namespace {

constexpr std::string_view kMergedOperator = "acme.block";

/// Tries edits on fixtures. Each must be saved faithfully, or be refused in the words that the framework's row lists.
class Trials {
 public:
  using Edit = std::function<absl::Status(Model&)>;
  using Check = std::function<void(const Model& edited, const Model& reloaded)>;

  explicit Trials(std::vector<std::string_view> refusals) : refusals_(std::move(refusals)) {}

  void run(const std::filesystem::path& file, const Edit& edit, const Check& check) {
    std::unique_ptr<Model> model = must(loadModel(file));
    const std::unique_ptr<Model> clonedBefore = model->clone();
    if (const absl::Status status = edit(*model); !status.ok()) {
      EXPECT_FALSE(model->edited());
      return noteRefusal(status);
    }
    ASSERT_OK(model->verify());
    const Saved saved(*model);
    if (saved.status().ok()) {
      const std::unique_ptr<Model> reloaded = saved.reload();
      EXPECT_EQ(wiringOf(reloaded->graph()), wiringOf(model->graph()));
      check(*model, *reloaded);
      const Saved reencoded(*reloaded, {.forceReencode = true});
      EXPECT_EQ(contentOf(*reencoded.reload()), contentOf(*reloaded)) << "when the saved model is encoded anew";
      ++savedCount_;
    } else {
      noteRefusal(saved.status());
    }

    const std::unique_ptr<Model> clonedAfter = model->clone();
    model.reset();
    EXPECT_EQ(Saved(*clonedAfter).digest(), saved.digest()) << "for a clone of the edited model";
    EXPECT_FALSE(clonedBefore->edited());
    EXPECT_OK(edit(*clonedBefore));
    EXPECT_EQ(Saved(*clonedBefore).digest(), saved.digest()) << "for an edited clone";
  }

  /// Call it last.
  void expectComplete() const {
    EXPECT_THAT(met_, testing::UnorderedElementsAreArray(refusals_)) << "the row lists a refusal that never occurs";
    EXPECT_GT(savedCount_ + met_.size(), 0) << "no fixture has a place for this edit";
  }

  size_t savedCount() const { return savedCount_; }

 private:
  void noteRefusal(const absl::Status& status) {
    const std::string message = errorOf(status);
    const auto occurs = [&](std::string_view part) { return !part.empty() && message.find(part) != std::string::npos; };
    const auto listed = std::find_if(refusals_.begin(), refusals_.end(), occurs);
    ASSERT_TRUE(listed != refusals_.end()) << "a refusal that the row does not list: " << message;
    met_.insert(*listed);
  }

  std::vector<std::string_view> refusals_;
  std::set<std::string_view> met_;
  size_t savedCount_ = 0;
};

/// Replaces each call of the row's unary operator, whose operand is `%x`. If it can replace none, it fails and says
/// why.
Trials::Edit replacingUnary(const Framework& framework, std::string_view replacement) {
  const std::string rule =
      cat("rule swap\ngraph(%x):\n return (", framework.unary, "(%x))\nreplace:\n return (", replacement, ')');
  return [rules = must(parseRules(rule))](Model& model) {
    const RewriteReport report = must(applyRules(model, rules, {.explain = true}));
    return report.rules[0].applied > 0 ? absl::OkStatus() : absl::AbortedError(report.nearMisses.at(0).toString());
  };
}

/// Not every format records which rule made a node.
std::string withoutRuleName(const std::string& text) {
  return absl::StrReplaceAll(text, {{"  # by swap", ""}, {", by swap", ""}});
}

TEST_P(Conformance, ARewriteIsSaved) {
  const Framework& row = GetParam();
  Trials trials({});
  forEachFixture([&](const std::filesystem::path& file) {
    const std::unique_ptr<Model> before = must(loadModel(file));
    const size_t calls = callCount(*before, row.unary);
    if (calls == 0) return;
    trials.run(file, replacingUnary(row, cat(row.otherUnary, "(%x)")), [&](const Model& edited, const Model& reloaded) {
      EXPECT_EQ(callCount(reloaded, row.unary), 0);
      EXPECT_EQ(callCount(reloaded, row.otherUnary), callCount(*before, row.otherUnary) + calls);
      EXPECT_EQ(withoutRuleName(contentOf(reloaded)), withoutRuleName(contentOf(edited)));
    });
  });
  trials.expectComplete();
}

TEST_P(Conformance, ANewWeightIsSaved) {
  const Framework& row = GetParam();
  const auto isTheWeight = [](const Value* input) {
    return input->constant() && input->constant()->toDoubles().value_or(std::vector<double>()) == std::vector{0.625};
  };
  Trials trials(row.weightRefusals);
  forEachFixture([&](const std::filesystem::path& file) {
    if (callCount(*must(loadModel(file)), row.unary) == 0) return;
    const Trials::Edit edit = replacingUnary(row, cat(row.binary, "(%x, tensor(f32[1], 0.625))"));
    trials.run(file, edit, [&](const Model& /*edited*/, const Model& reloaded) {
      EXPECT_EQ(callCount(reloaded, row.unary), 0);
      size_t weights = 0;
      for (const Graph* graph : reloaded.graphs()) {
        const std::vector<Value*> inputs = graph->inputs();
        weights += std::count_if(inputs.begin(), inputs.end(), isTheWeight);
      }
      EXPECT_GT(weights, 0);
    });
  });
  trials.expectComplete();
}

TEST_P(Conformance, SettingTheSameOutputsChangesNothing) {
  const auto setOutputsAnew = [](Model& model) {
    Node* returnNode = model.graph().returnNode();
    std::vector<Argument> outputs(returnNode->arguments().begin(), returnNode->arguments().end());
    for (Argument& output : outputs) output.term = output.term.withWire(0);
    return Editor(model.graph()).setArguments(returnNode, outputs);
  };
  Trials trials({});
  forEachFixture([&](const std::filesystem::path& file) {
    trials.run(file, setOutputsAnew, [&](const Model& /*edited*/, const Model& reloaded) {
      EXPECT_EQ(contentOf(reloaded), contentOf(*must(loadModel(file))));
    });
  });
  trials.expectComplete();
}

/// Calls `test` with the name and the operator of each call of the main graph that has a result.
void forEachCall(const std::filesystem::path& file,
                 const std::function<void(const std::string& name, std::string_view op)>& test) {
  const std::unique_ptr<Model> model = must(loadModel(file));
  for (const Node* node : model->graph().nodes()) {
    if (node->results().empty() || node->result()->type().kind == Type::Kind::None) continue;
    // A constant that waits is a weight in all else.
    if (node->result()->constant() && !waitsOf(*node).empty()) continue;
    SCOPED_TRACE(node->label());
    test(std::string(node->label()), node->op());
  }
}

TEST_P(Conformance, EachCallCanBeMerged) {
  Trials trials(GetParam().mergeRefusals);
  forEachFixture([&](const std::filesystem::path& file) {
    forEachCall(file, [&](const std::string& name, std::string_view op) {
      const auto merge = [&](Model& model) {
        const RegionFinder find = [&](const Model& in) { return findRegions(in, {{name}, {name}}); };
        return mergePass("merge", find, std::string(kMergedOperator))->run(model).status();
      };
      trials.run(file, merge, [&](const Model& edited, const Model& reloaded) {
        EXPECT_EQ(callCount(reloaded, kMergedOperator), 1);
        const LinkedRange<Node> nodes = edited.graph().nodes();
        const auto merged =
            std::find_if(nodes.begin(), nodes.end(), [](const Node* node) { return node->op() == kMergedOperator; });
        ASSERT_TRUE(merged != nodes.end() && (*merged)->body());
        EXPECT_THAT(wiringOf(*(*merged)->body()), testing::HasSubstr(cat(" = ", op, '(')));
      });
    });
  });
  trials.expectComplete();
  EXPECT_GT(trials.savedCount(), 0);
}

TEST_P(Conformance, EachCallCanBeExtracted) {
  Trials trials(GetParam().extractRefusals);
  forEachFixture([&](const std::filesystem::path& file) {
    forEachCall(file, [&](const std::string& name, std::string_view op) {
      for (const Bounds& bounds : {Bounds{.starts = {name}, .ends = {name}}, Bounds{.ends = {name}}}) {
        SCOPED_TRACE(bounds.starts.empty() ? "with all that it needs" : "alone");
        const auto extract = [&](Model& model) { return extractRegion(model, bounds).status(); };
        trials.run(file, extract, [&](const Model& /*edited*/, const Model& reloaded) {
          const std::span<Value* const> outputs = reloaded.graph().outputs();
          const auto isOfTheCall = [&](const Value* output) { return output->producer()->op() == op; };
          EXPECT_TRUE(std::any_of(outputs.begin(), outputs.end(), isOfTheCall));
        });
      }
    });
  });
  trials.expectComplete();
  // A folder states an interface, which no part of its graph has.
  EXPECT_EQ(trials.savedCount() == 0, isFolder(GetParam().format));
}

}  // namespace
}  // namespace graphmatch::conformance
