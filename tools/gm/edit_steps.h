#pragma once

#include <span>
#include <string>

#include "options.h"

// The flags of `gm edit`, and the library call that each stands for.
namespace gm {

struct EditFlag {
  const char* name;
  const char* form;  ///< Null for one that takes no value.
  const char* help;
};

std::span<const EditFlag> editFlags();

/// Appends the steps that `word` asks for after `flag`. Throws Failure.
void addEditStep(const std::string& flag, const std::string& word, EditOptions& options);

}  // namespace gm
