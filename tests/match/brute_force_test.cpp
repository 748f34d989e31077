// The matcher against one that tries every assignment of calls to nodes.
#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "base/text.h"
#include "support/graphs.h"
#include "support/seeds.h"

namespace graphmatch {
namespace {

struct ToyOperator {
  std::string_view name;
  size_t operands;
  size_t results;
};
constexpr std::array<ToyOperator, 4> kToyOperators = {{{"Neg", 1, 1}, {"Add", 2, 1}, {"Sub", 2, 1}, {"Split", 1, 2}}};
constexpr const ToyOperator& kToyNegation = kToyOperators[0];
constexpr size_t kToyInputs = 3;

/// An input, or a result of a call.
struct Ref {
  int call;  // -1 for an input.
  size_t port;

  std::string text() const { return call < 0 ? cat("%x", port) : cat("%v", call, '_', port); }
};

struct ToyCall {
  const ToyOperator* op;
  std::vector<std::vector<Ref>> arguments;  // Each is a list of alternatives.
};

/// Serves as a graph, and as a pattern.
struct Dag {
  std::vector<ToyCall> calls;

  std::vector<int> sinks() const {
    std::vector<int> unread(calls.size());
    std::iota(unread.begin(), unread.end(), 0);
    for (const ToyCall& call : calls) {
      for (const std::vector<Ref>& argument : call.arguments) {
        for (const Ref& ref : argument) std::erase(unread, ref.call);
      }
    }
    return unread;
  }

  std::string text() const {
    std::string text = "graph(%x0, %x1, %x2):\n";
    const auto choice = [](const std::vector<Ref>& refs) { return join(refs, " | ", std::mem_fn(&Ref::text)); };
    for (int i = 0; i < std::ssize(calls); ++i) {
      append(text, Ref{i, 0}.text(), calls[i].op->results > 1 ? cat(", ", Ref{i, 1}.text()) : "", " = ",
             calls[i].op->name, '(', join(calls[i].arguments, ", ", choice), ")\n");
    }
    return cat(text, "return (", join(sinks(), ", ", [](int sink) { return Ref{sink, 0}.text(); }), ")\n");
  }
};

enum class Choices : uint8_t { None, OptionalCalls, Any };

Dag randomDag(Dice& dice, size_t size, Choices choices) {
  Dag dag;
  std::vector<Ref> refs;
  for (size_t i = 1 + dice.below(kToyInputs); i-- > 0;) refs.push_back({-1, i});
  while (dag.calls.size() < size) {
    ToyCall call{&dice.pick(kToyOperators)};
    for (size_t i = 0; i < call.op->operands; ++i) {
      const Ref operand = dice.oneIn(2) ? dice.pick(refs) : refs[dice.recent(refs.size())];
      if (choices == Choices::None || !dice.oneIn(3)) {
        call.arguments.push_back({operand});
      } else if (choices == Choices::Any) {
        call.arguments.push_back({dice.pick(refs), operand});
      } else {
        const Ref negated{static_cast<int>(dag.calls.size()), 0};
        dag.calls.push_back({&kToyNegation, {std::vector<Ref>{operand}}});
        call.arguments.push_back({negated, operand});
      }
    }
    for (size_t port = 0; port < call.op->results; ++port) refs.push_back({static_cast<int>(dag.calls.size()), port});
    dag.calls.push_back(call);
  }
  return dag;
}

using NodeSets = std::set<std::set<std::string_view>>;

class BruteForce {
 public:
  BruteForce(const Dag& pattern, const Graph& graph) : pattern_(pattern), graph_(graph), nodes_(pattern.calls.size()) {}

  NodeSets find() {
    assign(0);
    return found_;
  }

 private:
  void assign(size_t call) {
    if (call == nodes_.size()) return checkEveryReading();
    assign(call + 1);  // The call may be in an alternative that is not taken.
    for (const Node* node : graph_.nodes()) {
      if (node->op() != pattern_.calls[call].op->name || isAssigned(node)) continue;
      nodes_[call] = node;
      if (couldFit(call)) assign(call + 1);
      nodes_[call] = nullptr;
    }
  }

  bool isAssigned(const Node* node) const { return std::find(nodes_.begin(), nodes_.end(), node) != nodes_.end(); }

