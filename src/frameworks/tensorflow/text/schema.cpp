#include "frameworks/tensorflow/text/schema.h"

#include "base/string_map.h"

namespace graphmatch::tensorflow {
namespace {

#include "frameworks/tensorflow/text/schema_tables.inc"

/// The rows of one type are adjacent.
template <typename Row>
ViewMap<std::span<const Row>> indexRows(std::span<const Row> rows, std::string_view Row::*type) {
  ViewMap<std::span<const Row>> index;
  for (const Row& row : rows) {
    std::span<const Row>& group = index[row.*type];
    group = {group.empty() ? &row : group.data(), group.size() + 1};
  }
  return index;
}

}  // namespace

std::span<const SchemaField> fieldsOfMessage(std::string_view type) {
  static const auto index = indexRows<SchemaField>(kSchemaFields, &SchemaField::message);
  return index.contains(type) ? index.at(type) : std::span<const SchemaField>();
}

std::span<const Enumerator> enumeratorsOf(std::string_view type) {
  static const auto index = indexRows<Enumerator>(kEnumerators, &Enumerator::type);
  return index.contains(type) ? index.at(type) : std::span<const Enumerator>();
}

}  // namespace graphmatch::tensorflow
