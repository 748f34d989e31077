#include <algorithm>

#include "graphmatch/base/limits.h"
#include "pattern/evaluator.h"
#include "text/expr_checks.h"
#include "text/rule_lowering.h"

namespace graphmatch {
namespace {

using Part = Pattern::Part;
using Variable = Pattern::Variable;

constexpr int kDeepestFragment = 32;
constexpr size_t kMostInlinedBytes = 100 * limits::kPatternCalls;

/// The parser limits the size and the depth of the text, but inlining fragments can multiply both.
[[noreturn]] void failTooLarge(Location where) {
  failAt(where, "the pattern is too large once its fragments are inlined");
}

bool isNegatedCall(const Expr& expr) {
  if (!expr.is(Expr::Kind::Operator) || expr.name != "not") return false;
  return expr.children[0].is(Expr::Kind::Call) || expr.children[0].is(Expr::Kind::Function);
}

/// Lowers one block: the pattern itself, or one inlined call of a fragment.
class BlockLowering {
 public:
  struct Shared {
    const Fragments& fragments;
    const Source& source;
    Scratch& literals;
    Pattern& pattern;
    int partDepth = 0;
    size_t inlinedBytes = 0;
  };

  BlockLowering(Shared& shared, int depth, bool keep)
      : shared_(shared), pattern_(shared.pattern), depth_(depth), keep_(keep) {}

  VariableNames lowerWhole(const Block& block) {
    for (const Definition& input : block.inputs) {
      if (names_.find(input.name)) failAt(input.where, printable(input.name), " is listed twice");
      const bool constant = input.constant || input.name[0] == '$';
      const int variable = pattern_.add(
          Variable{input.name, constant ? Variable::Kind::Constant : Variable::Kind::Input, input.optional});
      pattern_.inputs.push_back(variable);
      declare(input, variable);
    }
    pattern_.outputs = lowerBody(block);
    std::vector<int> tops;
    for (size_t i = 0; i < block.results.size(); ++i) {
      if (pattern_.variables[pattern_.outputs[i]].kind != Variable::Kind::Defined) {
        failAt(block.results[i].where, "a pattern returns results of its calls, not its inputs");
      }
      tops.push_back(pattern_.read(pattern_.outputs[i], block.results[i].where));
    }
    tops.insert(tops.end(), statements_.rbegin(), statements_.rend());
    if (const auto fault = pattern_.findSinks(tops))
      failAt(fault->where.line > 0 ? fault->where : block.where, fault->message);
    if (pattern_.mode == Pattern::Mode::Strict) requireInputsRead(block);
    return names_;
  }

 private:
  /// Returns the variables of the block's results.
  std::vector<int> lowerBody(const Block& block) {
    for (const Statement& statement : block.statements) lowerStatement(statement);
    std::vector<int> results;
    results.reserve(block.results.size());
    for (const Expr& result : block.results) results.push_back(variableFor(partOf(result)));
    if (isFragment()) {
      if (results.empty()) failAt(block.where, "a fragment must return something");
      // What it returns may be bound elsewhere too, so it gets variables of its own, which show whether it took part.
      for (size_t i = 0; i < results.size(); ++i)
        results[i] = define("", pattern_.read(results[i], block.results[i].where));
    }
    for (const auto& [variable, type] : typed_)
      pattern_.guards.push_back({names_.resolveType(*type), variable, {variable}});
    const std::vector<int> onlyIfBound = isFragment() ? results : std::vector<int>();
    for (const Expr& guard : block.guards)
      pattern_.guards.push_back({names_.resolve(guard, false), Pattern::kNone, onlyIfBound});
    return results;
  }

  /// The variable that `part` reads, or else a new one that it defines.
  int variableFor(int part) {
    const bool readsVariable = pattern_.parts[part].kind == Part::Kind::Variable;
    return readsVariable ? pattern_.parts[part].index : define("", part);
  }

