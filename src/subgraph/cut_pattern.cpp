// Writes a region as a pattern: first with a variable for each literal, to find its instances, and then with the
// literals that they all have.
#include <algorithm>

#include <absl/strings/ascii.h>

#include "analysis/model_facts.h"
#include "base/status.h"
#include "dialect/binding.h"
#include "graphmatch/text/parser.h"
#include "ir/names.h"
#include "ir/spelling.h"
#include "ir/waiting.h"
#include "match/find_matches.h"
#include "pattern/evaluator.h"
#include "subgraph/border.h"
#include "subgraph/extraction.h"
#include "text/spelling.h"

namespace graphmatch {
namespace {

/// By the name of a variable: what all instances have for it, which is empty for an argument at its default.
using Agreements = StringMap<std::string>;

/// A literal, or a constant that a literal in a pattern would match; absent for a weight.
std::optional<std::string> literalFor(const Term& term, Evaluator& evaluator) {
  constexpr int64_t kLongestList = 8;
  const Tensor* content = evaluator.contentOf(term);
  if (!content) {
    bool isPlain = term.listKind() == Term::ListKind::Plain || !term.is(Term::Kind::List);
    forEachLeaf(term, [&](const Term& leaf) {
      isPlain = isPlain && !leaf.asValue() && !leaf.asTensor() && !leaf.is(Term::Kind::Opaque);
    });
    return isPlain ? std::optional(spell(term)) : std::nullopt;
  }
  const bool listsIntegers = content->dims.size() == 1 && content->dims[0] <= kLongestList &&
                             content->dtype != DType::I8 && content->dtype != DType::U8 && isInteger(content->dtype);
  if (!listsIntegers && !content->dims.empty()) return std::nullopt;
  const absl::StatusOr<Term> literal = listsIntegers ? evaluator.toList(term) : evaluator.toNumber(term);
  return literal.ok() ? std::optional(spell(*literal)) : std::nullopt;
}

class PatternWriter {
 public:
  PatternWriter(const Region& region, GraphFacts& facts, const Agreements& agreed)
      : region_(region), facts_(facts), agreed_(agreed) {}

  std::string write() {
    std::string statements;
    for (const Node* member : region_.members) append(statements, "    ", statementFor(*member), '\n');
    const std::string results = join(region_.outputs, ", ", [&](const Value* output) { return names_.at(output); });
    return cat("graph(", join(inputs_, ", "), "):\n", statements, "    return (", results, ")\n");
  }

  /// The default of each argument that `write` gave a variable.
  const StringMap<Term>& defaults() const { return defaults_; }

 private:
  std::string variable(char sigil, std::string_view hint) {
    std::string word = absl::AsciiStrToLower(std::string(hint));
    std::ranges::replace_if(
        word, [](char c) { return !absl::ascii_isalnum(c); }, '_');
    return cat(sigil, taken_.claim(word.empty() || absl::ascii_isdigit(word[0]) ? cat('v', word) : word));
  }

  std::string operandFor(Value* value, std::string_view hint) {
    if (const auto known = names_.find(value); known != names_.end()) return known->second;
    if (!facts_.constant(value)) {
      inputs_.push_back(variable('%', value->isWeight() ? hint : "x"));
      return names_[value] = inputs_.back();
    }
    // An exporter may share equal constants in one instance and not in the next, so each use has its own variable.
    const std::string name = variable('$', hint);
    const auto agreement = agreed_.find(name);
    return agreement == agreed_.end() ? name : agreement->second;
  }

  /// Empty for an argument that every instance leaves at its default.
  std::string argumentFor(const Term& term, std::string_view hint, const Parameter* parameter) {
    if (term.asValue()) return operandFor(term.asValue(), hint);
    if (term.asGraph()) return "_";
    bool hasValues = false;
    forEachLeaf(term, [&](const Term& leaf) { hasValues = hasValues || leaf.asValue(); });
    if (hasValues)
      return cat('[', join(term.items(), ", ", [&](const Term& item) { return argumentFor(item, hint, nullptr); }),
                 ']');
    const std::string name = variable('$', hint);
    if (parameter && parameter->defaultValue) defaults_[name] = *parameter->defaultValue;
    const auto agreement = agreed_.find(name);
    return agreement == agreed_.end() ? name + '?' : agreement->second;
  }

