#include "frameworks/tflite/write/options_writer.h"

#include <algorithm>
#include <bit>

#include "analysis/operators.h"
#include "base/failure.h"
#include "frameworks/tflite/dialect/semantics.h"
#include "ir/spelling.h"

namespace graphmatch::tflite {
namespace {

int64_t numberOfOption(const Field& field, const Term& term, SubgraphWriter writeSubgraph) {
  if (field.namesSubgraphs()) return writeSubgraph(term);
  if (field.dtype == DType::F32 && term.isNumber()) return std::bit_cast<uint32_t>(static_cast<float>(term.asFloat()));
  if (term.is(Term::Kind::Int) || term.is(Term::Kind::Bool)) return term.asInt();
  std::optional<int64_t> number;
  if (field.type == "TensorType") {
    number = codeOfType(Type::tensor(dtypeNamed(term.text()).value_or(DType::Unknown), std::nullopt));
  } else if (!field.type.empty()) {
    number = numberOfMember(field.type, term.text());
  }
  if (!number) fail(field.name, " cannot be ", spell(term));
  return *number;
}

void checkAreOptions(const Node& call, Fields fields) {
  for (const Argument& argument : call.arguments()) {
    const auto isNamed = [&](const Field& field) { return field.name == argument.name; };
    if (argument.passing != Passing::Keyword || std::any_of(fields.begin(), fields.end(), isNamed)) continue;
    if (argument.name != "intermediates" && argument.name != kUnknownOptions)
      fail("it has no option ", quote(argument.name));
  }
}

}  // namespace

void setBuiltinOptions(Record& options, const Node& call, Operators& operators, SubgraphWriter writeSubgraph) {
  checkAreOptions(call, options.old().fields());
  for (const Field& field : options.old().fields()) {
    const Term* term = operators.argumentOf(call, field.name);
    if (!term && operators.signatureOf(call) && !field.namesSubgraphs()) fail("it needs the option ", field.name);
    if (!term || term->isNone()) {
      options.clear(field.name);
    } else if (field.kind == Field::Kind::Scalar) {
      options.setInteger(field.name, numberOfOption(field, *term, writeSubgraph));
    } else if (field.kind == Field::Kind::String) {
      if (term->text() != options.old().bytes(field.name)) options.setBytes(field.name, term->text());
    } else {
      std::vector<int64_t> numbers;
      forEachLeaf(*term, [&](const Term& item) { numbers.push_back(numberOfOption(field, item, writeSubgraph)); });
      options.setIntegers(field.name, numbers);
    }
  }
}

}  // namespace graphmatch::tflite
