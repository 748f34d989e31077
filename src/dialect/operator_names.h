#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace graphmatch {

/// Where operators have overloads, each body of a merged operator is saved as one whose name starts with this.
inline constexpr std::string_view kBodyOverloadPrefix = "body_";

/// How a dialect spells its operators and their versions. An `op` is spelt in full, as `Node::op` has it, and a `name`
/// as a rule does, which may be shorter. By default the two are the same, and a namespace ends at the last dot.
class OperatorNames {
 public:
  virtual ~OperatorNames() = default;

  /// Whether a pattern's `name` stands for `op`.
  virtual bool covers(std::string_view name, std::string_view op) const { return name == op; }

  /// `op` without its overload. A signature table is sorted by these.
  virtual std::string_view familyOf(std::string_view op) const { return op; }

  /// `op` as briefly as a rule can spell it.
  virtual std::string_view baseName(std::string_view op) const { return op; }

  /// `name` with the namespace that a rule may leave out.
  virtual std::string qualified(std::string_view name) const { return std::string(name); }

  /// The `op` of a new node, given that of its signature or the name of a custom operator.
  virtual std::string completed(std::string_view name) const { return std::string(name); }

  /// The operator that computes into new memory what the in-place `op` computes; empty if there is none.
  virtual std::string outOfPlace(std::string_view /*op*/) const { return {}; }

  /// Whether `name` is in a namespace of which the signature table lists every operator, so that users cannot add one.
  virtual bool isReserved(std::string_view /*name*/) const { return false; }

  /// Whether `name` is an operator of the framework that has no signature.
  virtual bool isUnlisted(std::string_view /*name*/) const { return false; }

  /// The key in `ModelInfo::opsets` of the version that decides whether `op` exists; and that version, for people.
  virtual std::string_view versionKey(std::string_view op) const;
  virtual std::string versionName(int64_t version) const;

  /// What a view calls `op`, in full and in short; and the overload that both leave out, if it has one.
  virtual std::string_view label(std::string_view op) const { return op; }
  virtual std::string_view shortLabel(std::string_view op) const { return label(op); }
  virtual std::string_view overloadOf(std::string_view /*op*/) const { return {}; }

  /// `op` without its namespace and its overload.
  std::string_view plainName(std::string_view op) const;

  /// `op` with as much of its namespace and overload as `name` has, so that the two can be compared.
  std::string_view spelledLike(std::string_view op, std::string_view name) const;
};

/// Fails unless `op` can name an operator in every format.
absl::Status checkOperatorName(std::string_view op);

}  // namespace graphmatch
