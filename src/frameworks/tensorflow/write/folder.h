#pragma once

#include "formats/codec.h"
#include "frameworks/tensorflow/file/source_file.h"

namespace graphmatch::tensorflow {

/// Fails unless the signatures, the saver and the collections of a SavedModel are still true of its graph.
void checkInterfaceStays(const Model& model, const SourceFile& file);

/// Adds the folder of a SavedModel to `destination`: its graph, which `produce` writes, and copies of its other files.
/// The fingerprint goes with it only if `isUnchanged`. Throws Failure.
void addFolder(const SourceFile& file, const Destination& destination, const OutputSet::Producer& produce,
               bool isUnchanged);

}  // namespace graphmatch::tensorflow
