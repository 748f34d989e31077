#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/abi.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/passes/pass.h"
#include "graphmatch/subgraph/region.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// Items by name, in the order of their insertion. A lookup is linear.
template <typename Item>
class OrderedDict {
 public:
  using Entry = std::pair<std::string, Item>;

  /// The item called `name`, or null.
  const Item* find(std::string_view name) const {
    const auto found = std::find_if(begin(), end(), [&](const Entry& entry) { return entry.first == name; });
    return found == end() ? nullptr : &found->second;
  }

  /// The item called `name`, which is appended if there is none.
  Item& operator[](std::string_view name) {
    return find(name) ? *const_cast<Item*>(find(name)) : append(std::string(name), Item());
  }

  /// An item that must exist. Otherwise they throw, which the registry reports as the plugin's error.
  const Item& at(size_t index) const { return entries_.at(index).second; }
  const Item& at(std::string_view name) const {
    if (const Item* item = find(name)) return *item;
    std::vector<std::string_view> names;
    names.reserve(entries_.size());
    for (const Entry& entry : entries_) names.emplace_back(entry.first);
    throw std::out_of_range("nothing is called " + quote(name) + didYouMean(name, names));
  }

  /// Appends in O(1), without looking for an earlier item of that name.
  Item& append(std::string name, Item item) { return entries_.emplace_back(std::move(name), std::move(item)).second; }

  size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
};

/// An attribute of a member, or a parameter of the new operator. A dtype or a device is its name.
using Param = std::variant<bool, int64_t, double, std::string, std::vector<int64_t>, std::vector<double>,
                           std::vector<std::string>>;

/// What the model says of one member. An argument goes by its name in the operator's signature, or else by its
/// position.
struct OpInfo {
  const Node* node = nullptr;
  OrderedDict<Param> attributes;  ///< With the defaults of those that the node leaves out.
  OrderedDict<Tensor> constants;  ///< Weights and tensor attributes. Their bytes are read on demand.
};

/// A pattern's nodes by nickname, in its order. For other plugins, the members by name, in topological order.
using OpInfos = OrderedDict<OpInfo>;

struct PatternNode {
  std::string nickname;
  std::string opType;  ///< As a rule spells it, or the type or an alias of another plugin.
};

/// Result `srcOutPort` of the node nicknamed `src` is input `dstInPort` of `dst`.
struct PatternEdge {
  std::string src;
  std::string dst;
  size_t srcOutPort = 0;
  size_t dstInPort = 0;
};

/// The base of a plugin. A plugin class declares a static `opType`, and hides those static members below that it sets;
/// `Plugin` gives their meanings. One object is made for each region, from the framework's name (`ONNX`, `PyTorch`,
/// `TFLite`, `TensorFlow`, `Caffe`, `TNN` or `Text`) and the OpInfos. Then `inferShape` is called, then the hooks that
/// the options ask for. It may throw.
class ParserOp {
 public:
  static constexpr std::nullopt_t alias = std::nullopt;
  static constexpr Layout layout = Layout::Nchw;
  static constexpr std::nullopt_t startNodes = std::nullopt;
  static constexpr std::nullopt_t endNodes = std::nullopt;
  static constexpr std::nullopt_t patternNodes = std::nullopt;
  static constexpr std::nullopt_t patternEdges = std::nullopt;

  ParserOp() = default;
  ParserOp(std::string_view /*framework*/, const OpInfos& /*opInfos*/) {}
  virtual ~ParserOp() = default;

  /// A type for each output of the region, which must not contradict the model. By default the region's own stay.
  virtual absl::StatusOr<std::vector<Type>> inferShape(const std::vector<Type>& inputs);

  /// Adapts `params` and `constants` to channels last, and to another batch size. By default each is an error.
  virtual absl::Status nchwToNhwc();
  virtual absl::Status multiBatchTransform(int64_t originBatchSize, int64_t newBatchSize);

  /// Both become keyword arguments of the new operator.
  OrderedDict<Param> params;
  OrderedDict<Tensor> constants;
};

/// What is known of a plugin before it meets a model. It sets starts and ends, or pattern nodes and edges, or neither:
/// then each node of its type, or of an alias, is a region by itself.
struct Plugin {
  using Names = std::vector<std::string>;
  using Factory = std::function<std::unique_ptr<ParserOp>(std::string_view framework, const OpInfos& opInfos)>;

  std::string opType;            ///< The new operator, and the plugin's name in messages.
  std::optional<Names> alias;    ///< Other names of that type.
  Layout layout = Layout::Nchw;  ///< The region's layout in the model. With Nhwc there is nothing to convert.
  std::optional<Names> startNodes;
  std::optional<Names> endNodes;
  std::optional<std::vector<PatternNode>> patternNodes;
  std::optional<std::vector<PatternEdge>> patternEdges;
  int priority = 0;
  Factory create;  ///< If empty, a plain ParserOp is made.
};

struct PluginOptions {
  /// With Nhwc, calls `nchwToNhwc` and puts transposes around each operator, as `mergeRegions` does.
  Layout layout = Layout::Nchw;

  /// Calls `multiBatchTransform` with the first size of the model's first input, and this. The graph keeps its sizes.
  std::optional<int64_t> batch;
};

/// What one plugin did.
struct PluginReport {
  std::string opType;
  std::vector<Region> regions;   ///< Their members are erased, but stay readable.
  std::vector<Node*> operators;  ///< One for each region.
};

/// Holds plugins, and applies them by descending priority. At equal priority those with names come first, then patterns
/// from the largest down, then single operators; the rest is in the order of adding.
class PluginRegistry {
 public:
  /// Adds a plugin, which `validate` then checks.
  void add(Plugin plugin) { plugins_.push_back(std::move(plugin)); }

  /// Adds the plugin that the static members of `Op` describe. A higher priority goes first.
  template <std::derived_from<ParserOp> Op>
  void add(int priority = 0) {
    add({std::string(Op::opType), Op::alias, Op::layout, Op::startNodes, Op::endNodes, Op::patternNodes,
         Op::patternEdges, priority,
         [](std::string_view framework, const OpInfos& opInfos) { return std::make_unique<Op>(framework, opInfos); }});
  }

  /// Adds the plugins of a JSON file or of a shared library, which is run and stays loaded. An error adds none. A
  /// library that was built with another `kAbiStamp` is refused before it runs.
  absl::Status load(const std::filesystem::path& path);

  /// The same for JSON at hand: one plugin, or a list of them.
  absl::Status addJson(std::string_view text, std::string_view fileName = "plugin.json");

  /// Says what is wrong with the first plugin that is inconsistent.
  absl::Status validate() const;

  /// Merges each plugin's regions. An error names the plugin, which has changed nothing; earlier ones' merges stay.
  absl::StatusOr<std::vector<PluginReport>> apply(Model& model, const PluginOptions& options = {}) const;

 private:
  absl::Status adopt(const PluginRegistry& other, std::string_view fileName);

  std::vector<Plugin> plugins_;
};

/// `PluginRegistry::apply` as a pass.
std::shared_ptr<Pass> pluginPass(std::string name, PluginRegistry registry, PluginOptions options = {});

}  // namespace graphmatch
#pragma GCC visibility pop

/// The entry point that a plugin library defines.
extern "C" __attribute__((visibility("default"))) void graphmatchRegisterPlugins(graphmatch::PluginRegistry& registry);
