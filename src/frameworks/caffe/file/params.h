#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "codecs/prototext/fields.h"
#include "dialect/signature.h"
#include "graphmatch/ir/term.h"

// The params of a layer are the keyword arguments of its node:
//
//     convolution_param { num_output: 4 }        num_output=4, in the message of the layer's own type
//     acme_param { a: 1 a: 2 box { w: 3 } }      a=[1, 2], box.w=3
//     acme_param { box { w: 3 } box { w: 4 } }   box.0.w=3, box.1.w=4
//     loss_weight: 2  norm_param { eps: 1 }      layer.loss_weight=2, layer.norm_param.eps=1
namespace graphmatch::caffe {

/// The start of the name of a param that is outside the message of the layer's type.
inline constexpr std::string_view kOuterPrefix = "layer.";

/// The `Term::wire` of a string that is spelt without quotes, and of the empty list that stands for `{}`.
inline constexpr uint16_t kBareWord = 1;
inline constexpr uint16_t kEmptyMessage = 2;

/// The signature of a stock layer; or null.
const Signature* stockSignature(std::string_view type);

/// Arguments that own their content. Reading them throws Failure.
class Params {
 public:
  Params() = default;
  Params(const Params&) = delete;
  Params& operator=(const Params&) = delete;

  void readLayer(const prototext::Fields& layer, std::string_view type);
  /// The fields of any message, each with `prefix` before its name.
  void readMessage(const prototext::Fields& message, std::string_view prefix = {});

  std::span<const Argument> arguments() const { return arguments_; }

 private:
  using Values = std::vector<prototext::Field>;

  void readOwnMessage(const prototext::Field& message, std::string_view type);
  void addUntyped(const std::string& name, const Values& values);
  void addTyped(const Parameter& parameter, std::string_view message, const Values& values);
  void add(std::string name, const Term& term, const prototext::Field& place);
  Term untyped(const prototext::Field& value);
  Term typed(const Parameter& parameter, std::string_view message, const prototext::Field& value);
  Term keep(std::string text) { return Term::string(texts_.emplace_back(std::move(text))); }
  Term keep(std::vector<Term> items) { return Term::list(lists_.emplace_back(std::move(items))); }

  std::vector<Argument> arguments_;
  std::deque<std::string> texts_;
  std::deque<std::vector<Term>> lists_;
};

}  // namespace graphmatch::caffe
