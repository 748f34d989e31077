#include <algorithm>
#include <array>
#include <utility>

#include "base/failure.h"
#include "dialect/signature.h"
#include "dialect/signature_defaults.h"
#include "dialect/signature_scanner.h"
#include "graphmatch/base/limits.h"

namespace graphmatch {
namespace {

using ParameterType = Parameter::Type;

// The tables use the first twelve. The others let users paste a schema of their framework as it is.
constexpr std::array<std::pair<std::string_view, ParameterType>, 22> kParameterTypes = {{
    {"Any", ParameterType::Any},        {"Tensor", ParameterType::Tensor},
    {"Scalar", ParameterType::Scalar},  {"int", ParameterType::Int},
    {"float", ParameterType::Float},    {"bool", ParameterType::Bool},
    {"str", ParameterType::String},     {"ScalarType", ParameterType::DType},
    {"Layout", ParameterType::Layout},  {"MemoryFormat", ParameterType::MemoryFormat},
    {"Device", ParameterType::Device},  {"Graph", ParameterType::Graph},
    {"SymInt", ParameterType::Int},     {"SymFloat", ParameterType::Float},
    {"SymBool", ParameterType::Bool},   {"DeviceIndex", ParameterType::Int},
    {"complex", ParameterType::Scalar}, {"Dimname", ParameterType::String},
    {"Generator", ParameterType::Any},  {"QScheme", ParameterType::Any},
    {"Storage", ParameterType::Any},    {"Stream", ParameterType::Any},
}};

constexpr std::array<std::pair<std::string_view, bool Signature::*>, 13> kSignatureTags = {{
    {"pointwise", &Signature::pointwise},
    {"random", &Signature::random},
    {"asserts", &Signature::asserts},
    {"stateful", &Signature::stateful},
    {"copy", &Signature::copy},
    {"cast", &Signature::cast},
    {"view", &Signature::view},
    {"shares", &Signature::shares},
    {"may_alias", &Signature::mayAlias},
    {"reshapes", &Signature::reshapes},
    {"reads_storage", &Signature::readsStorage},
    {"lazy", &Signature::lazy},
    {"script_only", &Signature::scriptOnly},
}};

template <typename Table>
std::string suggestionFrom(const Table& table, std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(table.size());
  for (const auto& entry : table) names.push_back(entry.first);
  return didYouMean(name, names);
}

/// Recursive descent over one signature. Bad text is a Failure, at `faultAt()`.
///
///     signature:  name "(" parameters [";" attributes] ")" ["->" (type | "(" types ")")] {"@" tag}
///     parameter:  "*" | [type] name ["=" literal] {"@" tag}
///     type:       name ["<" [variable] ["*" length] ">"] ["(" alias sets ")"] ["?"] ["[" [size] "]" ["?"]] ["..."]
class SignatureParser : private SignatureScanner {
 public:
  using SignatureScanner::faultAt;
  using SignatureScanner::SignatureScanner;

  Signature parse() {
    signature_.op = operatorName();
    expect("(");
    parameters();
    if (accept("->")) results();
    while (accept("@")) signatureTag();
    if (!atEnd()) failExpecting("the end of the signature");
    resolveEscapingAliases();
    return std::move(signature_);
  }

 private:
  std::string operatorName() {
    std::string name(word("an operator name"));
    while (accept(".") || accept("::")) append(name, '.', word("a name"));
    return name;
  }

  void parameters() {
    bool keywordOnly = false;
    bool attribute = accept(";");
    if (accept(")")) return;
    while (true) {
      if (accept("*")) {
        keywordOnly = true;
      } else {
        parameter(keywordOnly, attribute);
      }
      if (accept(")")) return;
      if (!attribute && accept(";")) {
        attribute = true;
      } else if (!accept(",")) {
        failExpecting("',' or ')'");
      }
    }
  }

  void parameter(bool keywordOnly, bool attribute) {
    Parameter parameter = startsWithType() ? type() : Parameter();
    if (escapes_) escaping_.push_back(signature_.parameters.size());
    escapes_ = false;
    const size_t start = here();
    parameter.name = word("a parameter name");
    if (signature_.find(parameter.name)) fail(start, "parameter ", quote(parameter.name), " is declared twice");
    if (signature_.parameters.size() == limits::kPatternCalls) fail(start, "too many parameters");
    parameter.variadic |= accept("...");
    parameter.keywordOnly = keywordOnly;
    parameter.attribute = attribute;
    if (accept("=")) {
      parameter.defaultValue = readDefault(*this, parameter, signature_);
      parameter.optional |= parameter.defaultValue->isNone();
    }
    while (accept("@")) parameterTag(parameter);
    signature_.parameters.push_back(std::move(parameter));
  }

  void parameterTag(Parameter& parameter) {
    const size_t start = here();
    const std::string_view name = word("a tag");
    if (versionTag(name, parameter.versions)) return;
    if (name != "axis") fail(start, "a parameter takes only @axis, @since and @until");
    expect("(");
    const bool ofResult = peekWord() == Parameter::kResult && !signature_.find(Parameter::kResult);
    parameter.axisOf = ofResult ? word("a name") : signature_.parameters[earlierParameter()].name;
    expect(")");
  }

