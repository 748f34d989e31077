#include <dlfcn.h>

#include <algorithm>
#include <tuple>

#include "analysis/operators.h"
#include "graphmatch/base/abi.h"
#include "graphmatch/base/bytes.h"
#include "graphmatch/base/limits.h"
#include "plugins/pattern.h"
#include "plugins/run.h"

namespace graphmatch {
namespace {

std::string titleOf(const Plugin& plugin) { return cat("plugin ", quote(plugin.opType)); }

absl::Status checkPlugin(const Plugin& plugin) {
  GM_RETURN_IF_ERROR(checkOperatorName(plugin.opType));
  const bool byName = plugin.startNodes || plugin.endNodes;
  const bool byPattern = plugin.patternNodes || plugin.patternEdges;
  if (byName && byPattern)
    return invalid("set start_nodes and end_nodes, or pattern_nodes and pattern_edges, but not both");
  if (byName && (!plugin.startNodes || !plugin.endNodes || plugin.startNodes->empty() || plugin.endNodes->empty()))
    return invalid("start_nodes and end_nodes go together, and neither may be empty");
  if (!byPattern) return absl::OkStatus();
  if (!plugin.patternNodes || !plugin.patternEdges) return invalid("pattern_nodes and pattern_edges go together");
  return lowerPattern(plugin, [](const std::string& type) { return Plugin::Names{type}; }).status();
}

/// Higher goes first. The more specific a plugin is, the sooner it gets its nodes.
auto precedenceOf(const Plugin* plugin) {
  return std::tuple(plugin->priority, plugin->startNodes.has_value(),
                    plugin->patternNodes ? plugin->patternNodes->size() : 0);
}

bool isSharedLibrary(std::string_view content) {
  return content.starts_with("\177ELF") || content.starts_with("\xCF\xFA\xED\xFE");
}

/// Judges a library by the bytes of its file, since loading it would already bind its symbols and run its initialisers.
/// It has a stamp for each of its object files.
absl::Status checkAbi(std::string_view library) {
  constexpr std::string_view kOurs = kAbiStamp;
  constexpr std::string_view kStampStart = kOurs.substr(0, kOurs.find_first_of("0123456789"));
  size_t at = library.find(kStampStart);
  if (at == std::string_view::npos) {
    return invalid(
        "cannot load the library: it has no ABI version, so it is no plugin or was built for graphmatch 0.1; ",
        "rebuild this plugin for ", quote(kOurs));
  }
  for (; at != std::string_view::npos; at = library.find(kStampStart, at + 1)) {
    const std::string_view theirs = library.substr(at, library.find('\0', at) - at);
    if (theirs != kOurs) {
      return invalid("cannot load the library: it was built for ", quote(theirs), "; rebuild this plugin for ",
                     quote(kOurs));
    }
  }
  return absl::OkStatus();
}

/// The library is never closed: its code is behind every plugin that it adds.
absl::Status runLibrary(const std::filesystem::path& path, PluginRegistry& registry) {
  // Without a folder in it, dlopen would search the system's libraries for the name.
  void* library = ::dlopen((std::filesystem::path(".") / path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) return invalid("cannot load the library: ", printable(::dlerror()));
  const auto entry =
      reinterpret_cast<decltype(&graphmatchRegisterPlugins)>(::dlsym(library, "graphmatchRegisterPlugins"));
  if (!entry) return invalid("the library does not define extern \"C\" graphmatchRegisterPlugins");
  return catchingPluginErrors([&] {
    entry(registry);
    return absl::OkStatus();
  });
}

}  // namespace

absl::Status PluginRegistry::load(const std::filesystem::path& path) {
  const auto refuseLongStream = [&](std::string_view /*start*/, uint64_t /*size*/) {
    return overLimit(printable(path.string()), ": a plugin that is no file is JSON of at most ",
                     limits::kPluginJsonBytes, " bytes");
  };
  GM_ASSIGN_OR_RETURN(const Bytes content, Bytes::fromFile(path, refuseLongStream));
  if (!isSharedLibrary(content.view())) return addJson(content.view(), path.string());
  GM_RETURN_IF_ERROR(within(printable(path.string()), checkAbi(content.view())));
  PluginRegistry loaded;
  GM_RETURN_IF_ERROR(within(printable(path.string()), runLibrary(path, loaded)));
  return adopt(loaded, path.string());
}

absl::Status PluginRegistry::adopt(const PluginRegistry& other, std::string_view fileName) {
  GM_RETURN_IF_ERROR(
      within(printable(fileName), other.plugins_.empty() ? invalid("it has no plugin") : other.validate()));
  plugins_.insert(plugins_.end(), other.plugins_.begin(), other.plugins_.end());
  return absl::OkStatus();
}

absl::Status PluginRegistry::validate() const {
  for (const Plugin& plugin : plugins_) GM_RETURN_IF_ERROR(within(titleOf(plugin), checkPlugin(plugin)));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<PluginReport>> PluginRegistry::apply(Model& model, const PluginOptions& options) const {
  GM_RETURN_IF_ERROR(validate());
  if (options.batch && *options.batch < 1) return invalid("a batch size is at least 1");
  std::vector<const Plugin*> order;
  order.reserve(plugins_.size());
  for (const Plugin& plugin : plugins_) order.push_back(&plugin);
  std::stable_sort(order.begin(), order.end(),
                   [](const Plugin* a, const Plugin* b) { return precedenceOf(a) > precedenceOf(b); });
  PluginContext context(plugins_, model, options);
  std::vector<PluginReport> reports;
  for (const Plugin* plugin : order) {
    absl::StatusOr<PluginReport> report = runPlugin(*plugin, context);
    GM_RETURN_IF_ERROR(within(titleOf(*plugin), report.status()));
    reports.push_back(*std::move(report));
  }
  return reports;
}

}  // namespace graphmatch
