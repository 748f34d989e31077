#pragma once

#include <utility>
#include <vector>

#include "run/model_run.h"

// Which inputs, outputs and state of a second model stand for those of a first, when the two are compared.
namespace graphmatch {

/// `options` with the inputs that the first model got in `run`, under the second one's names.
RunOptions optionsForSecond(const ModelRun& run, const Model& first, const Model& second, RunOptions options);

/// The slots that both models have under one name, and that either changes.
std::pair<std::vector<StateSlot>, std::vector<StateSlot>> commonState(const Model& first, const Model& second);

/// The position in `actual` of each of `expected`, as far as both go. Outputs are paired by name where callers go by
/// names and those pair off, and otherwise in order.
std::vector<size_t> twinsOfOutputs(const Model& first, const std::vector<NamedDatum>& expected, const Model& second,
                                   const std::vector<NamedDatum>& actual);

/// Whether callers of both models may tell the outputs by their positions.
bool bothOrderOutputs(const Model& first, const Model& second);

/// Where callers go by position alone, the same numbers may still reach them in other places.
void warnIfCalledDifferently(const Model& first, const Model& second);

}  // namespace graphmatch
