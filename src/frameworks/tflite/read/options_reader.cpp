#include "frameworks/tflite/read/options_reader.h"

#include <bit>

#include "frameworks/tflite/file/source_file.h"

namespace graphmatch::tflite {
namespace {

/// A number that its enum lacks stays a number.
Term scalarOption(const Field& field, int64_t number) {
  if (field.dtype == DType::Bool) return Term::boolean(number != 0);
  if (field.dtype == DType::F32) return Term::floating(std::bit_cast<float>(static_cast<uint32_t>(number)));
  if (field.type == "TensorType") {
    const DType dtype = typeOfCode(number).dtype;
    return dtype == DType::Unknown ? Term::integer(number) : Term::dtype(dtype);
  }
  const bool isMember = !field.type.empty() && number >= 0 && number < std::ssize(membersOf(field.type));
  return isMember ? Term::string(membersOf(field.type)[number]) : Term::integer(number);
}

/// Without a table the interpreter takes zeros, not the schema's defaults.
Term optionOf(const Table& options, const Field& field, SubgraphReader readSubgraph, Scratch& scratch) {
  const auto termOf = [&](int64_t number) {
    return field.namesSubgraphs() ? readSubgraph(field, number) : scalarOption(field, number);
  };
  if (field.kind == Field::Kind::Scalar) return termOf(options ? options.integer(field.name) : 0);
  if (field.kind == Field::Kind::String) return Term::string(options.bytes(field.name));
  if (!options.has(field.name)) return {};
  std::vector<Term> items;
  for (const int64_t number : options.integers(field.name)) items.push_back(termOf(number));
  return scratch.list(items);
}

}  // namespace

Table builtinOptionsOf(const Table& op, int64_t code) {
  const Table stored = optionsOf(op);
  const std::string_view expected = optionsOfBuiltin(code);
  return stored.type() == expected ? stored : Table(expected);
}

std::vector<Argument> readBuiltinOptions(const Table& op, int64_t code, const Signature* signature,
                                         SubgraphReader readSubgraph, Scratch& scratch) {
  const Table options = builtinOptionsOf(op, code);
  std::vector<Argument> arguments;
  for (const Field& field : options.fields()) {
    const Term term = optionOf(options, field, readSubgraph, scratch);
    const std::optional<size_t> position = signature ? signature->find(field.name) : std::nullopt;
    const bool goesWithoutSaying = position ? isDefault(signature->parameters[*position], term) : term.isNone();
    const bool isSet =
        options && field.kind == Field::Kind::Scalar && options.integer(field.name) != field.defaultValue;
    if (isSet || !goesWithoutSaying) arguments.push_back(Argument::keyword(field.name, term));
  }
  return arguments;
}

bool hasUnknownOptions(const Table& op, int64_t code) {
  const Table stored = optionsOf(op);
  const bool isOfOtherKind =
      stored.type() != optionsOfBuiltin(code) && (stored.type().empty() || !stored.fields().empty());
  return op.hasUnknownFields() || stored.hasUnknownFields() || (stored && isOfOtherKind);
}

}  // namespace graphmatch::tflite
