#include "views/explorer/drawing.h"

#include "dialect/semantics.h"
#include "formats/codecs.h"

namespace graphmatch::explorer {

void Drawing::addBoxes(const Node& call, Diagram& diagram) const {
  const bool goesByResult = call.name().empty() && !call.results().empty();
  diagram.addWhole(call, goesByResult ? call.result()->name() : call.name());
}

std::string Drawing::idHint(const Box& box) const { return std::string(box.node->op()); }

std::string_view Drawing::labelOf(const Box& box, ViewOptions::Style style) const {
  if (box.kind == Box::Kind::Output) return "output";
  if (box.kind != Box::Kind::Call) return box.id;
  const OperatorNames& names = semanticsOf(box.node->graph()).names();
  return style == ViewOptions::Style::Readable ? names.shortLabel(box.node->op()) : names.label(box.node->op());
}

std::unique_ptr<Namespaces> Drawing::makeNamespaces(Dialect dialect, ViewOptions::Style /*style*/) const {
  return std::make_unique<Namespaces>(dialect);
}

const Drawing& drawingOf(Format format) {
  for (const Codec* codec : allCodecs()) {
    if (codec->traits().format == format && codec->drawing()) return *codec->drawing();
  }
  static const Drawing plain(Drawing::Traits{});
  return plain;
}

}  // namespace graphmatch::explorer
