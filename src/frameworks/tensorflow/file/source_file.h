#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/bulk_ranges.h"
#include "frameworks/tensorflow/dialect/file_facts.h"
#include "graphmatch/base/bytes.h"

namespace graphmatch::tensorflow {

/// The envelope of a GraphDef or a SavedModel.
struct SourceFile : FileFacts {
  Bytes bytes;   ///< The file as it is.
  Bytes text;    ///< Decoded, if it is text.
  Bytes binary;  ///< The same in the binary format, into which all sources point.
  BulkRanges constants;

  std::string_view graphDef;
  std::string_view metaGraph;  ///< Empty outside a SavedModel.

  ViewSet operators;  ///< All that its nodes call, and all its functions.
  /// Whether something may call a function in a way that the graphs do not show.
  bool hidesCalls = false;

  /// Of a SavedModel: where it was read from, the other files and folders below that, and the names of the main
  /// graph's outputs, which its signatures, its saver and its collections rely on.
  std::filesystem::path folder;
  std::vector<std::filesystem::path> companions;
  std::vector<std::string_view> publicNames;
};

/// An attribute whose name starts with an underscore is a note: any node may have it, and it is no argument. These two
/// are the notes that are read.
inline constexpr std::string_view kOutputShapes = "_output_shapes";
inline constexpr std::string_view kColocation = "_class";

}  // namespace graphmatch::tensorflow
