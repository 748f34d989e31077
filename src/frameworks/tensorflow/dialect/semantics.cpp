#include "frameworks/tensorflow/dialect/semantics.h"

namespace graphmatch::tensorflow {

const Semantics& semantics() {
  static const OperatorNames names;
  static const Semantics instance({.dialect = Dialect::Tensorflow, .name = "tensorflow", .framework = "TensorFlow"},
                                  names);
  return instance;
}

}  // namespace graphmatch::tensorflow
