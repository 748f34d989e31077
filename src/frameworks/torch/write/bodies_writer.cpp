#include "frameworks/torch/write/bodies_writer.h"

#include <algorithm>
#include <limits>

#include "frameworks/torch/archive/tensor_literal.h"
#include "frameworks/torch/write/graph_writer.h"

namespace graphmatch::pt2 {
namespace {

void writeParams(JsonWriter& json, const Node& merged, ArgumentWriter::Context& context) {
  // Only we read this file, so the variants of any release will do.
  const Spelling newest{.release = std::numeric_limits<int64_t>::max()};
  json.beginArray();
  for (const Argument& param : merged.arguments()) {
    if (!isParam(param)) continue;
    json.beginObject().member("name", param.name);
    if (const Tensor* tensor = param.term.asTensor()) {
      json.key("tensor").raw(tensorLiteral(*tensor));
    } else {
      ArgumentWriter(json.key("arg"), newest, context).write(param.term);
    }
    json.endObject();
  }
  json.endArray();
}

void writeMergedCall(WritePlan& plan, JsonWriter& json, const Node& merged) {
  const Graph& body = *merged.body();
  const auto isBody = [](const Argument& argument) { return argument.passing == Passing::Body; };
  const Argument& bodyArgument = *std::find_if(merged.arguments().begin(), merged.arguments().end(), isBody);
  GraphWriter writer(plan, json, body);

  json.beginObject().member("op", merged.op()).member("target", targetOfOp(plan.merged.callOf(merged).op));
  writeParams(json.key("params"), merged, writer);
  json.key("body").beginObject().member("name", body.name()).member("argument", bodyArgument.name).key("graph");
  writer.write(body.inputs());
  json.endObject().endObject();
}

}  // namespace

void writeBodies(WritePlan& plan, JsonWriter& json) {
  json.beginObject().key("calls").beginArray();
  // Writing a body may add calls.
  for (size_t i = 0; i < plan.mergedCalls.size(); ++i) {
    const Node& merged = *plan.mergedCalls[i];
    onBehalfOf(merged, [&] { writeMergedCall(plan, json, merged); });
  }
  json.endArray().endObject();
}

}  // namespace graphmatch::pt2