  /// Reads the name of a parameter that is already declared, and returns its position.
  size_t earlierParameter() {
    const size_t start = here();
    const std::string_view name = word("a parameter name");
    const std::optional<size_t> position = signature_.find(name);
    if (!position) fail(start, "no parameter before this is called ", quote(name));
    return *position;
  }

  /// A lone word is a name; one that something else follows is a type.
  bool startsWithType() {
    const size_t start = here();
    word("a parameter");
    accept("...");
    const bool alone = atEnd() || atOneOf(",;)=@");
    rewindTo(start);
    return !alone;
  }

  Parameter type() {
    Parameter parameter;
    parameter.type = baseType();
    if (accept("<")) {
      const bool listsTypes = accept("*");
      if (!listsTypes) parameter.typeVariable = word("a type variable");
      if (listsTypes || accept("*")) parameter.lengthVariable = word("the name of an attribute");
      expect(">");
    }
    if (accept("(")) aliasSets(parameter);
    parameter.written |= accept("!");
    parameter.optional = accept("?");
    while (accept("[")) {
      if (parameter.isList) parameter.type = ParameterType::Any;
      parameter.isList = true;
      if (!accept("]")) parameter.listSize = listSize();
      // A `?` before the brackets was about the items, and one after them is about the list.
      parameter.optionalItems = parameter.optional;
      parameter.optional = accept("?");
    }
    parameter.variadic = accept("...");
    return parameter;
  }

  ParameterType baseType() {
    const size_t start = here();
    const std::string_view name = word("a type");
    for (const auto& [spelling, type] : kParameterTypes) {
      if (name == spelling) return type;
    }
    fail(start, "unknown type ", quote(name), suggestionFrom(kParameterTypes, name));
  }

  int listSize() {
    const size_t start = here();
    const int64_t size = integer();
    if (size < 0 || size > int64_t{limits::kRank}) fail(start, "a list size is between 0 and ", limits::kRank);
    expect("]");
    return static_cast<int>(size);
  }

  /// `a`, `a!`, `b|a`, `*`, `a -> *`. A set is known by its initial, which at worst merges two.
  void aliasSets(Parameter& parameter) {
    do {
      const char set = accept("*") ? '*' : word("an alias set").front();
      if (parameter.aliasSet == 0 || set < parameter.aliasSet) parameter.aliasSet = set;
    } while (accept("|"));
    parameter.written = accept("!");
    if (accept("->")) {
      expect("*");
      escapes_ = true;
    }
    expect(")");
  }

  /// `Tensor(a -> *)` stays in `a` if a result names that set, as in `split`; otherwise it may end up anywhere.
  void resolveEscapingAliases() {
    for (const size_t index : escaping_) {
      char& set = signature_.parameters[index].aliasSet;
      const auto inSet = [&](const ResultSignature& result) { return result.aliasSet == set; };
      if (std::none_of(signature_.results.begin(), signature_.results.end(), inSet)) set = '*';
    }
  }

  void results() {
    if (!accept("(")) return result();
    if (accept(")")) return;
    do {
      result();
    } while (accept(","));
    expect(")");
  }

  void result() {
    Parameter parsed = type();
    const std::string_view name = peekWord().empty() ? "" : word("a name");
    signature_.results.push_back({.type = parsed.type,
                                  .isList = parsed.isList || parsed.variadic,
                                  .optional = parsed.optional,
                                  .aliasSet = parsed.aliasSet,
                                  .typeVariable = std::move(parsed.typeVariable),
                                  .lengthVariable = std::move(parsed.lengthVariable),
                                  .name = std::string(name)});
  }

  void signatureTag() {
    const size_t start = here();
    const std::string_view name = word("a tag");
    if (versionTag(name, signature_.versions)) return;
    if (name == "commutes") return commutingParameters();
    const auto* tag = std::find_if(kSignatureTags.begin(), kSignatureTags.end(),
                                   [&](const auto& entry) { return entry.first == name; });
    if (tag == kSignatureTags.end()) fail(start, "unknown tag ", quote(name), suggestionFrom(kSignatureTags, name));
    signature_.*(tag->second) = true;
  }

  /// `(a, b)`, or nothing for the first two arguments.
  void commutingParameters() {
    signature_.commutes.emplace(0, 1);
    if (!accept("(")) return;
    const size_t first = earlierParameter();
    expect(",");
    const size_t second = earlierParameter();
    expect(")");
    signature_.commutes.emplace(std::min(first, second), std::max(first, second));
  }

  bool versionTag(std::string_view name, Versions& versions) {
    if (name != "since" && name != "until") return false;
    expect("(");
    int64_t& bound = name == "since" ? versions.since : versions.until;
    bound = integer();
    expect(")");
    return true;
  }

  Signature signature_;
  bool escapes_ = false;          // Whether the type just read had `-> *`.
  std::vector<size_t> escaping_;  // The parameters that had.
};

}  // namespace

absl::StatusOr<Signature> parseSignature(std::string_view text, size_t* errorOffset) {
  SignatureParser parser(text);
  absl::StatusOr<Signature> signature = guarded([&]() -> absl::StatusOr<Signature> { return parser.parse(); });
  if (!signature.ok() && errorOffset) *errorOffset = parser.faultAt();
  return signature;
}

}  // namespace graphmatch
