// Scaffolding: weak stand-ins, linked last, for entry points that are declared but not yet written.
#include "io/pending.h"

#include "formats/dot/dot.h"
#include "formats/explorer/explorer.h"
#include "formats/onnx/onnx.h"
#include "formats/pt2/pt2.h"
#include "formats/tnn/tnn.h"
#include "ops/signature.h"

#define WEAK __attribute__((weak))

namespace graphmatch {

using Loaded = absl::StatusOr<std::unique_ptr<Model>>;
static absl::Status missing() { return absl::UnimplementedError("this reader or writer is not written yet"); }

WEAK Loaded readTextModel(std::string_view, std::string_view) { return missing(); }
WEAK void printModel(const Model&, Output& out) { out.write("the printer is not written yet\n"); }
WEAK void propagateConstants(Model&) {}
WEAK std::optional<size_t> Signature::find(std::string_view) const { return std::nullopt; }
WEAK std::vector<const Signature*> builtinSignatures(Dialect, std::string_view) { return {}; }
WEAK absl::Status dot::write(const Model&, const ViewOptions&, Output&) { return missing(); }
WEAK absl::Status explorer::write(const Model&, const ViewOptions&, Output&) { return missing(); }
WEAK bool onnx::recognises(std::string_view) { return false; }
WEAK Loaded onnx::read(const Bytes&, const std::filesystem::path&) { return missing(); }
WEAK absl::Status onnx::write(const Model&, Output&, const WriteOptions&) { return missing(); }
WEAK bool pt2::recognises(std::string_view) { return false; }
WEAK Loaded pt2::read(const Bytes&, std::string_view) { return missing(); }
WEAK absl::Status pt2::write(const Model&, Output&, const WriteOptions&) { return missing(); }
WEAK uint64_t pt2::estimatedSize(const Model&) { return 0; }
WEAK absl::StatusOr<std::optional<std::string>> pt2::operatorModule(const Model&) { return std::nullopt; }
WEAK bool tnn::recognises(std::string_view) { return false; }
WEAK Loaded tnn::read(const Bytes&) { return missing(); }
WEAK absl::Status tnn::write(const Graph&, Output&, const WriteOptions&) { return missing(); }

}  // namespace graphmatch
