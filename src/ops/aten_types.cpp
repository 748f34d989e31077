#include "ops/aten_types.h"

#include <algorithm>
#include <numeric>

#include "ops/aten_layout.h"
#include "ops/word_list.h"

namespace graphmatch {
namespace {

constexpr std::string_view kShapeKeeping =
    "softmax _softmax log_softmax _log_softmax layer_norm rms_norm group_norm batch_norm instance_norm dropout clone "
    "contiguous alias detach to _to_copy type_as hardswish hardsigmoid hardtanh leaky_relu prelu relu6 elu mish gelu "
    "silu softplus tril triu flip roll zeros_like ones_like full_like masked_fill";
constexpr std::string_view kComparisons =
    "eq ne lt le gt ge isnan isinf isfinite logical_and logical_or logical_not logical_xor";
// Elementwise operators that keep integers; the others are inferred for floating operands only.
constexpr std::string_view kIntegerArithmetic = "add sub mul neg abs relu maximum minimum clamp where square rsub";

std::optional<Shape> broadcast(Shape a, Shape b) {
  if (a.size() < b.size()) std::swap(a, b);
  for (size_t back = 1; back <= b.size(); ++back) {
    Dim& left = a[a.size() - back];
    const Dim& right = b[b.size() - back];
    if (left == Dim(1)) left = right;
    if (right != Dim(1) && left != right) return std::nullopt;
  }
  return a;
}

class Inference {
 public:
  Inference(const Node& node, Operators& operators)
      : node_(node), operators_(operators), base_(atenBaseName(node.op())) {
    for (const Value* operand : node.operands()) {
      if (operand->type().isTensor() || operand->type().kind == Type::Kind::Unknown)
        tensors_.push_back(&operand->type());
    }
  }

  Type result() {
    const auto complete = [](const Type* type) { return type->shape && type->dtype != DType::Unknown; };
    if (base_.empty() || tensors_.empty() || !std::all_of(tensors_.begin(), tensors_.end(), complete)) return {};
    const Effects effects = operators_.effectsOf(node_);
    const Signature* signature = operators_.signatureOf(node_);
    const bool pointwise = signature && signature->pointwise && !isAmong(base_, kShapeKeeping);
    if (isAmong(base_, "alias detach") || (signature && signature->pointwise && !effects.written.empty()))
      return *tensors_[0];
    if (isAmong(base_, "t transpose permute")) return permuted();
    Type type = Type::tensor(pointwise ? pointwiseDtype() : statedDtype(), pointwise ? broadcastShape() : shape());
    if (!type.shape || type.dtype == DType::Unknown) return {};
    // The strides of other views depend on more than is worked out here.
    if (!effects.aliased.empty() && !isAmong(base_, kShapeKeeping) && !isPlainlyRowMajor(*tensors_[0])) return {};
    type.strides = predictStrides(node_, *type.shape, operators_);
    const Term* device = argument("device");
    type.device = device && !device->isNone() ? std::string(device->text()) : tensors_[0]->device;
    type.requiresGrad =
        isFloating(type.dtype) && std::any_of(tensors_.begin(), tensors_.end(), std::mem_fn(&Type::requiresGrad));
    return type;
  }

 private:
  static bool isPlainlyRowMajor(const Type& type) {
    return memoryOrder(type) == memoryOrder(Type::tensor(type.dtype, type.shape));
  }

  const Shape& shapeOf(size_t index) const { return tensors_[index]->shape.value(); }
  const Term* argument(std::string_view name) const { return operators_.argumentOf(node_, name); }

  std::optional<size_t> axis(const Term* term, size_t rank) const {
    if (!term || !term->is(Term::Kind::Int)) return std::nullopt;
    const int64_t index = term->asInt() < 0 ? term->asInt() + static_cast<int64_t>(rank) : term->asInt();
    return index >= 0 && std::cmp_less(index, rank) ? std::optional<size_t>(index) : std::nullopt;
  }

  DType statedDtype() const {
    if (const Term* dtype = argument("dtype"); dtype && !dtype->isNone())
      return dtypeNamed(dtype->text()).value_or(DType::Unknown);
    if (isAmong(base_, "type_as to")) return tensors_.back()->dtype;
    if (const Term* widens = argument("half_to_float"); widens && widens->asBool()) return DType::F32;
    const auto differs = [&](const Type* type) { return type->dtype != tensors_[0]->dtype; };
    const bool promotes = (base_ == "sum" && !isFloating(tensors_[0]->dtype)) ||
                          (base_ == "cat" && std::any_of(tensors_.begin(), tensors_.end(), differs));
    return promotes ? DType::Unknown : tensors_[0]->dtype;
  }

