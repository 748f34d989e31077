#pragma once

#include "dialect/signature.h"
#include "dialect/signature_scanner.h"

namespace graphmatch {

/// Reads the literal after the `=` of `parameter`. Its lists and texts are kept in `signature.terms`.
Term readDefault(SignatureScanner& scanner, const Parameter& parameter, Signature& signature);

}  // namespace graphmatch
