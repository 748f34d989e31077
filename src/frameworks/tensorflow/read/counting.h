#pragma once

#include <cstdint>
#include <string_view>

namespace graphmatch::tensorflow {

/// Counts the parts of one model. Each member throws Failure once the model has passed a limit.
class PartCounter {
 public:
  /// Counts the nodes and the items of the graph and of its functions. It builds nothing, so call it first.
  void addGraphDef(std::string_view graphDef);

  void addItems(uint64_t count);

  /// Counts results of the node `name` that a few bytes can ask for in any number: those of a list, of a function or of
  /// an unknown operator.
  void addVariadicResults(std::string_view name, uint64_t count);

 private:
  void addFunction(std::string_view function);
  void addNode(std::string_view node);
  void addAttribute(std::string_view attribute);
  void addList(std::string_view list);

  uint64_t nodes_ = 0;
  uint64_t items_ = 0;
  uint64_t furtherResults_ = 0;
};

}  // namespace graphmatch::tensorflow
