#pragma once

#include <version>

#include <absl/base/config.h>

// The binary boundary. The library is compiled with hidden visibility, so it exports only what a public header declares
// between `#pragma GCC visibility push(default)` and `pop`.

/// Grows with every change to the code of the public headers, whose digest stands beside it. It is also the version in
/// the names of the shared libraries.
#define GRAPHMATCH_ABI_VERSION 6  // 34d05b5a

/// Keeps a private nested class from being exported with the class around it.
#define GRAPHMATCH_HIDDEN __attribute__((visibility("hidden")))

#define GRAPHMATCH_SPELL_TOKEN(token) #token
#define GRAPHMATCH_SPELL(macro) GRAPHMATCH_SPELL_TOKEN(macro)

#define GRAPHMATCH_OWN_ABI GRAPHMATCH_SPELL(GRAPHMATCH_ABI_VERSION)

#if ABSL_OPTION_USE_INLINE_NAMESPACE
#define GRAPHMATCH_ABSEIL_ABI GRAPHMATCH_SPELL(ABSL_OPTION_INLINE_NAMESPACE_NAME)
#elif defined(ABSL_LTS_RELEASE_VERSION)
#define GRAPHMATCH_ABSEIL_ABI GRAPHMATCH_SPELL(ABSL_LTS_RELEASE_VERSION)
#else
#define GRAPHMATCH_ABSEIL_ABI "head"
#endif

#if defined(_LIBCPP_VERSION)
#define GRAPHMATCH_STD_ABI "libc++ " GRAPHMATCH_SPELL(_LIBCPP_ABI_NAMESPACE)
#elif defined(_GLIBCXX_DEBUG)
#define GRAPHMATCH_STD_ABI "libstdc++ in debug mode"
#elif _GLIBCXX_USE_CXX11_ABI
#define GRAPHMATCH_STD_ABI "libstdc++"
#else
#define GRAPHMATCH_STD_ABI "libstdc++ with its old ABI"
#endif

namespace graphmatch {

// Private classes that public headers have to name. They are declared here, where that does not export them.
class ModelCloner;
class ModelStore;
class NodeList;
class StagedFile;
struct Match;
struct RuleData;

/// Everything that decides the layout of the public types. Each object file that uses them keeps a copy, which
/// `PluginRegistry::load` reads from a library's file before any of its code runs.
[[gnu::used, gnu::retain]] static constexpr char kAbiStamp[] =
    "graphmatch ABI " GRAPHMATCH_OWN_ABI ", Abseil " GRAPHMATCH_ABSEIL_ABI ", " GRAPHMATCH_STD_ABI;

}  // namespace graphmatch

#undef GRAPHMATCH_OWN_ABI
#undef GRAPHMATCH_ABSEIL_ABI
#undef GRAPHMATCH_STD_ABI
#undef GRAPHMATCH_SPELL
#undef GRAPHMATCH_SPELL_TOKEN
