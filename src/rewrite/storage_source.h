#pragma once

#include "analysis/graph_facts.h"
#include "rewrite/plan.h"

namespace graphmatch {

/// Where the storage of a value comes from, seen through the nodes that a plan removes or adds. The source of an old
/// value tells how things are, and that of its replacement how they would be.
struct StorageSource {
  const Value* value;  ///< The one furthest upstream that has the storage.
  bool isFresh;        ///< One of those nodes allocates it. Otherwise `value` is in the graph before and after.
  bool isCertain;      ///< Each step on the way is a view on every run. One such as `reshape` may copy instead.
};

/// How to take an in-place operator whose write nothing else can see.
enum class HarmlessWrite : bool {
  Aliases,    ///< As it is: its result is its target.
  Allocates,  ///< As its plain form, which is what a rule that matched it speaks of.
};

/// It costs the length of the chain of views within the plan.
StorageSource traceStorage(const Value* value, HarmlessWrite harmless, const Plan& plan, GraphFacts& facts);

}  // namespace graphmatch
