#include "pattern/pattern.h"

#include <algorithm>

#include "analysis/operators.h"
#include "base/text.h"
#include "graphmatch/base/limits.h"

namespace graphmatch {
namespace {

using Part = Pattern::Part;

constexpr size_t kMostAnchors = 8;

/// Calls `visit` on each part that `part` refers to.
template <typename Visit>
void forEachChild(const Pattern& pattern, const Part& part, Visit visit) {
  std::for_each(part.children.begin(), part.children.end(), visit);
  if (part.kind == Part::Kind::Variable && pattern.variables[part.index].definition != Pattern::kNone) {
    visit(pattern.variables[part.index].definition);
  }
  if (part.kind != Part::Kind::Result) return;
  for (const Pattern::Call::Argument& argument : pattern.calls[part.index].arguments) visit(argument.part);
}

/// The calls and variables that matching some parts may bind.
struct Reach {
  explicit Reach(const Pattern& pattern)
      : parts(pattern.parts.size()), calls(pattern.calls.size()), variables(pattern.variables.size()) {}

  void add(const Pattern& pattern, int top) {
    for (std::vector<int> pending = {top}; !pending.empty();) {
      const int id = pending.back();
      pending.pop_back();
      if (parts[id]) continue;
      parts[id] = true;
      const Part& part = pattern.parts[id];
      forEachChild(pattern, part, [&](int child) { pending.push_back(child); });
      if (part.kind == Part::Kind::Variable) variables[part.index] = true;
      if (part.kind != Part::Kind::Result) continue;
      calls[part.index] = true;
      for (const int result : pattern.calls[part.index].results) {
        if (result != Pattern::kNone) variables[result] = true;
      }
    }
  }

