#pragma once

namespace gm::help {

/// What `--help` says of a command besides its flags.
struct Page {
  const char* name;
  const char* job;
  const char* footer;
};

inline constexpr Page kGm = {"gm", "grep and sed for ML graphs: .pt2, ONNX, TFLite, TensorFlow, Caffe, TNN and text.",
                             R"(
Exit status: 0 done, 1 no match, a missed --expect, a wrong rewrite, an unsupported call or models that differ,
2 any error.
'gm COMMAND --help' lists a command's flags.

Examples:
  gm convert model.pt2 -o graph.json             # to open in Model Explorer
  gm info model.onnx
  gm match model.pt2 --pattern fuse.txt --explain
  gm simplify model.onnx -o small.onnx
  gm rewrite model.pt2 --rules all -o fused.pt2)"};

inline constexpr Page kConvert = {"convert", "Write a model as something to look at, or again in its own format", R"(
Examples:
  gm convert model.pt2 -o graph.json             # to open in Model Explorer
  gm convert model.pt2 --to txt | less
  gm convert model.onnx -o graph.svg
  gm convert model.pt2 -o weights.npz --weights 'fc.*'
  gm convert model.onnx -o elsewhere/model.onnx  # with its external data)"};

inline constexpr Page kView = {"view", "Open a model in Model Explorer, or as a picture in the browser", R"(
Examples:
  gm view model.pt2
  gm view model.onnx --depth 2 -o graph.svg
  gm view model.pt2 --around softmax_3 --hops 4)"};

inline constexpr Page kInfo = {"info", "Show versions, inputs, outputs, weights and operator counts", R"(
Examples:
  gm info model.pt2
  gm info model.onnx --json)"};

inline constexpr Page kMatch = {"match", "List the places where a pattern matches", R"(
Examples:
  gm match model.pt2 --pattern attention.txt
  gm match model.pt2 --pattern attention.txt --explain      # why did some not match?
  gm match model.onnx --pattern conv_relu.txt -o graph.json  # with the matches coloured)"};

inline constexpr Page kRewrite = {"rewrite", "Apply rule files and built-in rules, in the order given", R"(
Examples:
  gm rewrite model.pt2 --rules all -o fused.pt2
  gm rewrite model.onnx --rules cleanup --pattern fuse.txt --expect fuse=12 -o fused.onnx
  gm rewrite model.pt2 --rules attention --dry-run --explain
  gm rewrite model.pt2 --pattern fuse.txt --verify -o fused.pt2   # is the rule true?
  gm rewrite model.onnx --rules lower --then --pattern fuse.txt --supported chip.txt -o ready.onnx
  gm rewrite --pattern fuse.txt < graph.txt)"};

inline constexpr Page kSimplify = {"simplify", "Fold constants and sizes, and drop what does nothing", R"(
Examples:
  gm simplify model.onnx -o small.onnx
  gm simplify model.onnx --shape images=1,3,224,224 --freeze -o static.onnx
  gm simplify model.onnx --opset 23 --rules all --verify -o fused.onnx
  gm simplify model.pt2 --skip equal_weights --dry-run --explain)"};

inline constexpr Page kRules = {"rules", "List the built-in rule sets, or print one as a rule file", R"(
Examples:
  gm rules
  gm rules rms_norm > my_rules.txt)"};

inline constexpr Page kMerge = {"merge", "Merge a region into one operator", R"(
Examples:
  gm merge model.onnx --start 'head/*/Sigmoid' --end boxes,scores --op Decode -o merged.onnx
  gm merge model.pt2 --module Attention --op attention --dry-run
  gm merge model.onnx --plugin decode.json --layout nhwc -o merged.onnx)"};

inline constexpr Page kExtract = {"extract", "Cut a region out as a model of its own", R"(
Examples:
  gm extract model.onnx --end p3,p4,p5 -o backbone.onnx
  gm extract model.pt2 --start conv2d_3 --end relu_5 -o block.pt2
  gm extract model.onnx --inputs 'features=f32[1, 64, 8, 8]' -o head.onnx
  gm extract model.pt2 --module 'layers.0.mlp' --as-pattern > mlp.txt)"};

inline constexpr Page kEdit = {"edit", "Make point edits, in the order given", R"(
Examples:
  gm edit model.onnx --rename x=images --add-output features -o new.onnx
  gm edit model.pt2 --set leaky_relu:negative_slope=0.2 --weight fc.bias=bias.npy -o new.pt2
  gm edit model.tflite --strip-weights -o report.tflite)"};

inline constexpr Page kCheck = {"check", "List the calls that a back end lacks; exit with 1 if there are any", R"(
Examples:
  gm check model.onnx --supported chip.txt
  gm check model.pt2 --supported chip.txt -o graph.json   # with those calls coloured)"};

inline constexpr Page kPartition = {"partition", "Merge each largest region that a back end supports into one operator",
                                    R"(
Examples:
  gm partition model.pt2 --supported chip.txt --min-nodes 3 -o regions.pt2
  gm partition detector.onnx --supported chip.txt --parts parts)"};

inline constexpr Page kRun = {"run", "Compute the outputs with the reference evaluator", R"(
Examples:
  gm run model.pt2                               # on the example in the archive
  gm run model.onnx --inputs in.npz -o out.npz
  gm run model.onnx --dim batch=2 --outputs relu_3,scores)"};

inline constexpr Page kDiff = {"diff", "Say how two models differ, in their graphs or in their numbers", R"(
Examples:
  gm diff old.onnx new.onnx
  gm diff old.pt2 new.pt2 -o views               # to open side by side in Model Explorer
  gm diff model.onnx fused.onnx --run
  gm diff model.pt2 model.onnx --run --inputs in.npz --tolerance 0.01)"};

}  // namespace gm::help
