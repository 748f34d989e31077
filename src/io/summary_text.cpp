#include <algorithm>
#include <array>

#include "base/text.h"
#include "dialect/semantics.h"
#include "graphmatch/io/io.h"

namespace graphmatch {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

/// Appends a heading and two aligned columns, or nothing if there are no rows.
void appendSection(std::string& out, std::string_view heading, const Rows& rows) {
  if (rows.empty()) return;
  constexpr size_t kWidest = 60;
  size_t width = 0;
  for (const auto& row : rows) width = std::max(width, std::min(row.first.size(), kWidest));
  append(out, out.empty() ? "" : "\n", printable(heading), '\n');
  for (const auto& [left, right] : rows) {
    const std::string padding(width - std::min(width, left.size()), ' ');
    append(out, "  ", printable(left), padding, "  ", printable(right), '\n');
  }
}

/// `512 B`, `1.5 kB`, `2.2 GB`.
std::string sizeText(uint64_t bytes) {
  constexpr std::array<std::string_view, 6> kUnits = {"kB", "MB", "GB", "TB", "PB", "EB"};
  if (bytes < 1000) return cat(bytes, " B");
  size_t unit = 0;
  for (; bytes >= 999'950; bytes /= 1000) ++unit;
  const uint64_t tenths = (bytes + 50) / 100;
  return cat(tenths / 10, '.', tenths % 10, ' ', kUnits.at(unit));
}

std::string weightsText(const ModelSummary::Weights& weights) {
  return cat(counted(weights.tensors, "tensor"), ", ", counted(weights.elements, "element"), ", ",
             sizeText(weights.bytes));
}

Rows factRows(const ModelInfo& info) {
  Rows rows = {{"format", cat(nameOf(info.format), info.formatVersion.empty() ? "" : ", ", info.formatVersion)}};
  if (!info.producer.empty()) rows.emplace_back("producer", info.producer);
  if (info.format == Format::Text) rows.emplace_back("dialect", nameOf(info.dialect));
  const DialectTraits& dialect = semanticsOf(info.dialect).traits();
  const auto opsetText = [&](const auto& opset) {
    const std::string_view domain = opset.first;
    return cat(domain.empty() ? dialect.defaultDomain : domain, ' ', opset.second);
  };
  if (dialect.showsOpsets && !info.opsets.empty()) rows.emplace_back("opsets", join(info.opsets, ", ", opsetText));
  rows.insert(rows.end(), info.properties.begin(), info.properties.end());
  return rows;
}

Rows portRows(const std::vector<ModelSummary::Port>& ports) {
  Rows rows;
  for (const ModelSummary::Port& port : ports) {
    rows.emplace_back(port.name, port.role.empty() ? port.type : cat(port.type, "  (", port.role, ')'));
  }
  return rows;
}

Rows symbolRows(const std::vector<SymbolRange>& symbols) {
  Rows rows;
  for (const SymbolRange& range : symbols) {
    rows.emplace_back(range.symbol,
                      cat(range.min ? cat(*range.min) : "-inf", " to ", range.max ? cat(*range.max) : "inf"));
  }
  return rows;
}

std::string operatorHeading(const ModelSummary& summary) {
  std::string heading = cat("Operators: ", counted(summary.nodes, "node"));
  if (summary.nestedGraphs > 0) append(heading, ", with ", counted(summary.nestedGraphs, "nested graph"));
  if (summary.functions > 0) append(heading, ", with ", counted(summary.functions, "function"));
  return heading;
}

}  // namespace

std::string ModelSummary::toText() const {
  Rows weightRows;
  for (const Weights& part : weightsByDType) weightRows.emplace_back(nameOf(part.dtype), weightsText(part));
  Rows operatorRows;
  for (const OperatorCount& entry : operators) operatorRows.emplace_back(entry.op, cat(entry.count));

  std::string out;
  appendSection(out, info.fileName.empty() ? "Model" : info.fileName, factRows(info));
  appendSection(out, "Inputs", portRows(inputs));
  appendSection(out, "Outputs", portRows(outputs));
  appendSection(out, "Symbols", symbolRows(info.symbols));
  appendSection(out, cat("Weights: ", weightsText(weights)), weightRows);
  appendSection(out, operatorHeading(*this), operatorRows);
  return out;
}

}  // namespace graphmatch
