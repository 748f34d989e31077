#include "frameworks/caffe/dialect/new_calls.h"

#include <algorithm>

#include "base/failure.h"
#include "base/word_list.h"
#include "dialect/binding.h"
#include "frameworks/caffe/dialect/blobs.h"
#include "frameworks/caffe/dialect/schema.h"
#include "frameworks/caffe/dialect/size_rules.h"
#include "frameworks/caffe/dialect/types.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

constexpr std::string_view kWindowLayers = "Convolution Deconvolution Im2col Pooling";

void addIfAbsent(Node& draft, std::string_view name, const Term& term) {
  if (draft.argument(name)) return;
  std::vector<Argument> arguments(draft.arguments().begin(), draft.arguments().end());
  arguments.push_back(Argument::keyword(name, term));
  draft.graph().setArguments(&draft, arguments);
}

bool hasParam(const Node& layer, std::string_view name) {
  return layer.argument(name) && !layer.argument(name)->isNone();
}

bool isParamAll(const Node& layer, std::string_view name, int64_t number) {
  bool isAll = hasParam(layer, name);
  if (isAll) forEachLeaf(*layer.argument(name), [&](const Term& leaf) { isAll &= leaf == Term::integer(number); });
  return isAll;
}

void removeParams(Node& draft, std::string_view names) {
  std::vector<Argument> arguments(draft.arguments().begin(), draft.arguments().end());
  std::erase_if(arguments, [&](const Argument& argument) { return isAmong(argument.name, names); });
  draft.graph().setArguments(&draft, arguments);
}

/// A rule that passes on every param passes defaults too, which Caffe rejects beside the other form of the param.
void dropRivalDefaults(Node& draft) {
  const bool padsNeither = isParamAll(draft, "pad_h", 0) && isParamAll(draft, "pad_w", 0);
  if (hasParam(draft, "pad") && padsNeither) removeParams(draft, "pad_h pad_w");
  if (isParamAll(draft, "pad", 0) && hasParam(draft, "pad_h")) removeParams(draft, "pad");
  if (isParamAll(draft, "stride", 1) && hasParam(draft, "stride_h")) removeParams(draft, "stride");
}

void checkWindowParams(const Node& layer) {
  for (const std::string_view name : {"kernel_size", "pad", "stride"}) {
    const std::string_view stem = name.substr(0, name.find('_'));
    const bool isApart = hasParam(layer, cat(stem, "_h")) || hasParam(layer, cat(stem, "_w"));
    if (isApart && hasParam(layer, name)) fail("it takes ", name, ", or ", stem, "_h and ", stem, "_w, but not both");
  }
  const bool isGlobal = hasParam(layer, "global_pooling") && layer.argument("global_pooling")->asBool();
  if (isGlobal && (hasParam(layer, "kernel_size") || hasParam(layer, "kernel_h")))
    fail("with global_pooling it takes no kernel");
}

void fillInFilter(Node& draft, const Dims& dims) {
  const int64_t groups = draft.argument("group") ? draft.argument("group")->asInt() : 1;
  const int64_t outputs = draft.op() == "Convolution" ? dims[0] : compute::multiplySizes(dims[1], groups);
  addIfAbsent(draft, "num_output", Term::integer(outputs));
  if (draft.argument("kernel_h")) return;
  std::vector<Term> kernel;
  for (const int64_t size : std::span(dims).subspan(2)) kernel.push_back(Term::integer(size));
  if (std::ranges::count(kernel, kernel[0]) == std::ssize(kernel)) kernel.resize(1);
  addIfAbsent(draft, "kernel_size", Term::list(kernel));
}

void checkEnumerators(const Node& layer) {
  const std::string message = messageOfLayer(layer.op());
  for (const Argument& argument : layer.arguments()) {
    std::vector<std::string_view> known = enumeratorsOf(message, argument.name);
    std::erase(known, "");
    if (known.empty() || std::ranges::count(known, argument.term.text()) > 0) continue;
    fail(argument.name, " is one of ", join(known, ", "), ", not ", quote(argument.term.text()));
  }
}

