#pragma once

#include <string_view>

#include "graphmatch/ir/model.h"
#include "graphmatch/text/parser.h"
#include "text/source.h"

// The two spellings of a plain graph. Both readers fill an empty model and throw SyntaxError.
namespace graphmatch {

/// Whether `text` starts as SSA text and rule files do, rather than as a TextGraph.
bool startsWithKeyword(std::string_view text);

/// Reads SSA text. Calls of the graphs in `registry`, which may be null, are inlined.
void readSsa(const Source& source, const GraphRegistry* registry, Model& model);

/// Reads a TextGraph, and returns where each of its calls stands. A label becomes the name of its node.
std::vector<Location> readTextGraph(std::string_view text, Graph& graph);

/// The dialect of a text that states none: the one that an operator gives away, or else the generic one.
Dialect impliedDialect(const Model& model);

}  // namespace graphmatch
