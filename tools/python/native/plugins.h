#pragma once

#include "graphmatch/subgraph/plugin.h"
#include "interpreter.h"

namespace gm::python {

/// The Python plugins of one command. It keeps their objects, so that the library can drop its own without the GIL.
class PythonPlugins {
 public:
  /// `description` is a `Description` of graphmatch/_plugins.py. It and this object must outlive the result.
  graphmatch::Plugin pluginOf(nb::handle description);

  /// Raises what a plugin raised, if one did.
  void rethrow() const { callbacks_.rethrow(); }

 private:
  Callbacks callbacks_;
  nb::list objects_;
};

}  // namespace gm::python
