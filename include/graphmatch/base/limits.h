#pragma once

#include <cstddef>
#include <cstdint>

/// Bounds on what a reader or the matcher accepts. Each is far above what real models need; input that passes one is
/// refused with an error that names the bound.
namespace graphmatch::limits {

/// Depth of graphs within graphs.
inline constexpr int kGraphNesting = 64;

/// Depth of lists, expressions, pickled containers and module scopes.
inline constexpr int kTermNesting = 200;

/// Dimensions of one tensor.
inline constexpr size_t kRank = 64;

/// Nodes of one model, nested graphs included.
inline constexpr size_t kNodes = 4'000'000;

/// Fields of one ONNX model outside its tensors and types: nodes, operands, results, attributes, their items and so on.
inline constexpr size_t kOnnxFields = 24'000'000;

/// Items of one .tflite outside its weights: tables, operands, sizes, options, each 4 bytes of a name, and each 64
/// scales. What several tables share, or several operators call, counts each time.
inline constexpr uint64_t kTfliteItems = 24'000'000;

/// Items of one TensorFlow model outside its tensors: operands, results, attributes and the items of those.
inline constexpr uint64_t kTensorflowItems = 24'000'000;

/// Size to which the parsed entries of one archive, such as its graph and pickles, may inflate together. Also the size
/// to which one compressed or sparse tensor is expanded.
inline constexpr uint64_t kInflatedBytes = uint64_t{256} << 20;

/// Bytes that inflating may read and make for one archive: this many, plus kInflationWorkPerByte for each of its own.
inline constexpr uint64_t kInflationWork = uint64_t{768} << 20;
inline constexpr uint64_t kInflationWorkPerByte = 16;

/// Size of one compressed JSON entry, and the values in all of an archive's. Each takes many times its size to parse.
inline constexpr uint64_t kInflatedJsonBytes = uint64_t{128} << 20;
inline constexpr size_t kInflatedJsonValues = 3'000'000;

/// Words of one .tnnproto, and its inputs and constants.
inline constexpr size_t kTnnWords = 3'000'000;
inline constexpr size_t kTnnInputs = 100'000;

/// Values in one .prototxt, and layers and blobs in one .caffemodel.
inline constexpr size_t kCaffeFields = 8'000'000;
/// Params of one Caffe layer, and the length of the dotted name of one. Rules of one layer, and stages of one rule.
inline constexpr size_t kCaffeParams = 1'000;
/// Entries of one zip archive.
inline constexpr size_t kArchiveEntries = 400'000;

/// Programs of one archive, besides the one that is written, that have merged operators. Each is read to write it.
inline constexpr size_t kMergedPrograms = 32;

/// Objects and references in the pickles of one archive.
inline constexpr size_t kPickleItems = 2'000'000;

/// Tensors in one pickled table, and the length of a name there.
inline constexpr size_t kPickledTensors = 200'000;
inline constexpr size_t kPickledNameLength = 4096;

/// Size of a model that is text: SSA, a TextGraph or a .tnnproto. Size of a rule file.
inline constexpr uint64_t kTextModelBytes = uint64_t{384} << 20;
inline constexpr uint64_t kRuleFileBytes = uint64_t{1} << 20;

/// Calls in one pattern or replacement, after fragments are inlined.
inline constexpr size_t kPatternCalls = 10'000;
/// Calls in one pattern whose results no other call reads.
inline constexpr size_t kPatternSinks = 256;
/// Items of all lists and calls in one statement of a text, and of one list that an expression makes.
inline constexpr size_t kListItems = 1'000'000;
/// Bytes of a string that an expression joins.
inline constexpr size_t kJoinedString = 4096;

/// Size of a JSON plugin; nodes of a plugin's pattern, and the highest port of its edges.
inline constexpr size_t kPluginJsonBytes = size_t{256} << 10;
inline constexpr size_t kPluginPatternNodes = 500;
inline constexpr size_t kPluginPort = 1'000;

/// Matcher steps that one sweep may take: this many, plus kMatchStepsPerNode for each node of the graph.
inline constexpr uint64_t kMatchSteps = 20'000'000;
inline constexpr uint64_t kMatchStepsPerNode = 200;

/// Bytes above which a constant counts as a weight, rather than as part of the graph.
inline constexpr uint64_t kLargeWeight = 1024;

/// Models into which one is split. Each takes a pass over the whole.
inline constexpr size_t kParts = 2'000;

/// Bytes by which folding one call may grow the weights of a model.
inline constexpr uint64_t kFoldGrowth = uint64_t{1} << 20;

/// Nodes to which rules may grow a graph: kGrowthFactor times as many as it had, and kGrowthNodes more.
inline constexpr size_t kGrowthFactor = 32;
inline constexpr size_t kGrowthNodes = 10'000;

/// Elements of one tensor that a rule computes.
inline constexpr int64_t kComputedElements = int64_t{1} << 31;

/// What one run of the evaluator may use unless `RunLimits` says otherwise.
inline constexpr uint64_t kRunBytes = uint64_t{2} << 30;
inline constexpr uint64_t kRunSteps = 200'000'000'000;
inline constexpr uint64_t kRunIterations = 100'000;

}  // namespace graphmatch::limits