  void requireInputsRead(const Block& block) const {
    for (size_t i = 0; i < block.inputs.size(); ++i) {
      const auto reads = [&](const Part& part) {
        return part.kind == Part::Kind::Variable && part.index == pattern_.inputs[i];
      };
      if (std::none_of(pattern_.parts.begin(), pattern_.parts.end(), reads)) {
        failAt(block.inputs[i].where, "the pattern never reads ", printable(block.inputs[i].name));
      }
    }
  }

  bool isFragment() const { return depth_ > 0; }

  /// Users do not see the names within a fragment.
  std::string visible(const std::string& name) const { return isFragment() ? "" : name; }

  int define(const std::string& name, int part) {
    return pattern_.add(
        Variable{.name = visible(name), .kind = Variable::Kind::Defined, .optional = true, .definition = part});
  }

  /// Whether this is the block of a bare pattern, and so neither that of a rule nor a fragment.
  bool isLenient() const { return pattern_.mode != Pattern::Mode::Strict && !isFragment(); }

  /// Warns of `fault` if the block is lenient, and fails otherwise.
  void tolerate(Location where, const std::string& fault, std::string_view remedy) const {
    if (!isLenient()) failAt(where, fault);
    shared_.source.warnAt(where, cat(fault, "; ", remedy));
  }

  void declare(const Definition& definition, int variable) {
    if (names_.find(definition.name)) {
      tolerate(definition.where, cat(printable(definition.name), " is defined again"), "later lines see the new one");
    }
    names_.set(definition.name, variable);
    if (definition.type) typed_.emplace_back(variable, &*definition.type);
    if (definition.content) requireContent(definition, variable);
  }

  void requireContent(const Definition& constant, int variable) {
    const Expr found{.kind = Expr::Kind::Variable, .where = constant.where, .name = constant.name};
    const Expr guard{.kind = Expr::Kind::Operator,
                     .where = constant.where,
                     .text = constant.text,
                     .name = "==",
                     .children = {found, constant.type ? constant.asTensor() : *constant.content}};
    pattern_.guards.push_back({names_.resolve(guard, false), Pattern::kNone, {variable}});
  }

  Expr asCallOfPattern(const Expr& expr) const {
    if (!isNegatedCall(expr)) return asCall(expr);
    Expr call = asCall(expr.children[0]);
    if (shared_.fragments.contains(call.name)) failAt(expr.where, "'not' goes before operators, not before a fragment");
    call.negated = true;
    return call;
  }

  void lowerStatement(const Statement& statement) {
    const bool outerKeep = std::exchange(keep_, keep_ || statement.keep);
    const std::vector<Definition>& definitions = statement.definitions;
    const Expr expr = isClosed(statement.expr) ? statement.expr : asCallOfPattern(statement.expr);
    std::vector<int> variables;
    if (expr.is(Expr::Kind::Call) && shared_.fragments.contains(expr.name)) {
      variables = inlineFragment(expr, definitions.size());
      for (size_t i = 0; i < variables.size(); ++i)
        pattern_.variables[variables[i]].name = visible(definitions[i].name);
    } else if (expr.is(Expr::Kind::Call)) {
      const int call = callOf(expr);
      for (const Definition& definition : definitions) {
        variables.push_back(pattern_.defineResult(call, static_cast<int>(variables.size()), visible(definition.name)));
      }
      if (definitions.empty())
        statements_.push_back(pattern_.add(Part{Part::Kind::Result, expr.where, call, Pattern::kNone}));
    } else if (definitions.size() == 1) {
      variables = {define(definitions[0].name, partOf(expr))};
    } else {
      failAt(expr.where, "expected a call such as acme.op(%a, %b), found ", quote(expr.text));
    }
    for (size_t i = 0; i < variables.size(); ++i) {
      declare(definitions[i], variables[i]);
      statements_.push_back(pattern_.read(variables[i], definitions[i].where));
    }
    keep_ = outerKeep;
  }

