#include "frameworks/caffe/write/params_writer.h"

#include <algorithm>

#include "base/failure.h"
#include "base/string_map.h"
#include "codecs/prototext/scalars.h"
#include "frameworks/caffe/dialect/schema.h"
#include "frameworks/caffe/file/params.h"
#include "frameworks/caffe/file/text_blobs.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/base/messages.h"
#include "ir/elements.h"
#include "ir/spelling.h"

namespace graphmatch::caffe {
namespace {

using prototext::MessageEditor;
using Spellings = std::vector<std::string>;

std::string spellScalar(const Term& term, bool isEnum) {
  if (term.is(Term::Kind::Bool)) return term.asBool() ? "true" : "false";
  if (term.is(Term::Kind::Int)) return cat(term.asInt());
  if (term.is(Term::Kind::Float)) {
    const double number = term.asFloat();
    const bool isSingle = roundedTo(DType::F32, number) == number;
    return isSingle ? prototext::spellFloat(static_cast<float>(number)) : prototext::spellDouble(number);
  }
  if (!term.is(Term::Kind::String) && !term.is(Term::Kind::Enum))
    fail("a .prototxt cannot hold ", printable(spell(term)));
  const bool isWord = prototext::isIdentifier(term.text()) || prototext::parseUnsigned(term.text());
  return (isEnum || term.wire() == kBareWord) && isWord ? std::string(term.text())
                                                        : prototext::spellString(term.text());
}

Spellings spellValues(const Term& term, bool isEnum) {
  if (term.isNone()) return {};
  if (!term.is(Term::Kind::List)) return {spellScalar(term, isEnum)};
  if (term.items().empty() && term.wire() == kEmptyMessage) return {"{}"};
  Spellings values;
  for (const Term& item : term.items()) values.push_back(spellScalar(item, isEnum));
  return values;
}

/// Sets the field at the dotted `path`. A number in the path picks one of several messages.
void setAtPath(MessageEditor& message, std::span<const std::string_view> path, const Spellings& values) {
  const std::string_view name = path[0];
  if (!prototext::isIdentifier(name)) fail(quote(name), " cannot name a field");
  const std::optional<uint64_t> index = path.size() > 1 ? prototext::parseUnsigned(path[1]) : std::nullopt;
  const std::span<const std::string_view> rest = path.subspan(index ? 2 : 1);
  if (rest.empty() && !index) return message.setAll(name, values);
  if (rest.empty()) {
    if (!values.empty()) message.add(name, values[0]);
    return;
  }
  bool isEmptied = false;
  const auto change = [&](MessageEditor& inner) {
    setAtPath(inner, rest, values);
    isEmptied = trim(inner.body()).empty();
  };
  message.edit(name, change, index.value_or(0));
  if (isEmptied && message.fields().findAll(name).size() == 1) message.remove(name);
}

void setParam(MessageEditor& message, std::string_view path, const Spellings& values) {
  const std::vector<std::string_view> parts = split(path, '.');
  if (std::ssize(parts) >= limits::kTermNesting) fail("its name has too many dots");
  setAtPath(message, parts, values);
}

/// None removes the param.
void setParamOfLayer(MessageEditor& layer, std::string_view type, std::string_view name, const Term& term) {
  if (name.starts_with(kOuterPrefix))
    return setParam(layer, name.substr(kOuterPrefix.size()), spellValues(term, false));
  const std::string message = messageOfLayer(type);
  const Signature* signature = stockSignature(type);
  Spellings values = spellValues(term, !enumeratorsOf(message, name).empty());
  if (name == "shape" && signature && signature->find(name) && !term.isNone()) {
    std::vector<int64_t> dims;
    forEachLeaf(term, [&](const Term& size) { dims.push_back(size.asInt()); });
    values = {spellShape(dims)};
  }
  setParam(layer, cat(message, '.', name), values);
}

template <typename Work>
void forParam(std::string_view name, const Work& work) {
  inContext([&] { return cat("the param ", quote(name)); }, work);
}

void checkParamCount(std::span<const Argument> params) {
  if (params.size() > limits::kCaffeParams) fail("a layer has at most ", limits::kCaffeParams, " params");
}

}  // namespace

void writeParams(MessageEditor& layer, std::string_view type, std::span<const Argument> params) {
  checkParamCount(params);
  Params present;
  present.readLayer(layer.fields(), type);
  ViewMap<Term> olds;
  for (const Argument& old : present.arguments()) {
    olds[old.name] = old.term;
    if (std::ranges::find(params, old.name, &Argument::name) != params.end()) continue;
    forParam(old.name, [&] { setParamOfLayer(layer, type, old.name, Term()); });
  }
  for (const Argument& param : params) {
    const auto old = olds.find(param.name);
    if (old != olds.end() && old->second == param.term) continue;
    forParam(param.name, [&] { setParamOfLayer(layer, type, param.name, param.term); });
  }
}

std::string spellParams(std::span<const Argument> params) {
  checkParamCount(params);
  MessageEditor message("");
  for (const Argument& param : params)
    forParam(param.name, [&] { setParam(message, param.name, spellValues(param.term, false)); });
  return std::string(trim(message.body()));
}

}  // namespace graphmatch::caffe
