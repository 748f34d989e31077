#include "frameworks/tflite/file/flex_options.h"

#include <flatbuffers/flexbuffers.h>

#include <algorithm>

#include "base/failure.h"
#include "ir/spelling.h"

namespace graphmatch::tflite {
namespace {

// The `Term::wire` of an unsigned integer, and of a vector whose elements share their type.
constexpr uint16_t kUnsigned = 1;
constexpr uint16_t kTyped = 2;

Term tensorOfBytes(const Bytes& bytes, Scratch& scratch) {
  return scratch.tensor({.dtype = DType::U8, .dims = {std::ssize(bytes.view())}, .storage = Storage::of(bytes)});
}

/// It throws Failure for what terms cannot say.
class FlexDecoder {
 public:
  FlexDecoder(size_t size, Scratch& scratch) : room_(8 * size), scratch_(scratch) {}

  Term decode(const flexbuffers::Reference& value) {
    spend(1);
    if (value.IsNull()) return {};
    if (value.IsBool()) return Term::boolean(value.AsBool());
    if (value.IsInt()) return Term::integer(value.AsInt64());
    if (value.IsUInt()) return Term::integer(static_cast<int64_t>(value.AsUInt64())).withWire(kUnsigned);
    if (value.IsFloat()) return Term::floating(value.AsDouble());
    if (value.IsKey()) return Term::string(copy(value.AsKey()));
    if (value.IsString()) return Term::string(copy({value.AsString().c_str(), value.AsString().size()}));
    if (value.IsMap()) return decodeMap(value.AsMap());
    if (value.IsVector()) return decodeList(value.AsVector());
    if (value.IsTypedVector()) return decodeList(value.AsTypedVector()).withWire(kTyped);
    if (!value.IsBlob()) fail("a vector of a fixed length");
    const flexbuffers::Blob blob = value.AsBlob();
    return tensorOfBytes(Bytes(std::string(copy({reinterpret_cast<const char*>(blob.data()), blob.size()}))), scratch_);
  }

 private:
  /// Parts may be shared, so a few bytes could stand for any number of them.
  void spend(size_t count) {
    if (count > room_) fail("too many parts");
    room_ -= count;
  }

  std::string_view copy(std::string_view text) {
    spend(text.size());
    return scratch_.text(text);
  }

  template <typename Vector>
  Term decodeList(const Vector& vector) {
    std::vector<Term> items;
    items.reserve(vector.size());
    for (size_t i = 0; i < vector.size(); ++i) items.push_back(decode(vector[i]));
    return scratch_.list(items);
  }

  /// Kernels find a key by bisection, so they would miss one that is out of order.
  Term decodeMap(const flexbuffers::Map& map) {
    if (map.Keys().size() != map.size()) fail("keys without values");
    std::vector<Term> items;
    for (size_t i = 0; i < map.size(); ++i) {
      const Term key = decode(map.Keys()[i]);
      if (i > 0 && key.text() <= items[items.size() - 2].text()) fail("keys out of order");
      items.insert(items.end(), {key, decode(map.Values()[i])});
    }
    return scratch_.list(items, Term::ListKind::Dict);
  }

  size_t room_;
  Scratch& scratch_;
};

/// None if `options` is no FlexBuffer.
Term decodeRoot(const Bytes& options, Scratch& scratch) {
  if (options.size() > kLargestDecodedOptions) return {};
  // The copy is aligned, and ends in a NUL: the library's verifier passes a key that does not.
  std::vector<uint8_t> copy(options.view().begin(), options.view().end());
  copy.push_back(0);
  if (!flexbuffers::VerifyBuffer(copy.data(), options.size())) return {};
  FlexDecoder decoder(options.size(), scratch);
  const auto decode = [&]() -> absl::StatusOr<Term> {
    return decoder.decode(flexbuffers::GetRoot(copy.data(), options.size()));
  };
  return guarded(decode).value_or(Term());
}

class FlexEncoder {
 public:
  Bytes encodeRoot(const Term& term) {
    encode(term);
    builder_.Finish();
    return Bytes(std::string(builder_.GetBuffer().begin(), builder_.GetBuffer().end()));
  }

