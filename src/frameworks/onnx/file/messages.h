#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <climits>

#include "frameworks/onnx/file/wire.h"
#include "graphmatch/ir/tensor.h"
#include "graphmatch_onnx.pb.h"

// The generated classes, and the small messages that both the reader and the writer understand.
namespace graphmatch::onnx {

/// The IR versions that brought what the reader and the writer depend on.
inline constexpr int64_t kIrWithOpsets = 3;
inline constexpr int64_t kIrWithUnlistedWeights = 4;
inline constexpr int64_t kIrWithFunctions = 8;
inline constexpr int64_t kIrWithTypesInFunctions = 10;

/// A message that holds no weights, parsed.
template <typename Message>
Message parse(std::string_view bytes) {
  Message message;
  if (bytes.empty()) return message;
  if (bytes.size() > INT_MAX || !message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    protowire::failBadMessage();
  return message;
}

/// A key and a value, as views.
struct Entry {
  std::string_view key;
  std::string_view value;

  static Entry read(std::string_view message);
  std::string encode() const;
};

/// "" for either spelling of the default domain.
inline std::string_view canonicalDomain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

/// Versions by canonical domain.
using Opsets = std::map<std::string, int64_t, std::less<>>;

/// The imports that a model or a function holds in the field `number`.
Opsets readOpsets(std::string_view message, int number);

/// The sizes of a tensor, which `message` holds in the field `number`.
std::vector<int64_t> readDims(std::string_view message, int number);

/// How a node or a function names an operator.
struct OperatorId {
  std::string_view domain;
  std::string_view type;
  std::string_view overload;

  static OperatorId ofNode(std::string_view message);
  static OperatorId ofFunction(std::string_view message);

  /// The name in the IR: the parts that are not empty, with dots between them.
  std::string op() const;
};

/// The dtype and the sizes in a Tensor message, as a tensor without data.
Tensor readTensorHeader(std::string_view message);

/// The name in a ValueInfo.
inline std::string_view declaredName(std::string_view message) {
  return textField(message, pb::ValueInfo::kNameFieldNumber);
}

}  // namespace graphmatch::onnx