  /// PyTorch's promotion, where it is plain: tensors with dimensions outrank those without, within a family.
  DType pointwiseDtype() const {
    if (isAmong(base_, kComparisons)) return DType::Bool;
    const auto rank = [](const Type* type) {
      return std::tuple(isComplex(type->dtype), isFloating(type->dtype), type->dtype != DType::Bool,
                        !type->shape->empty(), bitsOf(type->dtype));
    };
    const Type* widest =
        *std::max_element(tensors_.begin(), tensors_.end(), [&](auto* a, auto* b) { return rank(a) < rank(b); });
    const auto ties = [&](const Type* type) { return rank(type) == rank(widest) && type->dtype != widest->dtype; };
    if (isComplex(widest->dtype) || std::any_of(tensors_.begin(), tensors_.end(), ties)) return DType::Unknown;
    if (isFloating(widest->dtype)) return widest->dtype;
    const bool realArgument =
        std::any_of(node_.arguments().begin(), node_.arguments().end(), [](const Argument& argument) {
          return argument.term.is(Term::Kind::Float) ||
                 (argument.term.asValue() && argument.term.asValue()->type().kind == Type::Kind::Float);
        });
    return isInteger(widest->dtype) && isAmong(base_, kIntegerArithmetic) && !realArgument ? widest->dtype
                                                                                           : DType::Unknown;
  }

  std::optional<Shape> broadcastShape() const {
    std::optional<Shape> shape = Shape();
    for (size_t i = 0; shape && i < tensors_.size(); ++i) shape = broadcast(*shape, shapeOf(i));
    return shape;
  }

  std::optional<Shape> shape() const {
    if (base_ == "masked_fill") return broadcastShape();
    if (isAmong(base_, kShapeKeeping)) return shapeOf(0);
    if (isAmong(base_, "mean sum amax amin var std")) return reduced();
    if (isAmong(base_, "reshape view")) return reshaped();
    if (base_ == "unsqueeze") return unsqueezed();
    if (base_ == "cat") return concatenated();
    if (tensors_.size() < 2) return std::nullopt;
    if (isAmong(base_, "matmul mm bmm")) return product(shapeOf(0), shapeOf(1));
    if (isAmong(base_, "addmm baddbmm")) return product(shapeOf(tensors_.size() - 2), shapeOf(tensors_.size() - 1));
    if (base_ == "linear") return product(shapeOf(0), Shape(shapeOf(1).rbegin(), shapeOf(1).rend()));
    if (isAmong(base_, "conv1d conv2d conv3d")) return convolved();
    if (base_ != "scaled_dot_product_attention" || tensors_.size() < 3 || shapeOf(1).size() < 2) return std::nullopt;
    if (const Term* grouped = argument("enable_gqa"); grouped && grouped->asBool()) return std::nullopt;
    Shape keys = shapeOf(1);
    std::swap(keys.back(), keys[keys.size() - 2]);
    const std::optional<Shape> scores = product(shapeOf(0), keys);
    return scores ? product(*scores, shapeOf(2)) : std::nullopt;
  }

  static std::optional<Shape> product(const Shape& a, const Shape& b) {
    if (a.empty() || b.empty()) return std::nullopt;
    const auto batchOf = [](const Shape& shape) {
      return Shape(shape.begin(), shape.end() - std::min<ptrdiff_t>(2, std::ssize(shape)));
    };
    std::optional<Shape> shape = broadcast(batchOf(a), batchOf(b));
    if (shape && a.size() > 1) shape->push_back(a[a.size() - 2]);
    if (shape && b.size() > 1) shape->push_back(b.back());
    return shape;
  }

  std::optional<Shape> reduced() const {
    const Term* dims = argument("dim");
    const Term* keep = argument("keepdim");
    std::vector<bool> gone(shapeOf(0).size(), !dims || (dims->items().empty() && !dims->isNumber()));
    for (const Term& dim : dims && dims->isNumber() ? std::span(dims, 1)
                           : dims                   ? dims->items()
                                                    : std::span<const Term>()) {
      const std::optional<size_t> index = axis(&dim, gone.size());
      if (!index) return std::nullopt;
      gone[*index] = true;
    }
    Shape shape;
    for (size_t i = 0; i < gone.size(); ++i) {
      if (!gone[i] || (keep && keep->asBool())) shape.push_back(gone[i] ? Dim(1) : shapeOf(0)[i]);
    }
    return shape;
  }