  std::vector<int> inlineFragment(const Expr& call, size_t resultCount) {
    const Block& fragment = shared_.fragments.find(call.name)->second;
    if (depth_ >= kDeepestFragment)
      failAt(call.where, "the fragment ", quote(call.name), " calls itself, or nests too deeply");
    if (call.children.size() != fragment.inputs.size() || resultCount != fragment.results.size()) {
      failAt(call.where, quote(call.name), " takes ", counted(fragment.inputs.size(), "argument"), " and gives ",
             counted(fragment.results.size(), "result"));
    }
    shared_.inlinedBytes += fragment.bytes;
    if (shared_.inlinedBytes > kMostInlinedBytes) failTooLarge(call.where);
    BlockLowering inner(shared_, depth_ + 1, keep_);
    for (size_t i = 0; i < call.children.size(); ++i) {
      if (!call.children[i].keyword.empty()) failAt(call.children[i].where, "a fragment takes no named arguments");
      inner.declare(fragment.inputs[i], variableFor(partOf(call.children[i])));
    }
    std::vector<int> results = inner.lowerBody(fragment);
    statements_.insert(statements_.end(), inner.statements_.begin(), inner.statements_.end());
    return results;
  }

  int callOf(const Expr& expr) {
    if (pattern_.calls.size() >= limits::kPatternCalls)
      failAt(expr.where, "the pattern has more than ", limits::kPatternCalls, " calls");
    Pattern::Call call{.ops = {expr.name}, .where = expr.where, .keep = keep_};
    call.ops.insert(call.ops.end(), expr.otherNames.begin(), expr.otherNames.end());
    for (std::string& op : call.ops) dropPythonPrefix(op);
    if (expr.negated) call.excluded = std::exchange(call.ops, {std::string(Pattern::kAnyOperator)});
    if (!expr.label.empty()) call.label = introduce(cat('@', expr.label), Variable::Kind::Label);
    std::span<const Expr> arguments = expr.children;
    const auto isNamed = [](const Expr& argument) {
      return !argument.keyword.empty() || argument.is(Expr::Kind::Rest);
    };
    const std::span<const Expr> operands(arguments.begin(), std::find_if(arguments.begin(), arguments.end(), isNamed));
    call.listsOperands = std::any_of(operands.begin(), operands.end(),
                                     [](const Expr& operand) { return operand.is(Expr::Kind::Spread); });
    if (call.listsOperands) {
      call.arguments.push_back({"", listOf(operands, expr.where)});
      arguments = arguments.subspan(operands.size());
    }
    for (const Expr& argument : arguments) {
      if (!argument.is(Expr::Kind::Rest)) {
        checkPlace(argument, call);
        call.arguments.push_back({argument.keyword, partOf(argument)});
      } else if (call.rest == Pattern::kNone) {
        call.rest = argument.name.empty() ? pattern_.add(Variable{.kind = Variable::Kind::Rest})
                                          : introduce(cat("...", argument.name), Variable::Kind::Rest);
      } else {
        failAt(argument.where, "a call can have only one '...'");
      }
    }
    return pattern_.add(std::move(call));
  }

  static void checkPlace(const Expr& argument, const Pattern::Call& call) {
    const bool afterNamed =
        call.rest != Pattern::kNone || (!call.arguments.empty() && !call.arguments.back().keyword.empty());
    if (argument.keyword.empty() && afterNamed)
      failAt(argument.where, "a positional argument cannot follow a named one or '...'");
    for (const Pattern::Call::Argument& earlier : call.arguments) {
      if (!argument.keyword.empty() && earlier.keyword == argument.keyword)
        failAt(argument.where, quote(argument.keyword), " is given twice");
    }
  }

  /// The variable called `name`, which its first mention makes.
  int introduce(const std::string& name, Variable::Kind kind) {
    if (const std::optional<int> known = names_.find(name)) return *known;
    const int variable = pattern_.add(Variable{visible(name), kind});
    names_.set(name, variable);
    return variable;
  }

