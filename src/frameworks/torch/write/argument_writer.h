#pragma once

#include <string_view>

#include "codecs/json/writer.h"
#include "frameworks/torch/archive/schema.h"

namespace graphmatch::pt2 {

/// Encodes terms as arguments, in the spelling of one release.
class ArgumentWriter {
 public:
  /// What a term may refer to.
  class Context {
   public:
    virtual std::string_view nameOf(const Value* value) const = 0;

    /// Writes `{"name": ..., "graph": ...}`.
    virtual void writeNested(const Graph& graph) = 0;

   protected:
    ~Context() = default;
  };

  ArgumentWriter(JsonWriter& json, const Spelling& spelling, Context& context)
      : json_(json), spelling_(spelling), context_(context) {}

  /// Writes a union such as `{"as_ints": [1, 1]}`: the term's own variant if that still fits, else the plainest that
  /// does. Fails if the release has none.
  void write(const Term& term);

 private:
  void writeInLists(Element element, int depth, const Term& term);
  void writeElement(Element element, const Term& term);
  void writeValueOrLiteral(Element literal, const Term& term);
  void writeUnknown(const Term& term);

  JsonWriter& json_;
  const Spelling& spelling_;
  Context& context_;
};

/// The variant that `ArgumentWriter` would choose, or null.
const Variant* variantFor(const Term& term, const Spelling& spelling);

void writeFloat(JsonWriter& json, const Spelling& spelling, double number);
void writeDevice(JsonWriter& json, const Spelling& spelling, std::string_view device);

/// Writes the number of a dtype, layout or memory format. Fails if the release lacks it.
void writeEnum(JsonWriter& json, const Spelling& spelling, Term::EnumKind kind, std::string_view name);

}  // namespace graphmatch::pt2
