#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "graphmatch/base/abi.h"
#include "graphmatch/ir/tensor.h"
#include "graphmatch/ir/term.h"
#include "graphmatch/ir/type.h"

#pragma GCC visibility push(default)
namespace graphmatch {

class Node;

/// A range over an intrusive list. The item at hand may be unlinked during a loop; the one after it may not.
template <typename Item>
class LinkedRange {
 public:
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = Item*;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Item*;

    Iterator() = default;
    explicit Iterator(Item* item) : item_(item), next_(item ? item->next() : nullptr) {}
    Item* operator*() const { return item_; }
    Iterator& operator++() { return *this = Iterator(next_); }
    Iterator operator++(int) { return std::exchange(*this, Iterator(next_)); }
    bool operator==(const Iterator& other) const { return item_ == other.item_; }

   private:
    Item* item_ = nullptr;
    Item* next_ = nullptr;
  };

  explicit LinkedRange(Item* first) : first_(first) {}
  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return Iterator(); }

 private:
  Item* first_;
};

/// One call of a module: a level of the hierarchy that a node belongs to. Scopes are interned, so compare pointers.
struct Scope {
  const Scope* parent = nullptr;
  std::string_view path;       ///< From the root, as the file spells it: `layer1.0.conv`. Empty for the root module.
  std::string_view className;  ///< Qualified; empty if the file has none.
  std::string_view call;       ///< Tells calls of one module apart. Opaque.
};

/// Where a node comes from in the author's program. A rewrite hands it on to the nodes that it makes.
struct Origin {
  const Scope* scope = nullptr;  ///< The innermost module, or null.
  std::string_view sourceLine;   ///< `model.py:12`, or empty.
  std::string_view metadata;     ///< The format's own encoding of all this and more, for its writer.
};

/// Why a value exists.
enum class Role : uint8_t {
  Result,     ///< A node computes it. Every other role is a graph input.
  Input,      ///< The caller passes it; in a nested graph, the owning node does.
  Parameter,  ///< A trained weight or an ONNX initializer.
  Buffer,
  Constant,
  Literal,  ///< An input that the exporter fixed to a Python value.
  Token,
  Object,
};

/// What a file stores for a value.
struct Stored {
  std::string_view key;            ///< The name in the model's weight table: `fc.weight`.
  const Tensor* tensor = nullptr;  ///< A weight, or the example of an input.
  bool constant = false;           ///< Whether `tensor` is the value on every run: not so for a mutated buffer.
  Term literal;                    ///< The value of a Literal input.
};

/// One operand slot of a node.
class Use {
 public:
  Node* user() const { return user_; }
  Value* value() const { return slot_->asValue(); }

  /// The position among the user's `operands()`.
  size_t index() const;

  /// The next use of the same value, or null.
  Use* next() const { return next_; }

 private:
  friend class Graph;
  friend class ModelCloner;
  Use(Node* user, Term* slot) : user_(user), slot_(slot) {}

  Node* user_;
  Term* slot_;
  Use* previous_ = nullptr;
  Use* next_ = nullptr;
};

/// A result of a node, or an input of a graph. The model owns it; only its Graph changes it.
class Value {
 public:
  /// Dense within the model and never reused, for side tables.
  uint32_t id() const { return id_; }

  /// A label, never an edge: it may be empty or repeat. Writers make names unique.
  std::string_view name() const { return name_; }

  const Type& type() const { return *type_; }
  Role role() const { return role_; }
  bool isWeight() const { return role_ == Role::Parameter || role_ == Role::Buffer || role_ == Role::Constant; }

  /// The node that defines it, a placeholder for a graph input, and its position among that node's results.
  Node* producer() const { return producer_; }
  size_t index() const { return index_; }

  /// Its uses, in no particular but a repeatable order. Being a graph output is one.
  LinkedRange<Use> uses() const { return LinkedRange<Use>(firstUse_); }
  size_t useCount() const { return useCount_; }

  /// What the file stores for it; all fields are empty if nothing.
  const Stored& stored() const { return *stored_; }

  /// Its content if that is the same on every run, else null. The tensor may still lack data.
  const Tensor* constant() const { return stored_->constant ? stored_->tensor : nullptr; }

  /// The bytes that described it in the file; empty for a new value.
  std::string_view source() const { return source_; }

  /// Whether it is new, or its name, type or content changed since the model was read.
  bool edited() const { return edited_; }

 private:
  friend class Graph;
  friend class ModelCloner;
  Value() = default;

