#include "diff/interface.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "ir/spelling.h"

namespace graphmatch {
namespace {

using Kind = ModelDiff::Difference::Kind;
using Facts = std::map<std::string, std::string>;

Facts factsOf(const Model& model, bool withConventions) {
  const DialectTraits& traits = semanticsOf(model.graph()).traits();
  Facts facts;
  for (const auto& [domain, version] : model.info().opsets) {
    if (traits.showsOpsets)
      facts[cat("the opset of ", quote(domain.empty() ? traits.defaultDomain : domain))] = cat(version);
  }
  for (const SymbolRange& range : model.info().symbols) {
    facts[cat("the range of ", quote(range.symbol))] =
        cat('[', range.min ? cat(*range.min) : "-inf", ", ", range.max ? cat(*range.max) : "inf", ']');
  }
  for (const auto& [port, value] : model.info().portNames) facts[cat("the signature's ", quote(port))] = quote(value);
  for (const auto& [name, statement] : model.info().conventions) {
    if (withConventions) facts[name] = printable(statement);
  }
  for (const Graph* function : model.functions())
    facts[cat("the function ", quote(function->name()))] =
        cat("one of ", counted(passedInputsOf(*function).size(), "input"));
  return facts;
}

void compareFacts(ModelDiff& diff) {
  constexpr size_t kLongest = 80;
  // Text has no conventions, and still compares with the file that it was printed from.
  const bool withConventions = diff.first->info().format == diff.second->info().format;
  Facts first = factsOf(*diff.first, withConventions);
  Facts second = factsOf(*diff.second, withConventions);
  for (const auto& fact : second) first.emplace(fact.first, "absent");
  for (const auto& [name, before] : first) {
    const std::string& after = second.emplace(name, "absent").first->second;
    if (after == before) continue;
    const bool isBrief = std::max(before.size(), after.size()) <= kLongest;
    diff.differences.push_back({Kind::Model, isBrief ? cat(name, " is ", after, ", not ", before) : name + " differs"});
  }
}

/// An input or an output.
struct Port {
  const Value* value;  ///< Null for an output that is a literal.
  std::string text;
};

Port portOf(const Value& value, std::string_view role) {
  const Term& literal = value.stored().literal;
  return {&value, cat(role.empty() ? "" : cat(printable(role), ' '), quote(value.name()), ": ",
                      printable(value.role() == Role::Literal ? spell(literal) : value.type().toString()))};
}

std::vector<Port> inputPortsOf(const Model& model) {
  std::vector<Port> ports;
  for (const Value* input : passedInputsOf(model.graph())) ports.push_back(portOf(*input, ""));
  return ports;
}

std::vector<Port> outputPortsOf(const Model& model) {
  std::vector<Port> ports;
  for (const Argument& output : model.graph().returnNode()->arguments()) {
    forEachLeaf(output.term, [&](const Term& leaf) {
      ports.push_back(leaf.asValue() ? portOf(*leaf.asValue(), output.name) : Port{nullptr, printable(spell(leaf))});
    });
  }
  return ports;
}

const Node* nodeOf(const Port& port) { return port.value ? port.value->producer() : nullptr; }

void comparePorts(std::string_view side, const std::vector<Port>& first, const std::vector<Port>& second,
                  const Pairing& pairing, ModelDiff& diff) {
  for (size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
    const Port absent{nullptr, "absent"};
    const Port& before = i < first.size() ? first[i] : absent;
    const Port& after = i < second.size() ? second[i] : absent;
    std::string change;
    if (before.text != after.text) {
      change = cat("is ", after.text, ", not ", before.text);
    } else if (before.value && after.value && pairing.twinOf(before.value) != after.value) {
      change = cat(quote(after.value->name()), " comes from elsewhere");
    } else if (before.value && after.value && typesDiffer(before.value->type(), after.value->type())) {
      change = cat(quote(after.value->name()), " is quantised otherwise");
    }
    if (!change.empty())
      diff.differences.push_back({Kind::Interface, cat(side, ' ', i, ' ', change), nodeOf(before), nodeOf(after)});
  }
}

}  // namespace

void compareInterfaces(const Pairing& pairing, ModelDiff& diff) {
  compareFacts(diff);
  comparePorts("input", inputPortsOf(*diff.first), inputPortsOf(*diff.second), pairing, diff);
  comparePorts("output", outputPortsOf(*diff.first), outputPortsOf(*diff.second), pairing, diff);
}

bool typesDiffer(const Type& first, const Type& second) {
  if (first.dtype != second.dtype) return first.dtype != DType::Unknown && second.dtype != DType::Unknown;
  // Only the name of an unusual scheme is known.
  const bool haveOneScheme = first.quantisation && second.quantisation && !first.quantisation->scheme.empty() &&
                             first.quantisation->scheme == second.quantisation->scheme;
  if (!haveOneScheme && !first.isQuantisedLike(second)) return true;
  const auto mayAgree = [](const Dim& a, const Dim& b) { return !a.isStatic() || !b.isStatic() || a == b; };
  return first.shape && second.shape && !std::ranges::equal(*first.shape, *second.shape, mayAgree);
}

}  // namespace graphmatch
