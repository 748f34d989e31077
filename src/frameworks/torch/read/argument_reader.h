#pragma once

#include <string_view>

#include "base/arena.h"
#include "codecs/json/document.h"
#include "frameworks/torch/archive/schema.h"
#include "frameworks/torch/read/unknown_features.h"

namespace graphmatch::pt2 {

/// Decodes arguments into terms, whose lists live as long as it does.
class ArgumentReader {
 public:
  /// What an argument may refer to.
  class Context {
   public:
    /// The value of that name so far, or null.
    virtual Value* valueNamed(std::string_view name) const = 0;
    virtual Graph& readNested(std::string_view name, Json graph) = 0;

   protected:
    ~Context() = default;
  };

  ArgumentReader(Context& context, UnknownFeatures& unknowns) : context_(context), unknowns_(unknowns) {}

  /// Decodes a union such as `{"as_ints": [1, 1]}`.
  Term read(Json argument);

 private:
  Term readNested(Element element, int depth, Json payload);
  Term readElement(Element element, Json payload);
  Term readValueOrLiteral(Json member);
  Term readValue(Json name);
  Term readEnum(Term::EnumKind kind, Json number);
  Term readDict(Json members);
  Term readUnknown(Json argument);
  Term listOf(std::span<const Term> items, Term::ListKind kind);

  Context& context_;
  UnknownFeatures& unknowns_;
  Arena scratch_;
};

}  // namespace graphmatch::pt2
