#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "graphmatch/ir/type.h"

#pragma GCC visibility push(default)
namespace graphmatch {

class Graph;
class Value;
struct Tensor;

/// One argument of a node, as the file gave it. A Term is a 16-byte view and owns nothing: a node takes a deep copy
/// of the terms that it is made from, and those live as long as the model.
class Term {
 public:
  enum class Kind : uint8_t { None, Value, Bool, Int, Float, String, Enum, List, Tensor, Graph, Opaque };

  /// What an Enum names. Its text is `nameOf(dtype)`, `strided`, `channels_last`, `cuda:0` or `aten.add.Tensor`.
  enum class EnumKind : uint8_t { DType, Layout, MemoryFormat, Device, Operator };

  /// What a List stands for.
  enum class ListKind : uint8_t {
    Plain,
    Dict,     ///< Keys and values alternate.
    Complex,  ///< The real and the imaginary part.
    Unknown,  ///< An Opaque from a newer schema, then the values that it mentions.
  };

  /// None: an absent optional argument.
  Term() = default;

  /// A term of the kind that the name says. A null `value` gives None.
  static Term value(Value* value) { return value ? Term(Kind::Value, value) : Term(); }
  static Term boolean(bool flag) { return {Kind::Bool, int64_t{flag}}; }
  static Term integer(int64_t number) { return {Kind::Int, number}; }
  static Term floating(double number);
  static Term string(std::string_view text) { return {Kind::String, text.data(), text.size()}; }
  static Term enumerator(EnumKind kind, std::string_view name);
  static Term dtype(DType dtype) { return enumerator(EnumKind::DType, nameOf(dtype)); }
  static Term list(std::span<const Term> items, ListKind kind = ListKind::Plain);
  static Term tensor(const Tensor& tensor) { return {Kind::Tensor, &tensor}; }
  static Term graph(Graph& graph) { return {Kind::Graph, &graph}; }

  /// Source bytes that only the format that read them understands.
  static Term opaque(std::string_view bytes) { return {Kind::Opaque, bytes.data(), bytes.size()}; }

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool isNone() const { return is(Kind::None); }
  bool isNumber() const { return is(Kind::Int) || is(Kind::Float); }
  bool isNumberOrBool() const { return isNumber() || is(Kind::Bool); }

  /// The referent, or null if the term is of another kind.
  Value* asValue() const { return pointerIf<Value>(Kind::Value); }
  Graph* asGraph() const { return pointerIf<Graph>(Kind::Graph); }
  const Tensor* asTensor() const { return pointerIf<const Tensor>(Kind::Tensor); }

  /// The payload of a Bool or an Int; otherwise 0.
  int64_t asInt() const { return is(Kind::Int) || is(Kind::Bool) ? payload_.integer : 0; }
  bool asBool() const { return asInt() != 0; }

  /// The payload of a Float, Int or Bool; otherwise 0.
  double asFloat() const { return is(Kind::Float) ? payload_.floating : static_cast<double>(asInt()); }

  /// The text of a String, Enum or Opaque; otherwise empty.
  std::string_view text() const;

  /// The items of a List; otherwise empty.
  std::span<const Term> items() const { return {pointerIf<const Term>(Kind::List), is(Kind::List) ? size_ : 0}; }

  /// The subkind of an Enum, and of a List.
  EnumKind enumKind() const { return static_cast<EnumKind>(subkind_); }
  ListKind listKind() const { return static_cast<ListKind>(subkind_); }

  /// How the file spelt the term, in the format's own numbering, so that an empty list of integers stays one. With 0
  /// the writer chooses.
  uint16_t wire() const { return wire_; }
  Term withWire(uint16_t wire) const;

  /// Deep equality that ignores `wire`. Values, graphs and tensor storages compare by identity; NaN equals NaN.
  bool operator==(const Term& other) const;

 private:
  union Payload {
    const void* pointer;
    int64_t integer;
    double floating;
  };

  Term(Kind kind, int64_t number) : kind_(kind), payload_{.integer = number} {}
  Term(Kind kind, const void* pointer, size_t size = 0)
      : kind_(kind), size_(static_cast<uint32_t>(size)), payload_{.pointer = pointer} {}

  template <typename T>
  T* pointerIf(Kind kind) const {
    return is(kind) ? static_cast<T*>(const_cast<void*>(payload_.pointer)) : nullptr;
  }

  Kind kind_ = Kind::None;
  uint8_t subkind_ = 0;
  uint16_t wire_ = 0;
  uint32_t size_ = 0;
  Payload payload_{};
};

/// How an argument reaches its operator.
enum class Passing : uint8_t {
  Positional,  ///< By position: an ONNX input. A name, if the file gave one, is kept beside it.
  Keyword,     ///< By name: an ONNX attribute.
  Named,       ///< By name, in a .pt2 that does not say whether the caller used a keyword.
  Captured,    ///< An outer value that the node's nested ONNX graphs read. These come last.
  Body,        ///< The graph that a merged operator stands for. It takes the operands, then its own weights.
  /// A value that the call waits for and does not read: a control edge. These follow all other values. Among the
  /// outputs of a graph, a value that must stay, and is no result.
  After,
};

/// A term with its place in a call.
struct Argument {
  std::string_view name;
  Passing passing = Passing::Positional;
  Term term;

  static Argument positional(Term term) { return {{}, Passing::Positional, term}; }
  static Argument positional(Value* value) { return positional(Term::value(value)); }
  static Argument keyword(std::string_view name, Term term) { return {name, Passing::Keyword, term}; }
};

/// Calls `visit` on each term inside `term` that is not a list, in order.
template <typename Visit>
void forEachLeaf(const Term& term, const Visit& visit) {
  if (!term.is(Term::Kind::List)) return visit(term);
  for (const Term& item : term.items()) forEachLeaf(item, visit);
}

}  // namespace graphmatch
#pragma GCC visibility pop