  int variableOf(const Expr& expr) {
    if (expr.name[0] == '%' && !names_.find(expr.name)) {
      if (!isLenient()) names_.require(expr.name, expr.where);
      tolerate(expr.where, cat(printable(expr.name), " is not defined"), "it becomes a further input");
      pattern_.inputs.push_back(introduce(expr.name, Variable::Kind::Input));
    }
    const int variable = introduce(expr.name, Variable::Kind::Constant);
    if (expr.optional) pattern_.variables[variable].optional = true;
    return variable;
  }

  int literalOf(const Expr& expr, bool approximate) {
    checkFunctions(expr);
    const Term literal = orFailAt(expr.where, Evaluator(shared_.literals, {}).evaluate(expr));
    return pattern_.add(
        Part{.kind = Part::Kind::Literal, .where = expr.where, .literal = literal, .approximate = approximate});
  }

  int partOf(const Expr& expr) {
    if (shared_.partDepth > 2 * limits::kTermNesting) failTooLarge(expr.where);
    ++shared_.partDepth;
    const int part = isClosed(expr) ? literalOf(expr, false) : openPartOf(expr);
    --shared_.partDepth;
    return part;
  }

  int listOf(std::span<const Expr> items, Location where) {
    Part list{Part::Kind::List, where};
    for (const Expr& item : items) {
      if (!item.is(Expr::Kind::Spread)) {
        list.children.push_back(partOf(item));
        continue;
      }
      const Expr& name = item.children[0];
      if (!name.is(Expr::Kind::Variable) && !name.is(Expr::Kind::Wildcard))
        failAt(item.where, "in a pattern, only a name or _ can have '...' after it; is a comma missing?");
      if (list.spreads.size() == 2) failAt(item.where, "only two items of a list can have '...' after them");
      list.spreads.push_back(list.children.size());
      list.children.push_back(partOf(name));
    }
    return pattern_.add(std::move(list));
  }

  int openPartOf(const Expr& expr) {
    if (isNegatedCall(expr)) return openPartOf(asCallOfPattern(expr));
    switch (expr.kind) {
      case Expr::Kind::Wildcard: return pattern_.add(Part{Part::Kind::Any, expr.where});
      case Expr::Kind::Variable: return pattern_.read(variableOf(expr), expr.where);
      case Expr::Kind::Near:
        if (!isClosed(expr.children[0]))
          failAt(expr.where, "'~' needs a number here; compare variables in a 'where' line");
        return literalOf(expr.children[0], true);
      case Expr::Kind::List: return listOf(expr.children, expr.where);
      case Expr::Kind::Choice: {
        Part part{Part::Kind::Choice, expr.where};
        for (const Expr& child : expr.children) part.children.push_back(partOf(child));
        return pattern_.add(std::move(part));
      }
      case Expr::Kind::Function:
      case Expr::Kind::Call:
        if (shared_.fragments.contains(expr.name)) return pattern_.read(inlineFragment(expr, 1)[0], expr.where);
        return pattern_.add(Part{Part::Kind::Result, expr.where, callOf(expr)});
      case Expr::Kind::Name:
        failAt(expr.where, "unknown word ", quote(expr.name), "; a value starts with %, a string with \"");
      case Expr::Kind::Operator:
      case Expr::Kind::Subscript:
        failAt(expr.where, "a pattern cannot compute; bind a $name here and test it in a 'where' line");
      default: failAt(expr.where, quote(expr.text), " cannot stand here in a pattern");
    }
  }

  Shared& shared_;
  Pattern& pattern_;
  int depth_;
  bool keep_;
  VariableNames names_;
  std::vector<int> statements_;
  std::vector<std::pair<int, const Expr*>> typed_;
};

}  // namespace

VariableNames lowerPattern(const Block& block, const Fragments& fragments, const Source& source, Scratch& literals,
                           Pattern& pattern) {
  BlockLowering::Shared shared{fragments, source, literals, pattern};
  return BlockLowering(shared, 0, false).lowerWhole(block);
}

}  // namespace graphmatch