void checkBlobs(const Node& layer, const Signature& signature, const BlobLayout& layout) {
  const Binding binding = bindArguments(signature, layer.arguments());
  // Otherwise the operand that may be a bottom is checked like one, by the size rule.
  for (size_t position = layout.firstMayBeBottom ? 2 : 1; position < binding.given.size(); ++position) {
    const Value* blob = binding.given[position] ? binding.given[position]->term.asValue() : nullptr;
    if (!blob) continue;
    if (!blob->isWeight() && !blob->constant()) fail("its ", signature.parameters[position].name, " must be a weight");
    if (binding.extra.empty()) checkBlobShape(layer, signature, position, blob->type());
  }
}

void checkHasOperands(const Node& layer, const Signature& signature) {
  const Binding binding = bindArguments(signature, layer.arguments());
  for (size_t position = 0; position < binding.given.size(); ++position) {
    const Parameter& parameter = signature.parameters[position];
    const bool isRequired = !parameter.variadic && !parameter.defaultValue;
    if (isRequired && !binding.given[position]) fail("it needs the argument ", parameter.name);
  }
}

[[noreturn]] void failUnknownArgument(const Node& draft, const Signature& signature, std::string_view name) {
  if (name.empty()) fail(draft.op(), " is given too many operands");
  std::vector<std::string_view> names;
  names.reserve(signature.parameters.size());
  for (const Parameter& parameter : signature.parameters) names.push_back(parameter.name);
  const std::string hint = didYouMean(name, names);
  fail(draft.op(), " has no argument ", quote(name),
       hint.empty() ? "; if a fork has, declare the layer with `op`" : hint);
}

}  // namespace

void fillInParams(Node& draft) {
  if (isAmong(draft.op(), kWindowLayers)) dropRivalDefaults(draft);
  const Tensor* weight = draft.operands().size() > 1 ? draft.operands()[1]->constant() : nullptr;
  if (!weight) return;
  const Dims& dims = weight->dims;
  if (isAmong(draft.op(), "Convolution Deconvolution") && dims.size() > 2) fillInFilter(draft, dims);
  if (draft.op() == "InnerProduct" && dims.size() == 2) {
    const Term* transposed = draft.argument("transpose");
    addIfAbsent(draft, "num_output", Term::integer(dims[transposed && transposed->asBool() ? 1 : 0]));
  }
  if (isAmong(draft.op(), "Scale Bias") && dims.size() != 1)
    addIfAbsent(draft, "num_axes", Term::integer(std::ssize(dims)));
  if (draft.op() == "PReLU" && dims.empty()) addIfAbsent(draft, "channel_shared", Term::boolean(true));
}

void checkLayer(const Node& layer, Operators& operators) {
  if (isAmong(layer.op(), "Input Parameter")) fail("such a layer is an input or a weight of the graph, and no call");
  const Signature* signature = operators.signatureOf(layer);
  // A signature that a rule file declares is that of a fork.
  if (!signature || signature != builtinSignature(operators.model().info(), layer.op())) return;
  if (layer.argument("bias_term")) fail("bias_term follows from whether it is given a bias, which may be none");
  checkHasOperands(layer, *signature);
  checkEnumerators(layer);
  if (isAmong(layer.op(), kWindowLayers)) checkWindowParams(layer);
  const bool hasOlderAxis = hasParam(layer, "concat_dim") || hasParam(layer, "slice_dim");
  if (hasOlderAxis && hasParam(layer, "axis")) fail("it takes axis, or concat_dim or slice_dim, but not both");
  if (const BlobLayout* layout = blobLayoutOf(layer.op())) checkBlobs(layer, *signature, *layout);
}

void checkUnknownArguments(const Substitution& substitution, Operators& operators) {
  const auto isNewWeight = [](const Value* value) { return value->isWeight() && !value->producer()->attached(); };
  for (const Node* draft : substitution.drafts) {
    const Signature* signature = draft->isCall() ? operators.signatureOf(*draft) : nullptr;
    if (!signature) continue;
    for (const Argument* unknown : bindArguments(*signature, draft->arguments()).extra) {
      const auto hasIt = [&](const Node* old) { return !unknown->name.empty() && old->argument(unknown->name); };
      if (std::ranges::none_of(substitution.removed, hasIt)) failUnknownArgument(*draft, *signature, unknown->name);
      if (std::ranges::none_of(draft->operands(), isNewWeight)) continue;
      fail("it is not known what ", quote(unknown->name), " means for the weights of ", quote(draft->label()),
           "; if they may change, declare the layer with `op`");
    }
  }
}

}  // namespace graphmatch::caffe