  std::vector<bool> parts;
  std::vector<bool> calls;
  std::vector<bool> variables;
};

/// Fills in the calls at the head of a sink. Returns false if something else may stand there, or ports disagree.
bool findHeads(const Pattern& pattern, Pattern::Sink& sink) {
  std::vector<bool> seen(pattern.parts.size());
  for (std::vector<int> pending = {sink.part}; !pending.empty();) {
    const int id = pending.back();
    pending.pop_back();
    if (seen[id]) continue;
    seen[id] = true;
    const Part& part = pattern.parts[id];
    if (part.kind == Part::Kind::Result) {
      if (!sink.calls.empty() && sink.port != part.port) return false;
      sink.port = part.port;
      sink.calls.push_back(part.index);
    } else if (part.kind == Part::Kind::Choice) {
      pending.insert(pending.end(), part.children.rbegin(), part.children.rend());
    } else if (part.kind == Part::Kind::Variable && pattern.variables[part.index].definition != Pattern::kNone) {
      pending.push_back(pattern.variables[part.index].definition);
    } else {
      return false;
    }
  }
  return true;
}

/// How many calls lie between `variable` and `top` at most, if every alternative of `top` reads it; otherwise -1.
int depthOf(const Pattern& pattern, int variable, int top) {
  std::vector<int> depths(top + 1, -1);
  for (int id = 0; id <= top; ++id) {
    const Part& part = pattern.parts[id];
    bool always = true;
    forEachChild(pattern, part, [&](int child) {
      depths[id] = std::max(depths[id], depths[child]);
      always = always && depths[child] >= 0;
    });
    if (part.kind == Part::Kind::Choice && !always) depths[id] = -1;
    if (part.kind == Part::Kind::Result && depths[id] >= 0) ++depths[id];
    if (part.kind == Part::Kind::Variable && part.index == variable) depths[id] = 0;
  }
  return depths[top];
}

void findAnchors(const Pattern& pattern, const Reach& earlier, Pattern::Sink& sink) {
  Reach own(pattern);
  own.add(pattern, sink.part);
  const int last = static_cast<int>(pattern.variables.size()) - 1;
  for (int variable = last; variable >= 0 && sink.anchors.size() < kMostAnchors; --variable) {
    // Equal constants match each other, so sharing a `$k` does not connect two nodes.
    const bool connects = pattern.variables[variable].kind != Pattern::Variable::Kind::Constant;
    if (!connects || !earlier.variables[variable] || !own.variables[variable]) continue;
    const int depth = depthOf(pattern, variable, sink.part);
    if (depth > 0) sink.anchors.push_back({variable, depth});
  }
}

/// Makes `waiting` the sinks of `pattern`, ordered so that each but the first reads a value that an earlier one binds.
std::optional<Pattern::Fault> orderSinks(Pattern& pattern, std::vector<Pattern::Sink> waiting) {
  Reach bound(pattern);
  const auto canBeNext = [&](Pattern::Sink& sink) {
    if (pattern.sinks.empty()) return true;
    findAnchors(pattern, bound, sink);
    return !sink.anchors.empty();
  };
  while (!waiting.empty()) {
    auto next = waiting.begin();
    while (next != waiting.end() && !canBeNext(*next)) ++next;
    if (next == waiting.end()) {
      return Pattern::Fault{pattern.calls[waiting[0].calls[0]].where,
                            "the pattern is in separate pieces: this call shares no value with the rest"};
    }
    bound.add(pattern, next->part);
    pattern.sinks.push_back(std::move(*next));
    waiting.erase(next);
  }
  return std::nullopt;
}

template <typename Item>
int appendTo(std::vector<Item>& items, Item item) {
  items.push_back(std::move(item));
  return static_cast<int>(items.size()) - 1;
}

}  // namespace

bool Pattern::Call::names(Dialect dialect, std::string_view op) const {
  const OperatorNames& spelling = semanticsOf(dialect).names();
  const auto covers = [&](const std::string& name) { return name == kAnyOperator || spelling.covers(name, op); };
  const auto excludes = [&](const std::string& name) {
    const std::string plainForm = spelling.outOfPlace(op);
    return covers(name) || (!plainForm.empty() && spelling.covers(name, plainForm));
  };
  return std::ranges::any_of(ops, covers) && std::ranges::none_of(excluded, excludes);
}

std::string Pattern::Call::describe() const {
  return excluded.empty() ? join(ops, " or ") : cat("an operator other than ", join(excluded, " and "));
}

int Pattern::add(Variable variable) { return appendTo(variables, std::move(variable)); }
int Pattern::add(Part part) { return appendTo(parts, std::move(part)); }
int Pattern::add(Call call) { return appendTo(calls, std::move(call)); }

int Pattern::read(int variable, Location where) { return add(Part{Part::Kind::Variable, where, variable}); }

int Pattern::defineResult(int call, int port, std::string name) {
  const int part = add(Part{Part::Kind::Result, calls[call].where, call, port});
  std::vector<int>& results = calls[call].results;
  results.resize(std::max<size_t>(results.size(), port + 1), kNone);
  results[port] = add(Variable{.name = std::move(name), .kind = Variable::Kind::Defined, .definition = part});
  return results[port];
}

std::optional<Pattern::Fault> Pattern::findSinks(const std::vector<int>& tops) {
  Reach covered(*this);
  for (const Call& call : calls) {
    for (const Call::Argument& argument : call.arguments) covered.add(*this, argument.part);
  }
  std::vector<Sink> waiting;
  for (const int top : tops) {
    Sink sink{.part = top};
    const bool headedByCalls = findHeads(*this, sink);
    const bool isRead = parts[top].kind == Part::Kind::Variable && covered.variables[parts[top].index];
    if (!headedByCalls && !isRead)
      return Fault{parts[top].where, "nothing reads this, and it is not the result of a call"};
    if (isRead) continue;
    if (std::all_of(sink.calls.begin(), sink.calls.end(), [&](int call) { return covered.calls[call]; })) {
      if (parts[top].kind == Part::Kind::Variable) synonyms.push_back(std::move(sink));
      continue;
    }
    if (waiting.size() == limits::kPatternSinks) {
      return Fault{calls[sink.calls[0]].where,
                   cat("the pattern has more than ", limits::kPatternSinks, " calls that nothing reads")};
    }
    covered.add(*this, top);
    waiting.push_back(std::move(sink));
  }
  if (waiting.empty()) return Fault{tops.empty() ? Location() : parts[tops[0]].where, "the pattern has no call"};
  return orderSinks(*this, std::move(waiting));
}

}  // namespace graphmatch
