#pragma once

#include "match/argument_pairing.h"
#include "match/known_arguments.h"
#include "match/literals.h"
#include "pattern/pattern.h"

// What the pieces of a pattern accept. These are the language's rules, and the matcher only searches.
namespace graphmatch {

/// Whether `variable`, which has no definition, may be bound to `term`.
bool accepts(const Pattern::Variable& variable, const Term& term, Evaluator& evaluator);

/// Whether `variable`, which is bound to `earlier`, stands for `term` too.
bool acceptsAgain(const Pattern::Variable& variable, const Term& earlier, const Term& term, const ArgumentSite& site,
                  Evaluator& evaluator);

/// Whether the defined `variable` names a result of a call, and so is bound along with that call.
bool isBoundByItsCall(const Pattern& pattern, int variable);

/// Whether `node` has as many results as `call` needs.
bool acceptsResults(const Pattern& pattern, const Pattern::Call& call, const Node& node);

/// Whether `call` mentions an argument that `node` cannot have, nor any other of the call's operators. `_` and `$p?`
/// would take the None that stands for it, and a misspelt keyword would match.
bool isImpossible(const Pattern& pattern, const Pattern::Call& call, const Node& node, const PairedArgument& argument,
                  const UnknownKeywords& unknownKeywords, Operators& operators);

/// Whether the pattern's mode lets a call say nothing of `argument`.
bool mayGoUnmentioned(const Pattern& pattern, const PairedArgument& argument, GraphFacts& facts);

/// Whether `term` is its parameter's default in another spelling, such as a constant operand.
bool spellsDefault(const Term& term, const ArgumentSite& site, Evaluator& evaluator);

/// Whether the in-place `node` gives the dtype that its plain form would. It keeps that of its target, where the plain
/// one promotes.
bool keepsDtypeOutOfPlace(const Node& node);

}  // namespace graphmatch