  Node* producer_ = nullptr;
  Use* firstUse_ = nullptr;
  const Type* type_ = nullptr;
  const Stored* stored_ = nullptr;
  std::string_view name_;
  std::string_view source_;
  uint32_t id_ = 0;
  uint32_t index_ = 0;
  uint32_t useCount_ = 0;
  Role role_ = Role::Result;
  bool edited_ = true;
};

/// How a node hands back its results: one value, a tuple (`max.dim`) or a list (`split`).
enum class ResultForm : uint8_t { Single, Tuple, List };

/// A call of an operator. The model owns it; only its Graph changes it. An erased node stays readable.
class Node {
 public:
  enum class Kind : uint8_t {
    Call,
    Placeholder,  ///< Defines one graph input.
    Return,       ///< Uses the graph's outputs.
  };

  /// Dense within the model and never reused, for side tables.
  uint32_t id() const { return id_; }

  Kind kind() const { return kind_; }
  bool isCall() const { return kind_ == Kind::Call; }
  Graph& graph() const { return *graph_; }

  /// The operator: `aten.add.Tensor`, `higher_order.cond`, `_operator.add`, `Conv`, `com.microsoft.Gelu`.
  std::string_view op() const { return *op_; }

  /// A dense number for `op()` within the model.
  uint32_t opId() const { return opId_; }

  /// The node's own name, which may be empty.
  std::string_view name() const { return name_; }

  /// What to call it in a message: its name, else its first result's, else its operator.
  std::string_view label() const;

  /// What the file said, in its order. Defaults are not filled in.
  std::span<const Argument> arguments() const { return {arguments_, argumentCount_}; }

  /// The argument that carries `name`, or null.
  const Term* argument(std::string_view name) const;

  /// The values among the arguments, flattened in order.
  std::span<Value* const> operands() const { return {operands_, operandCount_}; }

  /// The use behind `operands()[index]`, which must exist.
  Use& use(size_t index) const { return uses_[index]; }

  /// The results, flattened in order; and one of them, which must exist.
  std::span<Value* const> results() const { return {results_, resultCount_}; }
  Value* result(size_t index = 0) const { return results_[index]; }
  ResultForm resultForm() const { return form_; }

  /// For a tuple that holds lists, the nesting: a List whose leaves are the results' indices. Otherwise null.
  const Term* resultTree() const { return resultTree_; }

  /// The graphs among the arguments, in order.
  std::vector<Graph*> subgraphs() const;
  bool hasSubgraphs() const { return hasSubgraphs_; }

  /// The graph that a merged operator stands for, or null.
  Graph* body() const;

  const Origin& origin() const { return *origin_; }

  /// The rule or plugin that made it; empty for a node from the file.
  std::string_view rule() const { return *rule_; }

  /// Its neighbours among the graph's calls, or among its placeholders; null at either end.
  Node* previous() const { return previous_; }
  Node* next() const { return next_; }

  /// A key that grows along the graph: 0 for placeholders, highest for the return. Any insertion may change it.
  uint64_t order() const { return order_; }

  /// Whether it is part of its graph: neither a draft nor erased.
  bool attached() const { return attached_; }

  /// The bytes that described it in the file; empty for a new node.
  std::string_view source() const { return source_; }

  /// Whether `source()` is out of date: it is new, or an argument, a name that it mentions or a nested graph changed.
  bool edited() const { return edited_; }

 private:
  friend class Graph;
  friend class ModelCloner;
  friend class NodeList;
  friend class Use;
  Node() = default;

  Node* previous_ = nullptr;
  Node* next_ = nullptr;
  uint64_t order_ = 0;
  uint32_t opId_ = 0;
  uint32_t id_ = 0;
  uint32_t argumentCount_ = 0;
  uint32_t operandCount_ = 0;
  uint32_t resultCount_ = 0;
  Kind kind_ = Kind::Call;
  ResultForm form_ = ResultForm::Single;
  bool attached_ : 1 = false;
  bool edited_ : 1 = true;
  bool hasSubgraphs_ : 1 = false;
  Argument* arguments_ = nullptr;
  Value** operands_ = nullptr;
  Value** results_ = nullptr;
  Use* uses_ = nullptr;
  Graph* graph_ = nullptr;
  const std::string_view* op_ = nullptr;
  const std::string_view* rule_ = nullptr;
  const Origin* origin_ = nullptr;
  const Term* resultTree_ = nullptr;
  std::string_view name_;
  std::string_view source_;
};

/// Whether `a` comes before `b` in their graph.
inline bool precedes(const Node* a, const Node* b) { return a->order() < b->order(); }

inline size_t Use::index() const { return static_cast<size_t>(this - user_->uses_); }

}  // namespace graphmatch
#pragma GCC visibility pop
