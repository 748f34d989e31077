#include "ir/model_store.h"

#include <absl/hash/hash.h>

namespace graphmatch {

size_t TypeHash::operator()(const Type& type) const {
  size_t hash = absl::HashOf(type.kind, type.dtype, type.requiresGrad, type.description);
  const auto mix = [&](const Dim& dim) {
    hash = dim.isSymbolic() ? absl::HashOf(hash, dim.expression()) : absl::HashOf(hash, dim.size());
  };
  mix(type.scalar);
  mix(type.storageOffset);
  for (const std::optional<Shape>* dims : {&type.shape, &type.strides}) {
    if (*dims) std::for_each((*dims)->begin(), (*dims)->end(), mix);
  }
  return hash;
}

ModelStore::ModelStore() = default;

const std::string_view* ModelStore::intern(std::string_view text) {
  if (text.empty()) return &noText;
  if (const auto found = texts_.find(text); found != texts_.end()) return found->second;
  const auto* copied = new (arena.allocate<std::string_view>()) std::string_view(arena.copy(text));
  texts_.emplace(*copied, copied);
  return copied;
}

uint32_t ModelStore::opId(std::string_view op) {
  if (const auto found = opIds_.find(op); found != opIds_.end()) return found->second;
  const auto id = static_cast<uint32_t>(ops.size());
  ops.push_back(intern(op));
  callCounts.push_back(0);
  opIds_.emplace(*ops.back(), id);
  return id;
}

Term ModelStore::copy(const Term& term) {
  const uint16_t wire = term.wire();
  switch (term.kind()) {
    case Term::Kind::String: return Term::string(arena.copy(term.text())).withWire(wire);
    case Term::Kind::Opaque: return Term::opaque(arena.copy(term.text())).withWire(wire);
    case Term::Kind::Enum: return Term::enumerator(term.enumKind(), *intern(term.text())).withWire(wire);
    case Term::Kind::Tensor: return Term::tensor(tensors_.emplace_back(*term.asTensor())).withWire(wire);
    case Term::Kind::List: {
      const std::span<Term> items = arena.copy(term.items());
      for (Term& item : items) item = copy(item);
      return Term::list(items, term.listKind()).withWire(wire);
    }
    default: return term;
  }
}

const Stored* ModelStore::copy(const Stored& stored) {
  if (stored.key.empty() && !stored.tensor && stored.literal.isNone()) return &nothingStored;
  const Tensor* tensor = stored.tensor ? &tensors_.emplace_back(*stored.tensor) : nullptr;
  return new (arena.allocate<Stored>()) Stored{copyName(stored.key), tensor, stored.constant, copy(stored.literal)};
}

std::string_view ModelStore::copyName(std::string_view name) {
  if (usedNames) usedNames->reserve(name);
  return arena.copy(name);
}

}  // namespace graphmatch
