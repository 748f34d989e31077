#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What caffe.proto says of the stock layers, beyond their signatures.
namespace graphmatch::caffe {

struct StockLayer {
  std::string_view type;
  std::string_view message;  ///< The field of its params; empty if it has none.
  std::string_view v1Name;   ///< Its enumerator in a V1 file; empty if it is newer.
  int v1Number;
};

/// Null for a layer of a fork.
const StockLayer* stockLayer(std::string_view type);
/// The layer that a V1 file means by an enumerator or by its number; or null.
const StockLayer* stockLayerOfV1(std::string_view word);

/// The field that holds the params of a layer: its type in snake case and `_param`, unless Caffe has another name.
std::string messageOfLayer(std::string_view type);

/// The enumerators of a field of such a message, by number, with an empty one for a gap. There are none if it is no
/// enum.
std::vector<std::string_view> enumeratorsOf(std::string_view message, std::string_view field);

/// Whether a field of a stock layer's params says nothing about inference that its operands do not.
bool isIdleField(std::string_view field);

}  // namespace graphmatch::caffe