  /// Only a shortcut: each argument has an alternative that is an input, or is one of the node's operands.
  bool couldFit(size_t call) const {
    const std::span<Value* const> operands = nodes_[call]->operands();
    const auto possible = [&](const Ref& ref) {
      return ref.call < 0 ||
             (nodes_[ref.call] && std::count(operands.begin(), operands.end(), nodes_[ref.call]->result(ref.port)) > 0);
    };
    const auto& arguments = pattern_.calls[call].arguments;
    return std::all_of(arguments.begin(), arguments.end(),
                       [&](const std::vector<Ref>& refs) { return std::any_of(refs.begin(), refs.end(), possible); });
  }

  /// A reading has one bit for each choice and for each addition.
  void checkEveryReading() {
    size_t bits = 0;
    std::set<std::string_view> labels;
    for (size_t call = 0; call < nodes_.size(); ++call) {
      if (!nodes_[call]) continue;
      labels.insert(nodes_[call]->label());
      bits += nodes_[call]->op() == "Add" ? 1 : 0;
      for (const std::vector<Ref>& argument : pattern_.calls[call].arguments) bits += argument.size() - 1;
    }
    for (size_t reading = 0; reading < size_t{1} << bits; ++reading) {
      if (fits(reading)) found_.insert(labels);
    }
  }

  bool fits(size_t reading) const {
    const auto nextBit = [&] {
      const size_t bit = reading % 2;
      reading /= 2;
      return bit;
    };
    std::array<const Value*, kToyInputs> inputs{};
    std::vector<bool> needed(nodes_.size());
    for (const int sink : sinks_) needed[sink] = true;
    for (size_t call = nodes_.size(); call-- > 0;) {
      if (needed[call] != (nodes_[call] != nullptr)) return false;
      if (!needed[call]) continue;
      size_t position = nodes_[call]->op() == "Add" ? nextBit() : 0;
      for (const std::vector<Ref>& argument : pattern_.calls[call].arguments) {
        const Ref& ref = argument[argument.size() > 1 ? nextBit() : 0];
        const Value* operand = nodes_[call]->operands()[position++ % 2];
        if (ref.call >= 0) {
          if (!nodes_[ref.call] || nodes_[ref.call]->result(ref.port) != operand) return false;
          needed[ref.call] = true;
        } else {
          const Value* earlier = std::exchange(inputs[ref.port], operand);
          if ((earlier && earlier != operand) || isAssigned(operand->producer())) return false;
        }
      }
    }
    return true;
  }

  const Dag& pattern_;
  const Graph& graph_;
  std::vector<const Node*> nodes_;
  std::vector<int> sinks_ = pattern_.sinks();
  NodeSets found_;
};

TEST(Matcher, FindsWhatBruteForceFinds) {
  size_t withOneSink = 0;
  size_t withSeveral = 0;
  const uint32_t seeds = seedCount(1500, /*fewest=*/20);
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const auto choices = static_cast<Choices>(seed % 3);
    const Dag pattern = randomDag(dice, 1 + dice.below(4), choices);
    // Free choices could leave two sinks with nothing in common, which is no match but which brute force would count.
    if (choices == Choices::Any && pattern.sinks().size() > 1) continue;
    const std::string graph = randomDag(dice, 6 + dice.below(12), Choices::None).text();
    SCOPED_TRACE(cat("seed ", seed, '\n', pattern.text(), graph));
    const absl::StatusOr<std::vector<Rule>> rules = parseRules(pattern.text());
    if (!rules.ok()) {
      ASSERT_THAT(errorOf(rules), testing::HasSubstr("separate pieces"));
      continue;
    }

    const std::unique_ptr<Model> model = modelOf(graph);
    const MatchResult result = must(findMatches(*model, *rules, {.explain = seed % 2 == 0, .overlapping = true}));
    NodeSets found;
    for (const AnchorGraph& match : result.matches) {
      std::set<std::string_view> labels;
      for (const Node* node : match.nodes()) labels.insert(node->label());
      ASSERT_TRUE(found.insert(labels).second) << "a match is listed twice";
    }
    ASSERT_EQ(found, BruteForce(pattern, model->graph()).find());
    if (found.empty()) continue;
    if (pattern.sinks().size() == 1) {
      ++withOneSink;
    } else {
      ++withSeveral;
    }
  }
  EXPECT_GT(withOneSink, seeds / 10);
  EXPECT_GT(withSeveral, seeds / 100);
}

}  // namespace
}  // namespace graphmatch
