// Twins that agree one by one, with nothing left over, are equal graphs. So a poor pairing can make a report longer,
// but never hides a difference.
#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "analysis/dependencies.h"
#include "base/failure.h"
#include "base/log.h"
#include "diff/contents.h"
#include "diff/interface.h"
#include "ir/contents.h"
#include "ir/elements.h"
#include "ir/spelling.h"

namespace graphmatch {
namespace {

using Kind = ModelDiff::Difference::Kind;

std::string titleOf(const Node& node) {
  const Graph& graph = node.graph();
  const std::string place = &graph == &graph.model().graph() ? "" : cat(" in ", quote(graph.name()));
  if (node.isCall()) return cat(printable(node.op()), ' ', quote(node.label()), place);
  if (node.kind() == Node::Kind::Return) return cat("the outputs", place);
  const Value& weight = *node.result();
  return cat("weight ", quote(keyOrNameOf(weight)), place);
}

class TwinComparer {
 public:
  TwinComparer(Operators& first, Operators& second, Pairing::Clue clue, ContentComparer& contents)
      : first_(first),
        second_(second),
        pairing_(first, second, clue),
        contents_(contents),
        diff_{&first.model(), &second.model()} {}

  ModelDiff compare() && {
    compareInterfaces(pairing_, diff_);
    for (const auto& [first, second] : pairing_.graphs()) compareGraphs(*first, *second);
    return std::move(diff_);
  }

 private:
  void note(Kind kind, std::string text, const Node* first, const Node* second) {
    diff_.differences.push_back({kind, std::move(text), first, second});
  }

  void compareGraphs(const Graph& first, const Graph& second) {
    GraphFacts firstFacts(first, first_);
    GraphFacts secondFacts(second, second_);
    const Dependencies firstOrder(first, firstFacts);
    const Dependencies secondOrder(second, secondFacts);
    for (const Node* node : nodesOf(first)) {
      const Node* twin = pairing_.twinOf(node);
      if (twin) diff_.twins.emplace_back(node, twin);
      if (!node->isCall() && !node->result()->isWeight()) continue;
      if (!twin) {
        note(Kind::Removed, titleOf(*node), node, nullptr);
      } else if (!node->isCall()) {
        compareWeights(*node->result(), *twin->result());
      } else {
        std::vector<std::string> changes = changesOf(*node, *twin);
        if (changes.empty() && !followTwins(*node, firstOrder, *twin, secondOrder))
          changes.emplace_back("it follows another write or side effect");
        noteChanges(changes, *node, *twin);
      }
    }
    if (&first != &first.model().graph())
      noteChanges(changesOf(*first.returnNode(), *second.returnNode()), *first.returnNode(), *second.returnNode());
    compareDefaults(first, second);
    for (const Node* node : nodesOf(second)) {
      if (!pairing_.twinOf(node) && (node->isCall() || node->result()->isWeight()))
        note(Kind::Added, titleOf(*node), nullptr, node);
    }
  }

  void compareDefaults(const Graph& first, const Graph& second) {
    std::map<std::string_view, std::pair<Term, Term>> defaults;
    for (const Argument& given : first_.semantics().defaultsOf(first)) defaults[given.name].first = given.term;
    for (const Argument& given : second_.semantics().defaultsOf(second)) defaults[given.name].second = given.term;
    for (const auto& [name, terms] : defaults) {
      const std::string change = changeBetween(terms.first, terms.second);
      if (!change.empty())
        note(Kind::Model, cat("the default of ", quote(name), " in ", quote(first.name()), ' ', change), {}, {});
    }
  }

  static std::vector<const Node*> nodesOf(const Graph& graph) {
    std::vector<const Node*> nodes;
    for (const Value* input : graph.inputs()) nodes.push_back(input->producer());
    nodes.insert(nodes.end(), graph.nodes().begin(), graph.nodes().end());
    return nodes;
  }

  void noteChanges(const std::vector<std::string>& changes, const Node& first, const Node& second) {
    if (!changes.empty()) note(Kind::Changed, cat(titleOf(first), ": ", join(changes, "; ")), &first, &second);
  }

  void compareWeights(const Value& first, const Value& second) {
    const Tensor* before = first.stored().tensor;
    const Tensor* after = second.stored().tensor;
    std::string change = before && after ? contents_.differenceOf(*before, *after) : "";
    if (!before != !after) change = before ? "has lost its data" : "has data only now";
    const bool goesByName = !before && !after && first_.traits().nodeNames == NodeNames::KeyToWeights;
    if (goesByName && keyOrNameOf(first) != keyOrNameOf(second)) change = cat("is now ", quote(keyOrNameOf(second)));
    if (change.empty() && typesDiffer(first.type(), second.type()))
      change = cat("is ", printable(second.type().toString()), ", not ", printable(first.type().toString()));
    if (change.empty() && first.stored().constant != second.stored().constant)
      change = first.stored().constant ? "is no longer constant" : "is now constant";
    if (!change.empty())
      note(Kind::Weight, cat(titleOf(*first.producer()), ' ', change), first.producer(), second.producer());
  }

  /// At the precision in which the files hold it.
  double numberOf(const Term& term) const { return roundedTo(first_.traits().floatArguments, term.asFloat()); }

