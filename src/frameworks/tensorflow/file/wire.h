#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "codecs/protowire/rope.h"
#include "codecs/protowire/wire.h"

// TensorFlow's messages, as far as they are read or written here.
namespace graphmatch::tensorflow {

using protowire::countFields;
using protowire::Field;
using protowire::Fields;
using protowire::findField;
using protowire::integerField;
using protowire::messageField;
using protowire::repeatedField;
using protowire::Rope;
using protowire::textField;
using protowire::WireType;

// The numbers of their fields.
// clang-format off
namespace entry { inline constexpr int kKey = 1, kValue = 2; }
namespace graph_def { inline constexpr int kNode = 1, kLibrary = 2, kVersions = 4; }
namespace versions { inline constexpr int kProducer = 1; }
namespace library { inline constexpr int kFunction = 1, kGradient = 2, kRegisteredGradient = 3; }
namespace node_def { inline constexpr int kName = 1, kOp = 2, kInput = 3, kDevice = 4, kAttribute = 5; }
namespace attr_value {
inline constexpr int kList = 1, kString = 2, kInt = 3, kFloat = 4, kBool = 5, kType = 6, kShape = 7, kTensor = 8;
inline constexpr int kPlaceholder = 9, kFunction = 10, kFunctionInList = 9;
}
namespace named_function { inline constexpr int kName = 1, kAttribute = 2; }
namespace tensor_shape { inline constexpr int kDim = 2, kUnknownRank = 3, kSizeOfDim = 1; }
namespace tensor_proto { inline constexpr int kDtype = 1, kShape = 2, kContent = 4, kStrings = 8; }
namespace function_def {
inline constexpr int kSignature = 1, kNode = 3, kReturn = 4, kAttribute = 5, kControlReturn = 6, kArgumentAttributes = 7;
}
namespace op_def { inline constexpr int kName = 1, kInput = 2, kOutput = 3, kAttribute = 4, kIsStateful = 17, kControlOutput = 20; }
namespace arg_def { inline constexpr int kName = 1, kType = 3, kNumberAttribute = 5; }
namespace attr_def { inline constexpr int kName = 1, kType = 2, kDefault = 3; }
namespace saved_model { inline constexpr int kMetaGraph = 2; }
namespace meta_graph {
inline constexpr int kInfo = 1, kGraph = 2, kSaver = 3, kCollection = 4, kSignature = 5, kAsset = 6, kObjectGraph = 7;
}
namespace meta_info { inline constexpr int kTag = 4, kRelease = 5; }
namespace saver_def { inline constexpr int kFileName = 1, kSave = 2, kRestore = 3; }
namespace signature_def { inline constexpr int kInput = 1, kOutput = 2; }
namespace tensor_info { inline constexpr int kName = 1, kSparse = 4, kComposite = 5, kComponent = 2; }
namespace object_graph { inline constexpr int kObject = 1, kFunction = 2, kBoundInputs = 2; }
namespace saved_object { inline constexpr int kConstant = 9, kCapturedTensor = 12, kNameOfNode = 1, kNameOfFunction = 2; }
namespace checkpoint_objects { inline constexpr int kObject = 1, kAttribute = 2, kKey = 3; }
namespace bundle_header { inline constexpr int kShards = 1, kEndianness = 2; }
namespace bundle_entry { inline constexpr int kDtype = 1, kShape = 2, kShard = 3, kOffset = 4, kSize = 5, kChecksum = 6, kSlices = 7; }
// clang-format on

/// The FaultWording of this format.
absl::Status corruptModel(std::string_view fault);

/// The content of a singular message field; empty if it is absent.
inline std::string_view contentOf(std::string_view message, int number) {
  return messageField(message, number).value_or("");
}

/// The OpDef of a FunctionDef, and the name in it.
inline std::string_view signatureOfFunction(std::string_view function) {
  return contentOf(function, function_def::kSignature);
}
inline std::string_view nameOfFunction(std::string_view function) {
  return textField(signatureOfFunction(function), op_def::kName);
}

/// An entry of a map whose keys are strings.
struct Entry {
  std::string_view key;
  std::string_view value;
};

/// The entries of a map field, sorted by their keys. Of two with one key, the last counts.
std::vector<Entry> mapField(std::string_view message, int number);
std::optional<std::string_view> findEntry(std::span<const Entry> entries, std::string_view key);

void addEntry(Rope& message, int number, std::string_view key, Rope value);

}  // namespace graphmatch::tensorflow
