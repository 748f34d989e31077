#include <algorithm>
#include <bit>
#include <cmath>

#include <absl/container/flat_hash_map.h>

#include "run/program.h"
#include "run/trial_inputs.h"

namespace graphmatch {
namespace {

// The content of a larger constant is not read; it equals only itself.
constexpr int64_t kLargestHashedConstant = 1 << 14;

constexpr uint64_t kHasNegative = 1;
constexpr uint64_t kHasZero = 2;
constexpr uint64_t kHasPositive = 4;
constexpr uint64_t kExceedsOne = 8;

/// The bits of the number that all elements are, or else the flags above. Only the start of a large weight is read.
uint64_t traitsOf(const Tensor& weight) {
  constexpr int64_t kSampleOfMatrix = 256;
  const bool isSmall = weight.elementCount() <= kLargestHashedConstant;
  const std::vector<double> sample =
      weight.toDoubles(isSmall ? Tensor::kAll : kSampleOfMatrix).value_or(std::vector<double>());
  if (!sample.empty() && std::equal(sample.begin() + 1, sample.end(), sample.begin()))
    return std::bit_cast<uint64_t>(sample[0]);
  uint64_t traits = 0;
  for (const double number : sample) {
    if (number < 0) traits |= kHasNegative;
    if (number == 0) traits |= kHasZero;
    if (number > 0) traits |= kHasPositive;
    if (std::abs(number) > 1) traits |= kExceedsOne;
  }
  return traits;
}

class Fingerprinter {
 public:
  explicit Fingerprinter(GraphFacts& facts) : facts_(facts) {}

  std::string of(const Claim& claim) {
    const std::vector<const Value*> before = inputsOf(claim.original);
    const std::vector<const Value*> after = inputsOf(claim.replacement);
    for (const Value* input : before) addInput(*input, std::find(after.begin(), after.end(), input) != after.end());
    for (const Value* input : after) {
      if (!numbers_.contains(input)) addInput(*input, false);
    }
    addProgram(claim.original);
    addProgram(claim.replacement);
    return std::move(bytes_);
  }

 private:
  void add(uint64_t number) { bytes_.append(reinterpret_cast<const char*>(&number), sizeof(number)); }
  void addAddress(const void* address) { add(reinterpret_cast<uintptr_t>(address)); }
  void addText(std::string_view text) { add(StringHash()(text)); }

  /// Symbols count by their first appearance, so that the layers of a model look alike.
  void define(const Value& value) {
    numbers_.emplace(&value, numbers_.size());
    const Type& type = value.type();
    if (!type.shape || type.strides) return addAddress(&type);
    add(static_cast<uint64_t>(type.dtype) << 8 | type.shape->size());
    for (const Dim& dim : *type.shape) add(dim.isStatic() ? dim.size() : codeOf(dim.expression()));
  }

  /// A number that is no static size.
  uint64_t codeOf(std::string_view symbol) {
    const uint64_t position = symbols_.emplace(symbol, symbols_.size()).first->second;
    return UINT64_MAX - position;
  }

  void addContent(const Tensor& content) {
    addText(content.type().toString());
    const absl::StatusOr<Bytes> bytes =
        content.elementCount() <= kLargestHashedConstant ? content.packedBytes() : absl::StatusOr<Bytes>();
    if (bytes.ok()) return addText(bytes->view());
    addAddress(content.storage.get());
    add(content.offset);
    for (const int64_t stride : content.strides) add(stride);
  }

  /// A weight that both sides read is an input like any other, but for traits that might hide a fault.
  void addInput(const Value& input, bool isReadByBoth) {
    define(input);
    const Tensor* content = storedContentOf(input, facts_);
    add(content ? 1 : 0);
    if (input.role() == Role::Literal) addTerm(input.stored().literal);
    if (!content) return;
    if (!isReadByBoth || !isFloating(content->dtype)) return addContent(*content);
    add(traitsOf(*content));
  }

  void addTerm(const Term& term) {
    add(static_cast<uint64_t>(term.kind()) << 32 | term.items().size());
    switch (term.kind()) {
      case Term::Kind::None: break;
      case Term::Kind::Value: add(numbers_.at(term.asValue())); break;
      case Term::Kind::Bool:
      case Term::Kind::Int: add(term.asInt()); break;
      case Term::Kind::Float: add(std::bit_cast<uint64_t>(term.asFloat())); break;
      case Term::Kind::Tensor: addContent(*term.asTensor()); break;
      case Term::Kind::Graph: addAddress(term.asGraph()); break;
      case Term::Kind::List:
        for (const Term& item : term.items()) addTerm(item);
        break;
      default: addText(term.text());
    }
  }

  void addProgram(const Program& program) {
    add(program.nodes.size());
    for (const Node* node : program.nodes) {
      add(uint64_t{node->opId()} << 32 | node->arguments().size());
      for (const Argument& argument : node->arguments()) {
        if (argument.passing == Passing::After) continue;
        addText(argument.name);
        addTerm(argument.term);
      }
      for (const Value* result : node->results()) define(*result);
    }
    for (const Value* result : program.results) add(numbers_.at(result));
  }

  GraphFacts& facts_;
  std::string bytes_;
  absl::flat_hash_map<const Value*, uint64_t> numbers_;
  ViewMap<uint64_t> symbols_;
};

}  // namespace

std::string fingerprintOf(const Claim& claim, GraphFacts& facts) { return Fingerprinter(facts).of(claim); }

}  // namespace graphmatch
