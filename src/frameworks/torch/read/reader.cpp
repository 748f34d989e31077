#include <utility>

#include "base/log.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/symbol_ranges.h"
#include "frameworks/torch/pt2.h"
#include "frameworks/torch/read/signature_reader.h"

namespace graphmatch::pt2 {
namespace {

using SchemaVersion = std::pair<int64_t, int64_t>;

/// The first release to write each schema.
constexpr std::pair<SchemaVersion, int64_t> kReleases[] = {{{5, 1}, 203},  {{5, 3}, 204},  {{7, 3}, 205},
                                                           {{8, 2}, 206},  {{8, 7}, 207},  {{8, 8}, 208},
                                                           {{8, 14}, 209}, {{8, 15}, 210}, {{8, 20}, 213}};

int64_t releaseOfSchema(SchemaVersion schema) {
  int64_t release = kReleases[0].second;
  for (const auto& [first, writer] : kReleases) {
    if (first <= schema) release = writer;
  }
  return release;
}

/// 213 for `2.13.0+cpu`.
std::optional<int64_t> releaseOfVersion(std::string_view version) {
  const std::vector<std::string_view> parts = split(version, '.');
  if (parts.size() < 2) return std::nullopt;
  const int64_t major = parseInt(parts[0]).value_or(-1);
  const int64_t minor = parseInt(parts[1]).value_or(-1);
  return major >= 2 && major < 100 && minor >= 0 && minor < 100 ? std::optional(100 * major + minor) : std::nullopt;
}

void readVersions(Json program, ModelInfo& info, Spelling& spelling) {
  const Json version = program.required("schema_version");
  if (!version.isObject()) fail("the archive is from a PyTorch older than 2.3; export it again with a newer one");
  const SchemaVersion schema{version.required("major").integer(), version.required("minor").integer()};
  info.formatVersion = cat("schema ", schema.first, '.', schema.second);
  if (schema > std::rbegin(kReleases)->first) {
    warn(info.formatVersion, " is newer than any that this version knows; what is unknown is kept as it is");
  }
  const std::string_view torchVersion = program["torch_version"].textOr("");
  const std::optional<int64_t> stated = releaseOfVersion(torchVersion);
  const int64_t release = stated.value_or(releaseOfSchema(schema));
  info.producer = stated ? cat("PyTorch ", torchVersion) : cat("PyTorch ", release / 100, '.', release % 100);
  info.opsets["torch"] = release;
  // Nightly builds carry the number of a release whose schema they may not have yet.
  spelling.release = releaseOfSchema(schema) < 210 ? releaseOfSchema(schema) : std::max<int64_t>(release, 210);
}

void readInfo(const Pt2Envelope& envelope, ModelInfo& info) {
  const Json program = envelope.program();
  info.format = Format::Pt2;
  info.dialect = Dialect::Aten;
  std::vector<std::string_view> verifiers;
  for (const Json verifier : program["verifiers"]) verifiers.push_back(verifier.text());
  if (program["dialect"]) verifiers.push_back(program["dialect"].text());
  info.functional = std::find(verifiers.begin(), verifiers.end(), "TRAINING") == verifiers.end();
  if (!verifiers.empty()) info.properties.emplace_back("verifiers", join(verifiers, ", "));
  if (envelope.archive.programs().size() > 1) {
    info.properties.emplace_back("program", envelope.archive.program());
    info.properties.emplace_back("programs", join(envelope.archive.programs(), ", "));
  }
  for (const std::string_view name : envelope.archive.programs()) {
    if (name != envelope.archive.program()) info.otherPrograms.emplace_back(name);
  }
  for (const Json entry : envelope.graphModule()["module_call_graph"]) {
    if (!entry["fqn"].textOr("").empty()) continue;
    info.conventions["the nesting of the inputs"] = entry["signature"]["in_spec"].textOr("");
    info.conventions["the nesting of the outputs"] = entry["signature"]["out_spec"].textOr("");
    break;
  }
  for (const Json range : program["range_constraints"]) info.symbols.push_back(readSymbolRange(range));
}

const Scope* rootScopeOf(const Graph& graph) {
  for (const Node* node : graph.nodes()) {
    const Scope* scope = node->origin().scope;
    while (scope && scope->parent) scope = scope->parent;
    if (scope && scope->path.empty()) return scope;
  }
  return nullptr;
}

void readProgram(Model& model, Pt2Envelope& envelope) {
  const Archive& archive = envelope.archive;
  const ZipEntry* graph = archive.find(archive.graphPath());
  if (!graph) failCorrupt("it mixes two layouts");
  ReadState state(model, envelope);
  envelope.document = readJson(*graph, state.totals);
  readVersions(envelope.program(), model.info(), envelope.spelling);
  readInfo(envelope, model.info());

  state.unknowns.checkFields(envelope.program(), "field",
                             {"graph_module", "opset_version", "range_constraints", "schema_version", "verifiers",
                              "dialect", "torch_version", "guards_code"});
  state.unknowns.checkFields(envelope.graphModule(), "field",
                             {"graph", "signature", "module_call_graph", "metadata", "treespec_namedtuple_fields"});
  if (const ZipEntry* bodies = archive.find(archive.bodiesPath())) {
    envelope.bodies = readJson(*bodies, state.totals);
    for (const Json merged : envelope.bodies->root()["calls"]) state.bodies.push_back(merged);
  }
  envelope.tables = {TensorTable(archive, Table::Weights, state.types, state.totals),
                     TensorTable(archive, Table::Constants, state.types, state.totals)};
  readMainGraph(state);
  state.unknowns.warnOfAll();
  envelope.rootScope = rootScopeOf(model.graph());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Model>> read(const Bytes& file, std::string_view program) {
  absl::StatusOr<std::unique_ptr<Model>> result =
      guarded(corruptArchive, [&]() -> absl::StatusOr<std::unique_ptr<Model>> {
        auto model = std::make_unique<Model>();
        auto envelope = std::make_unique<Pt2Envelope>(file, program);
        readProgram(*model, *envelope);
        model->setEnvelope(std::move(envelope));
        model->markUnedited();
        return model;
      });
  if (!absl::IsDataLoss(result.status())) return result;
  return absl::DataLossError(cat(messageOf(result.status()), "; download or export it again"));
}

}  // namespace graphmatch::pt2
