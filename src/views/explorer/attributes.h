#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "dialect/binding.h"
#include "dialect/semantics.h"
#include "graphmatch/formats/view.h"
#include "views/explorer/diagram.h"
#include "views/explorer/drawing.h"
#include "views/explorer/fragments.h"
#include "views/explorer/python_text.h"

namespace graphmatch::explorer {

/// Writes the `attrs` of boxes, and knows what their arguments are called.
class AttributeWriter {
 public:
  AttributeWriter(const Model& model, const Drawing& drawing, const ViewOptions& options);

  void write(const Box& box, const Diagram& diagram, ArrayMember& attrs);

  /// For each argument of `node`, its own name or that of its parameter; empty if it has neither. Valid until the
  /// next call.
  const std::vector<std::string_view>& argumentNames(const Node& node);

  /// Why the data of a tensor could not be read, the first time that happened.
  const absl::Status& firstDataError() const { return firstDataError_; }

 private:
  struct ParameterText {
    std::string annotation;                   // Empty unless it takes tensors and the style shows their type.
    std::optional<std::string> defaultValue;  // Absent unless its default is shown.
  };

  struct Operator {
    const Signature* signature = nullptr;
    std::vector<ParameterText> parameters;
  };

  const Signature* signatureOf(const Node& node);
  const std::vector<ParameterText>& parameterTexts(const Node& node, const Diagram& diagram);
  void writeInput(const Value& value, const Box& box, const Diagram& diagram, ArrayMember& attrs);
  void writeArguments(const Node& node, const Diagram& diagram, ArrayMember& attrs);
  void writeUnbound(const Node& node, const Argument& argument, const Diagram& diagram, ArrayMember& attrs);
  void writeTerm(std::string_view key, const Term& term, const Diagram& diagram, ArrayMember& attrs);
  void writeProvenance(const Node& node, ArrayMember& attrs) const;
  void writePreview(const Value& value, ArrayMember& attrs);
  std::string preview(const Tensor& tensor, std::string_view name);
  bool showsDefault(const Parameter& parameter) const;
  bool showsOnlyAsEdge(const Node& node, const Term& term) const;

  const ModelInfo& model_;
  const Semantics& semantics_;
  const Drawing& drawing_;
  PythonText python_;
  ViewOptions::Style style_;
  bool readable_;
  int64_t elementLimit_;
  std::vector<std::optional<Operator>> operators_;  // By opId.
  std::vector<std::string_view> names_;
  std::string scratch_;
  absl::Status firstDataError_;
};

}  // namespace graphmatch::explorer