  std::optional<Shape> reshaped() const {
    const Term* sizes = argument(base_ == "view" ? "size" : "shape");
    if (!sizes || !sizes->is(Term::Kind::List)) return std::nullopt;
    Shape shape;
    for (const Term& size : sizes->items())
      shape.push_back(size.asValue() ? size.asValue()->type().scalar : Dim(size.asInt()));
    const auto open = std::find(shape.begin(), shape.end(), Dim(-1));
    if (open != shape.end()) {
      *open = 1;
      const auto count = [](const Shape& dims) {
        return std::accumulate(dims.begin(), dims.end(), 1.0, [](double total, const Dim& dim) {
          return dim.isStatic() ? total * static_cast<double>(dim.size()) : 0;
        });
      };
      if (count(shape) <= 0 || count(shapeOf(0)) <= 0 || count(shapeOf(0)) > 0x1p53) return std::nullopt;
      *open = static_cast<int64_t>(count(shapeOf(0)) / count(shape));
    }
    return std::all_of(shape.begin(), shape.end(), std::mem_fn(&Dim::isKnown)) ? std::optional(shape) : std::nullopt;
  }

  std::optional<Shape> unsqueezed() const {
    Shape shape = shapeOf(0);
    const std::optional<size_t> index = axis(argument("dim"), shape.size() + 1);
    if (!index) return std::nullopt;
    shape.insert(shape.begin() + static_cast<ptrdiff_t>(*index), 1);
    return shape;
  }

  std::optional<Shape> concatenated() const {
    Shape shape = shapeOf(0);
    const size_t along = axis(argument("dim"), shape.size()).value_or(shape.size());
    if (along == shape.size()) return std::nullopt;
    int64_t total = 0;
    for (size_t i = 0; i < tensors_.size(); ++i) {
      if (shapeOf(i).size() != shape.size() || !shapeOf(i)[along].isStatic()) return std::nullopt;
      if (__builtin_add_overflow(total, shapeOf(i)[along].size(), &total)) return std::nullopt;
    }
    shape[along] = total;
    return shape;
  }

  std::optional<Shape> convolved() const {
    Shape shape = shapeOf(0);
    const Shape& kernel = shapeOf(1);
    if (shape.size() != kernel.size() || shape.size() < 3) return std::nullopt;
    shape[1] = kernel[0];
    for (size_t i = 2; i < shape.size(); ++i) {
      const auto setting = [&](std::string_view name) -> int64_t {
        const std::span<const Term> items = argument(name) ? argument(name)->items() : std::span<const Term>();
        const bool known = !items.empty() && items[(i - 2) % items.size()].is(Term::Kind::Int);
        return known ? items[(i - 2) % items.size()].asInt() : -1;
      };
      const auto sane = [](int64_t number) { return number >= 0 && number <= INT32_MAX; };
      const int64_t stride = setting("stride");
      if (!shape[i].isStatic() || !kernel[i].isStatic() || !sane(shape[i].size()) || !sane(kernel[i].size()) ||
          stride < 1 || !sane(setting("padding")) || !sane(setting("dilation"))) {
        return std::nullopt;
      }
      shape[i] =
          (shape[i].size() + 2 * setting("padding") - setting("dilation") * (kernel[i].size() - 1) - 1) / stride + 1;
    }
    return shape;
  }

  Type permuted() const {
    const size_t rank = shapeOf(0).size();
    std::vector<std::optional<size_t>> order(rank);
    std::iota(order.begin(), order.end(), size_t{0});
    if (base_ == "t") std::reverse(order.begin(), order.end());
    if (base_ == "transpose") {
      const std::optional<size_t> first = axis(argument("dim0"), rank);
      const std::optional<size_t> second = axis(argument("dim1"), rank);
      if (!first || !second) return {};
      std::swap(order[*first], order[*second]);
    } else if (base_ == "permute") {
      if (!argument("dims") || argument("dims")->items().size() != rank) return {};
      for (size_t i = 0; i < rank; ++i) order[i] = axis(&argument("dims")->items()[i], rank);
    }
    const Shape strides = stridesOf(*tensors_[0]);
    Type type = *tensors_[0];
    type.strides = strides;
    for (size_t i = 0; i < rank; ++i) {
      if (!order[i] || strides.size() != rank) return {};
      type.shape->at(i) = shapeOf(0)[*order[i]];
      type.strides->at(i) = strides[*order[i]];
    }
    return type;
  }

  const Node& node_;
  Operators& operators_;
  std::string_view base_;
  std::vector<const Type*> tensors_;
};

}  // namespace

Type inferAtenResult(const Node& node, Operators& operators) { return Inference(node, operators).result(); }

}  // namespace graphmatch
