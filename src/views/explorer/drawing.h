#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "graphmatch/formats/view.h"
#include "graphmatch/ir/model.h"
#include "views/explorer/diagram.h"
#include "views/explorer/namespaces.h"

namespace graphmatch::explorer {

/// How the models of one format are drawn in Model Explorer. By default a call is one box, with a port for each result,
/// in the group of its module. A format whose framework shows its graphs otherwise derives from this class, and
/// returns the object from `Codec::drawing`. What holds for a dialect in any format is for its `Semantics` to say.
///
/// An object holds no state, and threads share it.
class Drawing {
 public:
  struct Traits {
    bool listsOperands = false;   ///< Whether operands, and the defaults that are None, are among a call's attributes.
    bool hasEdgesByUser = false;  ///< Whether `EdgeIds::User` applies, and is the default.
    bool namesPorts = true;       ///< Whether a result's port has its name. It needs none if that is the box's id.

    /// Whether tensor data that cannot be read is an error. Otherwise the model may only have been parted from a data
    /// file, which is worth a warning.
    bool requiresData = false;
  };

  explicit Drawing(const Traits& traits) : traits_(traits) {}
  Drawing(const Drawing&) = delete;
  Drawing& operator=(const Drawing&) = delete;
  virtual ~Drawing() = default;

  const Traits& traits() const { return traits_; }

  /// Adds the boxes of `call`, of which exactly one is of kind Call.
  virtual void addBoxes(const Node& call, Diagram& diagram) const;

  /// What to make an id from, for one of those boxes that was added without a name.
  virtual std::string idHint(const Box& box) const;

  /// The text on a box. It lives as long as the model and the diagram.
  virtual std::string_view labelOf(const Box& box, ViewOptions::Style style) const;

  /// The `target` of an Input box that has no key to show.
  virtual std::string_view targetOf(const Box& input, ViewOptions::Style /*style*/) const { return input.id; }

  /// What groups the boxes of one graph.
  virtual std::unique_ptr<Namespaces> makeNamespaces(Dialect dialect, ViewOptions::Style style) const;

  /// Logs what a reader will miss in the picture of `model`.
  virtual void warnOfGaps(const Model& /*model*/) const {}

 private:
  Traits traits_;
};

/// That of the format's codec. It is the default one if the codec has none, or is not in this library.
const Drawing& drawingOf(Format format);

}  // namespace graphmatch::explorer
