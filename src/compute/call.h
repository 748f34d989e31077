#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "compute/datum.h"
#include "graphmatch/ir/node.h"

namespace graphmatch {
class Operators;
struct Signature;
}  // namespace graphmatch

namespace graphmatch::compute {

/// What a call needs of the run that it is part of.
class Machine {
 public:
  virtual ~Machine() = default;

  /// What an operand of the call holds.
  virtual Datum valueOf(const Value& operand) = 0;

  /// The outputs of a nested graph, given those of its inputs that are no weights.
  virtual Data run(const Graph& graph, const Data& inputs) = 0;

  virtual Operators& operators() = 0;
};

/// A parameter, by its name or by its position in the signature.
struct Key {
  Key(int index) : position(index) {}         // NOLINT(google-explicit-constructor): keeps kernels short
  Key(const char* text) : name(text) {}       // NOLINT(google-explicit-constructor)
  Key(std::string_view text) : name(text) {}  // NOLINT(google-explicit-constructor)

  int position = -1;
  std::string_view name;
};

/// One call in one run, as its kernel reads it. An argument reads the same whether it is a literal, a default or a
/// value of the graph, so one kernel serves the versions in which an attribute became an input.
///
/// It notes what the kernel has read. An argument that it passed over might change the result, so `requireAllRead`
/// turns that into an error.
class Call {
 public:
  /// Without a signature, the parameters are the arguments. `version` is that of the operator's domain.
  Call(const Node& node, std::span<const Argument> arguments, const Signature* signature, int64_t version,
       Machine& machine);

  const Node& node() const { return node_; }
  const Signature* signature() const { return signature_; }
  int64_t version() const { return version_; }
  Machine& machine() const { return machine_; }
  int parameterCount() const { return static_cast<int>(slots_.size()); }

  /// Whether the node has that result, and does not leave it out.
  bool wants(size_t result) const;

  /// The dtype that the graph states for a result. It fails if there is none.
  DType dtypeOfResult(size_t result = 0) const;

  /// Whether the operator has the parameter, and its argument is not None.
  bool has(Key key);

  /// What the signature calls the parameter.
  std::string_view nameOf(Key key);

  /// The argument as it is written, or None.
  Term term(Key key);

  /// None for an absent argument. The others fail for one, unless they take what stands for it.
  Datum datum(Key key);
  Array tensor(Key key);
  std::optional<Array> optionalTensor(Key key);
  int64_t integer(Key key);
  int64_t integer(Key key, int64_t absent);
  double real(Key key);
  double real(Key key, double absent);
  bool flag(Key key, bool absent = false);
  std::string_view text(Key key, std::string_view absent = {});
  const Graph& graph(Key key);

  /// The items of a list, of a variadic parameter or of a tensor. One number is a list of one, and None is empty.
  Data data(Key key);
  Arrays tensors(Key key) { return arraysOf(data(key)); }
  Dims integers(Key key);
  std::vector<double> reals(Key key);

  /// The outer values that the call's graphs read, which are their last inputs.
  Data captures();

  /// Declares that these parameters, separated by spaces, do not bear on the numbers.
  void ignore(std::string_view names);

  /// From now on, operands of a floating dtype narrower than f64 are read in `dtype`.
  void readFloatsAs(DType dtype) { floatOperands_ = dtype; }

  void requireAllRead() const;

 private:
  struct Slot {
    std::string_view name;
    Term term;
    bool needsReading = false;
  };

  Slot* find(const Key& key);
  Datum resolve(const Term& term);
  Term required(const Key& key);

  const Node& node_;
  const Signature* signature_;
  int64_t version_;
  Machine& machine_;
  std::vector<Slot> slots_;
  std::vector<Term> variadic_;
  DType floatOperands_ = DType::Unknown;
};

/// Computes the results of a call.
using Kernel = Datum (*)(Call&);

/// A line of a dialect's table: the operators, separated by spaces, that one kernel computes.
struct KernelRow {
  std::string_view operators;
  Kernel kernel;
};

using KernelRows = std::span<const KernelRow>;

}  // namespace graphmatch::compute
