#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gm/options.h"
#include "interpreter.h"

namespace gm::python {

/// A Python list of words as the arguments of `gm`.
class CommandLine {
 public:
  explicit CommandLine(nb::handle words) : strings_(fromStrs(words)) {
    for (const std::string& word : strings_) pointers_.push_back(word.c_str());
  }
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  int count() const { return static_cast<int>(pointers_.size()); }
  const char* const* words() const { return pointers_.data(); }

  /// What they ask for. Throws Failure.
  Command parse() const {
    const Capture help;
    std::optional<Invocation> invocation = parseCommandLine(count(), words());
    if (!invocation) throw Failure(help.printed);
    return std::move(invocation->command);
  }

 private:
  std::vector<std::string> strings_;
  std::vector<const char*> pointers_ = {"gm"};
};

}  // namespace gm::python