 private:
  void encode(const Term& term) {
    switch (term.kind()) {
      case Term::Kind::None: return builder_.Null();
      case Term::Kind::Bool: return builder_.Bool(term.asBool());
      case Term::Kind::Int: return term.wire() == kUnsigned ? builder_.UInt(term.asInt()) : builder_.Int(term.asInt());
      case Term::Kind::Float: return builder_.Double(term.asFloat());
      case Term::Kind::String:
      case Term::Kind::Enum: builder_.String(std::string(term.text())); return;
      case Term::Kind::Tensor: return encodeTensor(*term.asTensor());
      case Term::Kind::List:
        return term.listKind() == Term::ListKind::Dict ? encodeMap(term.items()) : encodeList(term);
      default: fail("an option cannot be ", spell(term));
    }
  }

  void encodeTensor(const Tensor& tensor) {
    const Bytes bytes = orFail(tensor.packedBytes());
    builder_.Blob(bytes.empty() ? "" : bytes.data(), bytes.size());
  }

  void encodeList(const Term& list) {
    const std::span<const Term> items = list.items();
    const auto isLikeFirst = [&](const Term& item) {
      return (item.isNumberOrBool() || item.is(Term::Kind::String)) && item.kind() == items[0].kind() &&
             item.wire() == items[0].wire();
    };
    const bool isTyped = list.wire() == kTyped && std::all_of(items.begin(), items.end(), isLikeFirst);
    const size_t start = builder_.StartVector();
    for (const Term& item : items) encode(item);
    builder_.EndVector(start, isTyped, false);
  }

  void encodeMap(std::span<const Term> keysAndValues) {
    const size_t start = builder_.StartMap();
    for (size_t i = 0; i + 1 < keysAndValues.size(); i += 2) {
      const std::string key(keysAndValues[i].text());
      if (!keysAndValues[i].is(Term::Kind::String) || key.find('\0') != std::string::npos)
        fail("an option cannot have the key ", spell(keysAndValues[i]));
      builder_.Key(key);
      encode(keysAndValues[i + 1]);
    }
    builder_.EndMap(start);
    if (builder_.HasDuplicateKeys()) fail("two options have one name");
  }

  flexbuffers::Builder builder_;
};

}  // namespace

std::vector<Argument> decodeFlexOptions(const Bytes& options, Scratch& scratch) {
  if (options.empty()) return {};
  const Term root = decodeRoot(options, scratch);
  if (root.is(Term::Kind::List) && root.listKind() == Term::ListKind::Plain)
    return {Argument::keyword(kCustomOptions, root)};
  std::vector<Argument> entries;
  for (size_t i = 0; i < root.items().size(); i += 2)
    entries.push_back(Argument::keyword(root.items()[i].text(), root.items()[i + 1]));
  const auto isNoName = [](const Argument& entry) { return entry.name.empty() || entry.name == kCustomOptions; };
  if (root.is(Term::Kind::List) && std::none_of(entries.begin(), entries.end(), isNoName)) return entries;
  return {Argument::keyword(kCustomOptions, tensorOfBytes(options, scratch))};
}

Bytes encodeFlexOptions(std::span<const Argument> arguments) {
  std::vector<Term> keysAndValues;
  for (const Argument& argument : arguments) {
    if (argument.passing == Passing::Keyword) {
      keysAndValues.insert(keysAndValues.end(), {Term::string(argument.name), argument.term});
    }
  }
  if (keysAndValues.size() != 2 || keysAndValues[0].text() != kCustomOptions)
    return FlexEncoder().encodeRoot(Term::list(keysAndValues, Term::ListKind::Dict));
  const Term& whole = keysAndValues[1];
  return whole.asTensor() ? orFail(whole.asTensor()->packedBytes()) : FlexEncoder().encodeRoot(whole);
}

}  // namespace graphmatch::tflite
