#include "frameworks/caffe/file/params.h"

#include <limits>

#include "base/string_map.h"
#include "base/word_list.h"
#include "codecs/prototext/scalars.h"
#include "frameworks/caffe/dialect/in_place.h"
#include "frameworks/caffe/dialect/schema.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

using prototext::Field;

/// The graph shows the first of these fields of a layer in other ways, and the rest steer only how gradients flow.
bool isNoParam(std::string_view field) {
  return isAmong(
      field, "name type bottom top blobs include exclude param propagate_down blob_share_mode blobs_lr weight_decay");
}

[[noreturn]] void failTooManyParams(const Field& place) {
  place.fail(cat("a layer has at most ", limits::kCaffeParams, " params"));
}

/// The values of each field, in the order of their first, but for those that are `skipped`.
std::vector<std::vector<Field>> groupedByName(const prototext::Fields& fields,
                                              bool (*skipped)(std::string_view) = nullptr) {
  std::vector<std::vector<Field>> groups;
  ViewMap<size_t> places;
  size_t leastParams = 0;
  for (const Field& field : fields) {
    if (skipped && skipped(field.name)) continue;
    const auto [place, isNew] = places.try_emplace(field.name, groups.size());
    if (isNew) groups.emplace_back();
    groups[place->second].push_back(field);
    // Each name and each message gives a param, but for the message of the layer's own type, which may give none.
    if (isNew || field.kind == Field::Kind::Message) ++leastParams;
    if (leastParams > limits::kCaffeParams + 1) failTooManyParams(field);
  }
  return groups;
}

int64_t int32In(const Field& value) {
  const int64_t number = value.integer();
  if (number < std::numeric_limits<int32_t>::min() || number > std::numeric_limits<uint32_t>::max())
    value.failAtValue(cat(quote(value.name), " must fit 32 bits"));
  return number;
}

}  // namespace

const Signature* stockSignature(std::string_view type) { return builtinSignature({.dialect = Dialect::Caffe}, type); }

void Params::readLayer(const prototext::Fields& layer, std::string_view type) {
  const std::string own = messageOfLayer(type);
  for (const Values& values : groupedByName(layer, isNoParam)) {
    if (values[0].name != own) {
      addUntyped(cat(kOuterPrefix, values[0].name), values);
      continue;
    }
    if (values.size() > 1) values[1].fail(cat(quote(own), " is given twice"));
    readOwnMessage(values[0], type);
  }
}

void Params::readMessage(const prototext::Fields& message, std::string_view prefix) {
  for (const Values& values : groupedByName(message)) addUntyped(cat(prefix, values[0].name), values);
}

void Params::readOwnMessage(const Field& message, std::string_view type) {
  const Signature* signature = stockSignature(type);
  for (const Values& values : groupedByName(message.fields(), signature ? isIdleField : nullptr)) {
    const std::string_view name = values[0].name;
    if (name == kInPlace) values[0].fail("a field of this name would be taken for a layer that works in place");

    const std::optional<size_t> position = signature ? signature->find(name) : std::nullopt;
    if (!position) {
      addUntyped(std::string(name), values);
    } else if (const Parameter& parameter = signature->parameters[*position]; parameter.attribute) {
      addTyped(parameter, message.name, values);
    } else {
      values[0].fail(cat(quote(name), " is an operand of ", type, ", and no field"));
    }
  }
}

void Params::add(std::string name, const Term& term, const Field& place) {
  if (arguments_.size() == limits::kCaffeParams) failTooManyParams(place);
  arguments_.push_back(Argument::keyword(keep(std::move(name)).text(), term));
}

void Params::addUntyped(const std::string& name, const Values& values) {
  if (name.size() > limits::kCaffeParams)
    values[0].fail(cat("a param's name has at most ", limits::kCaffeParams, " bytes"));
  if (values[0].kind != Field::Kind::Message) {
    std::vector<Term> items;
    for (const Field& value : values) items.push_back(untyped(value));
    const bool isList = values.size() > 1 || values[0].inList;
    return add(name, isList ? keep(items) : items[0], values[0]);
  }
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string path = values.size() == 1 ? name : cat(name, '.', i);
    const size_t before = arguments_.size();
    readMessage(values[i].fields(), path + '.');
    if (arguments_.size() == before) add(path, Term::list({}).withWire(kEmptyMessage), values[i]);
  }
}

Term Params::untyped(const Field& value) {
  if (value.kind == Field::Kind::Message)
    value.failAtValue(cat(quote(value.name), " is no message where it is first given"));
  if (value.kind == Field::Kind::String) return keep(value.text());
  if (isAmong(value.value, "true false")) return Term::boolean(value.flag());
  if (const std::optional<int64_t> integer = prototext::parseInteger(value.value)) return Term::integer(*integer);
  if (const std::optional<double> real = prototext::parseReal(value.value)) return Term::floating(*real);
  return keep(std::string(value.value)).withWire(kBareWord);
}

void Params::addTyped(const Parameter& parameter, std::string_view message, const Values& values) {
  const bool isShape = parameter.name == "shape";
  if (isShape && values.size() > 1) values[1].fail("'shape' is given twice");
  std::vector<Term> items;
  for (const Field& value : isShape ? values[0].fields().findAll("dim") : values)
    items.push_back(typed(parameter, message, value));
  // Some forks repeat a field of which stock Caffe takes one.
  const bool isList = parameter.isList || items.size() > 1;
  add(parameter.name, isList ? keep(items) : items[0], values[0]);
}

Term Params::typed(const Parameter& parameter, std::string_view message, const Field& value) {
  if (parameter.type == Parameter::Type::Int) return Term::integer(int32In(value));
  if (parameter.type == Parameter::Type::Float) return Term::floating(value.real());
  if (parameter.type == Parameter::Type::Bool) return Term::boolean(value.flag());
  const std::vector<std::string_view> enumerators = enumeratorsOf(message, parameter.name);
  if (enumerators.empty()) return keep(value.text());
  if (value.kind != Field::Kind::Word)
    value.failAtValue(cat(quote(value.name), " is a word without quotes, such as ", enumerators.back()));
  const std::optional<uint64_t> number = prototext::parseUnsigned(value.value);
  const bool isByNumber = number && *number < enumerators.size() && !enumerators[*number].empty();
  return keep(std::string(isByNumber ? enumerators[*number] : value.value)).withWire(kBareWord);
}

}  // namespace graphmatch::caffe
