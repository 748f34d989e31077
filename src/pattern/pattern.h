#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graphmatch/ir/model.h"
#include "pattern/expr.h"

namespace graphmatch {

/// What to look for. TextGraphs, SSA text, rules and plugins all become this. Members refer to each other by index,
/// and a part refers only to parts before it, so every analysis is one pass with no recursion.
struct Pattern {
  static constexpr int kNone = -1;
  static constexpr std::string_view kAnyOperator = "AnyType";

  /// How a call's arguments meet a node's.
  enum class Mode : uint8_t {
    Strict,  ///< As in a Python call. What is not mentioned must equal its default.
    Bare,    ///< Literals and constants that are not mentioned are ignored.
    Ports,   ///< Argument i is operand i; other operands are ignored, and nothing commutes.
  };

  struct Variable {
    enum class Kind : uint8_t {
      Input,     ///< `%x` in the header: any argument.
      Operand,   ///< An input of a plain graph: a value only.
      Constant,  ///< `$k`: an argument that is known at rewrite time.
      Defined,   ///< Whatever matches `definition`.
      Rest,      ///< `...r`.
      Label,     ///< `@name`.
    };
    std::string name;  ///< With its sigil; empty if users do not see it.
    Kind kind = Kind::Input;
    bool optional = false;
    int definition = kNone;
  };

  /// A pattern for one argument.
  struct Part {
    enum class Kind : uint8_t { Any, Variable, Literal, List, Choice, Result };
    Kind kind = Kind::Any;
    Location where;
    int index = kNone;  ///< The variable, or the call of a Result.
    int port = 0;       ///< Which result; kNone for a call whose results do not matter.
    Term literal;
    bool approximate = false;
    std::vector<int> children;

    /// The children of a List, at most two, that each take any number of items, as a list.
    std::vector<size_t> spreads;
  };

  struct Call {
    struct Argument {
      std::string keyword;
      int part = kNone;
    };
    std::vector<std::string> ops;  ///< Any one of them.
    Location where;
    std::vector<Argument> arguments;

    /// The variable of each result, or kNone. Listing several fixes their number, except in the mode Ports.
    std::vector<int> results;

    int rest = kNone;
    int label = kNone;
    bool keep = false;           ///< Its results may be used outside the match; the node then stays.
    bool listsOperands = false;  ///< Its first argument is a List, for all of the node's positional ones.

    std::vector<std::string> excluded;  ///< Operators that it does not match, nor their in-place forms.

    /// Whether one of `ops` covers the operator `op`, and that is not excluded.
    bool names(Dialect dialect, std::string_view op) const;

    /// Its operators, for people.
    std::string describe() const;
  };

  struct Guard {
    Expr condition;  ///< With `typed`, the type that that variable must have.
    int typed = kNone;
    std::vector<int> onlyIfBound;  ///< If not empty, it applies where one of these is: a fragment may take no part.
  };

  /// A variable that a sink always reads, at most `depth` calls upstream.
  struct Anchor {
    int variable;
    int depth;
  };

  /// A part that no call reads. The first is the root; the others are found from what the earlier ones bound.
  struct Sink {
    int part;
    int port;
    std::vector<int> calls;  ///< Those that may be at its head.
    std::vector<Anchor> anchors;
  };

  /// Why `findSinks` failed.
  struct Fault {
    Location where;
    std::string message;
  };

  /// Each appends and returns the index.
  int add(Variable variable);
  int add(Part part);
  int add(Call call);

  /// A new variable that stands for result `port` of `call`.
  int defineResult(int call, int port, std::string name);

  /// A new part that reads `variable`.
  int read(int variable, Location where = {});

  /// Completes the pattern, given the parts of its outputs and statements in order of preference.
  std::optional<Fault> findSinks(const std::vector<int>& tops);

  /// The call in which a complete pattern ends; of several alternatives, the first.
  const Call& rootCall() const { return calls[sinks[0].calls[0]]; }

  Mode mode = Mode::Bare;
  std::vector<Variable> variables;
  std::vector<Part> parts;
  std::vector<Call> calls;
  std::vector<Guard> guards;
  std::vector<int> inputs;   ///< Variables.
  std::vector<int> outputs;  ///< Variables.
  std::vector<Sink> sinks;
  /// Variables that nothing reads, each a further name for the result of a call that a sink reaches anyway.
  std::vector<Sink> synonyms;
};

}  // namespace graphmatch
