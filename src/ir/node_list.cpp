#include "ir/node_list.h"

#include <algorithm>

namespace graphmatch {
namespace {

constexpr int kKeyBits = 63;
constexpr uint64_t kKeyLimit = uint64_t{1} << kKeyBits;
constexpr uint64_t kRoomyGap = uint64_t{1} << 32;

}  // namespace

void NodeList::insert(Node* node, Node* position) {
  node->next_ = position;
  node->previous_ = position ? position->previous_ : last_;
  (node->previous_ ? node->previous_->next_ : first_) = node;
  (position ? position->previous_ : last_) = node;
  ++size_;
  if (node->isCall()) assignOrder(node);
}

void NodeList::remove(Node* node) {
  (node->previous_ ? node->previous_->next_ : first_) = node->next_;
  (node->next_ ? node->next_->previous_ : last_) = node->previous_;
  node->previous_ = node->next_ = nullptr;
  --size_;
}

void NodeList::assignOrder(Node* node) {
  const uint64_t low = node->previous_ ? node->previous_->order_ : 0;
  const uint64_t high = node->next_ ? node->next_->order_ : kKeyLimit;
  if (high - low < 2) return relabelAround(node, low);
  node->order_ = low + std::min((high - low) / 2, kRoomyGap);
}

// The list-labelling scheme of Bender et al.: find the smallest aligned range of keys around the spot that is sparse
// enough, where wider ranges must be sparser, and spread its nodes evenly. That is O(log N) amortised.
void NodeList::relabelAround(Node* node, uint64_t anchor) {
  constexpr double kCapacityGrowth = 1.5;
  Node* first = node;
  Node* last = node;
  uint64_t count = 1;
  double capacity = 1;
  for (int bits = 1;; ++bits) {
    const uint64_t width = uint64_t{1} << bits;
    const uint64_t base = anchor & ~(width - 1);
    for (; first->previous_ && first->previous_->order_ >= base; ++count) first = first->previous_;
    for (; last->next_ && last->next_->order_ - base < width; ++count) last = last->next_;
    capacity *= kCapacityGrowth;
    if (static_cast<double>(count + 1) > capacity && bits < kKeyBits) continue;
    const uint64_t step = width / (count + 1);
    for (uint64_t i = 1; i <= count; ++i, first = first->next_) first->order_ = base + i * step;
    return;
  }
}

}  // namespace graphmatch
