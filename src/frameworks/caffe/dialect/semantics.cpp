#include "frameworks/caffe/dialect/semantics.h"

namespace graphmatch::caffe {

const Semantics& semantics() {
  static const OperatorNames names;
  static const Semantics instance({.dialect = Dialect::Caffe, .name = "caffe", .framework = "Caffe"}, names);
  return instance;
}

}  // namespace graphmatch::caffe
