#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "graphmatch/ir/model.h"

// The suite runs on every row of `allSemantics()` and `allCodecs()`. To join it, add a row in frameworks.cpp.
namespace graphmatch::conformance {

/// A format that is read, with a dialect that its files speak.
struct Framework {
  Format format;
  Dialect dialect;

  /// A glob for its files under tests/fixtures.
  std::string_view fixtures;

  /// Whether an untouched model is saved as the bytes that were read.
  bool keepsBytes = true;

  /// Operators, as `Node::op` spells them. Some fixture must call `unary`.
  std::string_view unary;       ///< A pure elementwise function of one tensor,
  std::string_view otherUnary;  ///< another,
  std::string_view binary;      ///< and one of two.
  std::string_view draw;        ///< Draws a tensor like its one operand. Empty if no operator draws.
  std::string_view write;       ///< Overwrites its one operand. Empty if no operator writes.

  /// Parts of the messages by which an edit of a fixture, or saving it, is refused. Each must occur, and no other may.
  std::vector<std::string_view> weightRefusals;
  std::vector<std::string_view> mergeRefusals;
  std::vector<std::string_view> extractRefusals;
};

/// A format that is only written. It is tried on the fixtures of every framework.
struct View {
  Format format;
  bool (*isWellFormed)(std::string_view content);
};

std::span<const Framework> frameworks();
std::span<const View> views();

}  // namespace graphmatch::conformance