  std::vector<std::string> argumentsOf(const Node& node) {
    std::vector<std::string> arguments;
    bool goesByPosition = true;
    const auto add = [&](std::string_view name, const Term& term, const Parameter* parameter, bool needsName) {
      const std::string text = argumentFor(term, name.empty() ? "k" : name, parameter);
      goesByPosition = goesByPosition && !needsName && !text.empty();
      if (!text.empty())
        arguments.push_back(goesByPosition || name.empty() ? text : cat(wordOrString(name), '=', text));
    };
    const auto addAsGiven = [&](const Argument& argument) {
      if (!isHidden(argument)) add(argument.name, argument.term, nullptr, !argument.name.empty());
    };
    const Signature* signature = facts_.operators().signatureOf(node);
    if (!signature) {
      std::ranges::for_each(node.arguments(), addAsGiven);
      return arguments;
    }
    const Binding binding = bindArguments(*signature, node.arguments());
    const std::optional<int64_t> version = versionFor(node.graph().model().info(), node.op());
    for (size_t i = 0; i < binding.given.size(); ++i) {
      const Parameter& parameter = signature->parameters[i];
      if (parameter.variadic) {
        for (const Argument* item : binding.variadic) add({}, item->term, nullptr, false);
      } else if (binding.given[i] || (parameter.defaultValue && (!version || parameter.versions.contains(*version)))) {
        const Term term = binding.given[i] ? binding.given[i]->term : Term();
        add(parameter.name, term, &parameter, parameter.attribute || parameter.keywordOnly || parameter.defaultValue);
      }
    }
    for (const Argument* extra : binding.extra) addAsGiven(*extra);
    return arguments;
  }

  std::string statementFor(const Node& node) {
    const OperatorNames& names = facts_.operators().names();
    const std::string call = cat(spellOperator(names.familyOf(node.op())), '(', join(argumentsOf(node), ", "), ')');
    const std::string results = join(node.results(), ", ", [&](const Value* result) {
      return names_[result] = variable('%', names.plainName(node.op()));
    });
    return results.empty() ? call : cat(results, " = ", call);
  }

  const Region& region_;
  GraphFacts& facts_;
  const Agreements& agreed_;
  UniqueNames taken_;
  absl::flat_hash_map<const Value*, std::string> names_;
  std::vector<std::string> inputs_;
  StringMap<Term> defaults_;
};

/// What the `instances` of the pattern without literals agree on.
Agreements agreementsOf(const std::vector<AnchorGraph>& instances, const StringMap<Term>& defaults, ModelFacts& facts) {
  StringMap<std::optional<std::string>> literals;
  Scratch scratch;
  for (const AnchorGraph& instance : instances) {
    Evaluator evaluator(scratch, {.facts = &facts.of(instance.graph())});
    for (const auto& [name, term] : instance.bindings()) {
      if (!name.starts_with('$')) continue;
      const auto standard = defaults.find(name);
      const bool isDefault = standard != defaults.end() && (term.isNone() || term == standard->second);
      const std::optional<std::string> literal = isDefault ? "" : literalFor(term, evaluator);
      const auto [entry, isFirst] = literals.emplace(name, literal);
      if (entry->second != literal) entry->second.reset();
    }
  }
  Agreements agreed;
  for (const auto& [name, literal] : literals) {
    if (literal) agreed.emplace(name, *literal);
  }
  return agreed;
}

/// Drops the members that a pattern should not ask for: those that give constants, which become literals, and
/// assertions.
void dropIncidentals(Region& region, GraphFacts& facts) {
  NodeSet needed;
  const auto isConstant = [&](const Value* value) { return facts.constant(value) != nullptr; };
  std::erase_if(region.outputs, isConstant);
  for (const Value* output : region.outputs) needed.insert(output->producer());
  for (auto member = region.members.rbegin(); member != region.members.rend(); ++member) {
    if (!needed.contains(*member) && facts.operators().effectsOf(**member).written.empty()) continue;
    needed.insert(*member);
    for (const Value* operand : readOperandsOf(**member)) {
      if (!isConstant(operand)) needed.insert(operand->producer());
    }
  }
  std::erase_if(region.members, [&](const Node* member) { return !needed.contains(member); });
}

absl::StatusOr<std::vector<AnchorGraph>> instancesOf(const std::string& pattern, Operators& operators) {
  const absl::StatusOr<std::vector<Rule>> rules = parseRules(pattern);
  if (!rules.ok()) return within("the region is no pattern", rules.status());
  GM_ASSIGN_OR_RETURN(MatchResult found, listMatches(*rules, operators, {.overlapping = true}));
  if (found.matches.empty())
    return invalid("the region is no pattern: the rule language cannot spell one of its calls");
  return std::move(found.matches);
}

}  // namespace

absl::StatusOr<std::string> patternOfCut(const Model& model, const Cut& cut) {
  GM_ASSIGN_OR_RETURN(Selection selection, select(model, cut));
  Extraction extraction(std::move(selection));
  GM_RETURN_IF_ERROR(findMembers(extraction));
  Region& region = extraction.region;
  if (!extraction.selection.bounds.starts.empty()) addSideOutputs(extraction);
  dropIncidentals(region, extraction.facts);
  if (region.outputs.empty()) return invalid("the region computes only constants");

  const Agreements none;
  PatternWriter loose(region, extraction.facts, none);
  GM_ASSIGN_OR_RETURN(const std::vector<AnchorGraph> instances, instancesOf(loose.write(), extraction.operators));
  ModelFacts facts(model);
  const Agreements agreed = agreementsOf(instances, loose.defaults(), facts);
  std::string pattern = PatternWriter(region, extraction.facts, agreed).write();
  GM_RETURN_IF_ERROR(instancesOf(pattern, extraction.operators).status());
  return pattern;
}

}  // namespace graphmatch
