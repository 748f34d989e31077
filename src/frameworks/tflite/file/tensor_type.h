#pragma once

#include "frameworks/tflite/file/source_file.h"

namespace graphmatch::tflite {

/// The `Type::layout` of a tensor that is stored without its zeros.
inline constexpr std::string_view kSparseLayout = "sparse";

/// The type that the table `tensor` states. An empty shape is that of a scalar only if the table says so, or has data.
/// Throws Failure.
Type typeOfTensor(const Table& tensor, const SourceFile& file);

/// Whether the file holds data for `tensor`, or refers to some in another file.
bool hasData(const Table& tensor, const SourceFile& file);

}  // namespace graphmatch::tflite
