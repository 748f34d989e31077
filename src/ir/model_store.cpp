#include "ir/model_store.h"

#include <algorithm>

#include <absl/hash/hash.h>

namespace graphmatch {

size_t ModelStore::HashOfType::operator()(const Type* type) const {
  size_t hash = absl::HashOf(type->kind, type->dtype, type->requiresGrad, type->description);
  const auto mix = [&](const Dim& dim) {
    hash = dim.isSymbolic() ? absl::HashOf(hash, dim.expression()) : absl::HashOf(hash, dim.size());
  };
  mix(type->scalar);
  mix(type->storageOffset);
  for (const std::optional<Shape>* dims : {&type->shape, &type->strides}) {
    if (*dims) std::for_each((*dims)->begin(), (*dims)->end(), mix);
  }
  if (!type->quantisation) return hash;
  // One that has no scales to read equals only itself.
  const absl::StatusOr<Bytes> scales = type->quantisation->scales.packedBytes();
  return scales.ok() ? absl::HashOf(hash, StringHash()(scales->view())) : absl::HashOf(hash, type->quantisation.get());
}

ModelStore::ModelStore() { tables_.unknownType = &pool_->types.emplace_back(); }

std::unique_ptr<ModelStore> ModelStore::fork() const {
  auto store = std::make_unique<ModelStore>();
  store->inheritedPools_ = inheritedPools_;
  store->inheritedPools_.push_back(pool_);
  store->tables_ = tables_;
  store->ops = ops;
  store->callCounts = callCounts;
  store->usedNames = usedNames;
  return store;
}

const std::string_view* ModelStore::intern(std::string_view text) {
  if (text.empty()) return &kNoText;
  if (const auto found = tables_.texts.find(text); found != tables_.texts.end()) return found->second;
  const auto* copied = new (pool_->arena.allocate<std::string_view>()) std::string_view(copyText(text));
  tables_.texts.emplace(*copied, copied);
  return copied;
}

const Type* ModelStore::intern(const Type& type) {
  if (&type == lastType_) return lastType_;
  const auto found = tables_.types.find(&type);
  if (found != tables_.types.end()) {
    lastType_ = *found;
  } else {
    lastType_ = &pool_->types.emplace_back(type);
    tables_.types.insert(lastType_);
  }
  return lastType_;
}

const Scope* ModelStore::intern(const Scope& scope) {
  const Scope own{scope.parent, *intern(scope.path), *intern(scope.className), *intern(scope.call)};
  const Scope*& known = tables_.scopes[{own.parent, own.path.data(), own.className.data(), own.call.data()}];
  if (!known) known = new (pool_->arena.allocate<Scope>()) Scope(own);
  return known;
}

uint32_t ModelStore::opId(std::string_view op) {
  if (const auto found = tables_.opIds.find(op); found != tables_.opIds.end()) return found->second;
  const auto id = static_cast<uint32_t>(ops.size());
  ops.push_back(intern(op));
  callCounts.push_back(0);
  tables_.opIds.emplace(*ops.back(), id);
  return id;
}

Term ModelStore::copy(const Term& term) {
  const uint16_t wire = term.wire();
  switch (term.kind()) {
    case Term::Kind::String: return Term::string(copyText(term.text())).withWire(wire);
    case Term::Kind::Opaque: return Term::opaque(copyText(term.text())).withWire(wire);
    case Term::Kind::Enum: return Term::enumerator(term.enumKind(), *intern(term.text())).withWire(wire);
    case Term::Kind::Tensor: return Term::tensor(pool_->tensors.emplace_back(*term.asTensor())).withWire(wire);
    case Term::Kind::List: {
      const std::span<Term> items = arena.copy(term.items());
      for (Term& item : items) item = copy(item);
      return Term::list(items, term.listKind()).withWire(wire);
    }
    default: return term;
  }
}

const Stored* ModelStore::copy(const Stored& stored) {
  if (stored.key.empty() && !stored.tensor && stored.literal.isNone()) return &kNothingStored;
  const Tensor* tensor = stored.tensor ? &pool_->tensors.emplace_back(*stored.tensor) : nullptr;
  return new (arena.allocate<Stored>()) Stored{copyName(stored.key), tensor, stored.constant, copy(stored.literal)};
}

const Origin* ModelStore::copy(const Origin& origin) {
  return new (pool_->arena.allocate<Origin>()) Origin{origin.scope, *intern(origin.sourceLine), origin.metadata};
}

std::string_view ModelStore::copyName(std::string_view name) {
  if (usedNames) usedNames->reserve(name);
  return copyText(name);
}

std::string_view ModelStore::keep(Bytes bytes) { return pool_->kept.emplace_back(std::move(bytes)).view(); }

bool ModelStore::hasOrigin(const Origin* origin) {
  for (; nodesInOrigins_ < nodes.size(); ++nodesInOrigins_) origins_.insert(&nodes[nodesInOrigins_]->origin());
  return origins_.contains(origin);
}

}  // namespace graphmatch
