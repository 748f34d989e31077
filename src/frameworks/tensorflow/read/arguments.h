#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frameworks/tensorflow/file/attr_value.h"
#include "frameworks/tensorflow/file/node_def.h"
#include "frameworks/tensorflow/file/source_file.h"

// What the attributes of a NodeDef say about its call. All of it throws Failure.
namespace graphmatch::tensorflow {

/// Makes the arguments of one call. They are valid as long as it is.
class ArgumentReader {
 public:
  /// `signature` may be null.
  ArgumentReader(const NodeDef& def, const Signature* signature, SourceFile& file)
      : def_(def), signature_(signature), file_(file), attributes_(file.binary) {}

  std::vector<Argument> argumentsWith(std::span<Value* const> operands);

 private:
  std::vector<Argument> groupOperands(std::span<Value* const> operands);

  const NodeDef& def_;
  const Signature* signature_;
  SourceFile& file_;
  AttributeReader attributes_;
  std::vector<Term> values_;
};

/// The number of results in a list whose length is the attribute `variable`.
size_t lengthOfResults(const NodeDef& def, const Signature& signature, std::string_view variable);

/// The types, without shapes, of the `count` operands of `parameter`.
std::vector<Type> statedTypesOf(const NodeDef& def, const Parameter& parameter, size_t count);

/// Of a Const. Absent for a dtype of the kind Other.
std::optional<Tensor> contentOfConstant(const NodeDef& def, const Bytes& file);

}  // namespace graphmatch::tensorflow
