#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "base/arena.h"
#include "base/embedded.h"
#include "graphmatch/ir/model.h"

namespace graphmatch {

/// The versions in which something exists, both ends included, as `ModelInfo::opsets` counts them.
/// What the newest known version has is open-ended, and what the oldest has starts at 0.
struct Versions {
  int64_t since = 0;
  int64_t until = std::numeric_limits<int64_t>::max();

  bool contains(int64_t version) const { return since <= version && version <= until; }
};

/// One parameter of an operator.
struct Parameter {
  /// The element type, as far as binding, matching and writing care.
  enum class Type : uint8_t {
    Any,
    Tensor,
    Scalar,
    Int,  ///< Also SymInt.
    Float,
    Bool,
    String,
    DType,
    Layout,
    MemoryFormat,
    Device,
    Graph,
  };

  std::string name;
  Type type = Type::Any;
  bool isList = false;               ///< `int[]`, `Tensor[]`.
  int listSize = 0;                  ///< The 2 of `int[2]`, for which one number stands for all.
  bool optional = false;             ///< `Tensor?`, `int[]?`: None is allowed.
  bool optionalItems = false;        ///< `Tensor?[]`.
  bool variadic = false;             ///< `Tensor... inputs`: takes all remaining positional arguments.
  bool keywordOnly = false;          ///< After `*` in the schema.
  bool attribute = false;            ///< After `;` in the schema: stored by name, and never a value.
  std::optional<Term> defaultValue;  ///< The default, with enums as Enum terms. An optional input has None.
  char aliasSet = 0;                 ///< The `a` of `Tensor(a)`; '*' if it may end up in any result.
  bool written = false;              ///< `Tensor(a!)`.
  std::string lengthVariable;        ///< The attribute that counts the items of a list, or else lists their dtypes.
  std::string typeVariable;          ///< Parameters and results that share it have one dtype. May name a dtype.
  Versions versions;

  /// For an axis, which may count from the end: the tensor parameter whose axes it counts, or `kResult`.
  std::string axisOf;
  static constexpr std::string_view kResult = "result";
};

/// Whether `term` says the same as leaving `parameter` out.
bool isDefault(const Parameter& parameter, const Term& term);

/// One result of an operator.
struct ResultSignature {
  Parameter::Type type = Parameter::Type::Tensor;
  bool isList = false;    ///< `Tensor[]`, or a variadic output.
  bool optional = false;  ///< An output that a node may leave out.
  char aliasSet = 0;      ///< It is a view of the parameters with the same set.
  std::string typeVariable;
  std::string lengthVariable;
  std::string name;  ///< Empty if the signature gives none.
};

/// What an operator takes and gives. Inputs come first, then attributes, ordered so that a position means the same in
/// every version where it can: an attribute that later became an input is in that input's place.
struct Signature {
  std::string op;  ///< As `Node::op` spells it, with the overload.
  std::vector<Parameter> parameters;
  std::vector<ResultSignature> results;
  Versions versions;
  std::shared_ptr<Arena> terms;  ///< Holds the lists and texts of the defaults.

  // The tags.
  bool pointwise = false;     ///< The result has the broadcast shape of the tensor arguments.
  bool random = false;        ///< It draws from the random generator.
  bool asserts = false;       ///< It matters even if nothing uses its results.
  bool stateful = false;      ///< It reads or writes what the model keeps between runs, beside its operands.
  bool copy = false;          ///< The result has the content of the first operand.
  bool cast = false;          ///< The result is the first operand in the result's dtype.
  bool view = false;          ///< Every result is a view of the first operand, on every run.
  bool shares = false;        ///< The results may share storage with any operand, and with each other.
  bool mayAlias = false;      ///< The same, and it may write to any operand.
  bool reshapes = false;      ///< It changes the shape or the strides of the operand that it writes.
  bool readsStorage = false;  ///< It addresses the storage behind its first operand, not only the elements.
  bool lazy = false;          ///< A complex result may be a view that is conjugated only when it is read.
  bool scriptOnly = false;    ///< The framework lists it, but a saved model cannot call it: never emit it.

  /// The positions of two arguments that may be swapped, provided that all later ones are at their defaults.
  std::optional<std::pair<size_t, size_t>> commutes;

  /// The position of the parameter called `name`.
  std::optional<size_t> find(std::string_view name) const;
};

/// Parses one signature, as the built-in tables and a rule file's `op` declarations spell it:
///
///     acme.add_.Tensor(Tensor(a!) self, Tensor other, *, Scalar alpha=1) -> Tensor(a!)
///
/// On failure, `*errorOffset` is where in `text` the fault lies.
absl::StatusOr<Signature> parseSignature(std::string_view text, size_t* errorOffset = nullptr);

/// The built-in signatures of `dialect` for `name`, over all versions: that operator, or for a name without an
/// overload, each overload in the framework's order of resolution. Tables are parsed on demand, a line at a time. The
/// pointers last for the life of the process. Thread-safe.
std::vector<const Signature*> builtinSignatures(Dialect dialect, std::string_view name);

/// Whether `dialect` has an operator that a rule can call `name`, with or without a signature.
bool isBuiltinOperator(Dialect dialect, std::string_view name);

/// Every name that `builtinSignatures` knows, without overloads, for suggestions.
std::vector<std::string_view> builtinOperatorNames(Dialect dialect);

/// The text of each dialect's table, under the dialect's name.
std::span<const EmbeddedFile> signatureTables();

/// The version of `model` that decides whether `op` exists.
std::optional<int64_t> versionFor(const ModelInfo& model, std::string_view op);

/// The built-in signature of exactly `op` at the model's version; the newest if the model states none; null if
/// there is none. It takes a lock, so cache the answer per `Node::opId`.
const Signature* builtinSignature(const ModelInfo& model, std::string_view op);

}  // namespace graphmatch