  std::string briefly(const Term& term) const {
    constexpr size_t kLongest = 80;
    constexpr int kDigitsOfSingle = 7;
    const bool isSingle = term.is(Term::Kind::Float) && first_.traits().floatArguments == DType::F32;
    const std::string text = isSingle ? formatDouble(term.asFloat(), kDigitsOfSingle) : spell(term);
    return printable(text.size() > kLongest ? text.substr(0, kLongest) + "..." : text);
  }

  bool areAlike(const Term& first, const Term& second) {
    if (first.kind() != second.kind()) return false;
    if (first.asValue()) return pairing_.twinOf(first.asValue()) == second.asValue();
    if (first.asGraph()) return passedInputsOf(*first.asGraph()).size() == passedInputsOf(*second.asGraph()).size();
    if (first.asTensor()) return contents_.differenceOf(*first.asTensor(), *second.asTensor()).empty();
    if (first.is(Term::Kind::Float))
      return std::bit_cast<uint64_t>(numberOf(first)) == std::bit_cast<uint64_t>(numberOf(second));
    return first == second;
  }

  /// How `after` differs, as a clause such as "is 2, not 1"; empty if it does not.
  std::string changeBetween(const Term& before, const Term& after) {
    bool isAlike = true;
    const bool isSameShape =
        forEachLeafPair(before, after, [&](const Term& a, const Term& b) { isAlike = isAlike && areAlike(a, b); });
    if (isSameShape && isAlike) return "";
    if (before.asTensor() && after.asTensor()) return contents_.differenceOf(*before.asTensor(), *after.asTensor());
    if (briefly(before) == briefly(after)) return cat("is another ", briefly(after));
    return cat("is ", briefly(after), ", not ", briefly(before));
  }

  std::vector<std::string> changesOf(const Node& first, const Node& second) {
    std::vector<std::string> changes;
    for (const auto& [name, before, after] : pairing_.argumentsOf(first, second)) {
      const std::string change = changeBetween(before, after);
      if (!change.empty()) changes.push_back(cat(printable(name), ' ', change));
    }
    for (const auto& [before, after] : pairing_.capturesOf(first, second)) {
      if (pairing_.twinOf(before) != after)
        changes.push_back(cat("its graphs read ", quote(after->name()), ", not ", quote(before->name())));
    }
    const bool isRenamed = !first.name().empty() && !second.name().empty() && first.name() != second.name();
    if (first.isCall() && isRenamed && first_.semantics().mayHaveHiddenWeights(first))
      changes.push_back(cat("it has the weights of ", quote(second.name())));
    if (first.results().size() != second.results().size())
      changes.push_back(cat("it has ", counted(second.results().size(), "result"), ", not ", first.results().size()));
    if (changes.empty()) compareResults(first, second, changes);
    return changes;
  }

  /// A result whose type differs is reported only if the types of the operands agree.
  static void compareResults(const Node& first, const Node& second, std::vector<std::string>& changes) {
    const auto conflict = [](const Value* a, const Value* b) { return typesDiffer(a->type(), b->type()); };
    if (!std::ranges::equal(first.operands(), second.operands(), std::not_fn(conflict))) return;
    for (const Value* result : first.results()) {
      const Value* other = second.result(result->index());
      if (conflict(result, other))
        changes.push_back(
            cat("it gives ", printable(other->type().toString()), ", not ", printable(result->type().toString())));
    }
  }

  bool followTwins(const Node& first, const Dependencies& firstOrder, const Node& second,
                   const Dependencies& secondOrder) const {
    NodeSet wanted;
    NodeSet found;
    firstOrder.forEachHiddenBefore(first, Dependencies::Tie::Sequence,
                                   [&](const Node* earlier) { wanted.insert(pairing_.twinOf(earlier)); });
    secondOrder.forEachHiddenBefore(second, Dependencies::Tie::Sequence,
                                    [&](const Node* earlier) { found.insert(earlier); });
    // A call that only one model has is reported as such.
    absl::erase_if(found, [&](const Node* earlier) { return !pairing_.twinOf(earlier); });
    wanted.erase(nullptr);
    return wanted == found;
  }

  Operators& first_;
  Operators& second_;
  Pairing pairing_;
  ContentComparer& contents_;
  ModelDiff diff_;
};

}  // namespace

std::string_view nameOf(Kind kind) {
  constexpr std::array<std::string_view, 6> kNames = {"model", "interface", "removed", "added", "changed", "weight"};
  return kNames.at(static_cast<size_t>(kind));
}

absl::StatusOr<ModelDiff> compareModels(const Model& first, const Model& second) {
  if (first.info().dialect != second.info().dialect) {
    const std::string text = cat("one speaks ", nameOf(first.info().dialect), " and the other ",
                                 nameOf(second.info().dialect), ", so only their numbers compare");
    return ModelDiff{&first, &second, {{Kind::Model, text}}};
  }
  if (&first == &second) return ModelDiff{&first, &second};
  return guarded([&]() -> absl::StatusOr<ModelDiff> {
    Operators ofFirst(first);
    Operators ofSecond(second);
    ContentComparer contents;
    ModelDiff diff = TwinComparer(ofFirst, ofSecond, Pairing::Clue::Names, contents).compare();
    if (!diff.differences.empty()) {
      ModelDiff other = TwinComparer(ofFirst, ofSecond, Pairing::Clue::Structure, contents).compare();
      if (other.differences.size() < diff.differences.size()) diff = std::move(other);
    }
    if (contents.uncompared() > 0)
      warn("neither model has the numbers of ", counted(contents.uncompared(), "tensor"),
           ", so only their types are compared");
    return diff;
  });
}

}  // namespace graphmatch
