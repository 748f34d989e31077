#include "views/explorer/python_text.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "codecs/json/writer.h"
#include "ir/spelling.h"

namespace graphmatch::explorer {
namespace {

/// What the readable style calls a dtype, in a model of any framework.
std::string readableNameOf(DType dtype) {
  switch (dtype) {
    case DType::Unknown: return "Tensor";
    case DType::U8: return "Byte";
    case DType::I8: return "Char";
    case DType::I16: return "Short";
    case DType::I32: return "Int";
    case DType::I64: return "Long";
    case DType::F16: return "Half";
    case DType::BF16: return "BFloat16";
    case DType::F32: return "Float";
    case DType::F64: return "Double";
    case DType::C32: return "ComplexHalf";
    case DType::C64: return "ComplexFloat";
    case DType::C128: return "ComplexDouble";
    default: break;
  }
  std::string name(longNameOf(dtype));
  const size_t capitals = name.starts_with("uint") ? 2 : 1;
  for (size_t i = 0; i < capitals; ++i) name[i] = static_cast<char>(name[i] - 'a' + 'A');
  return name;
}

void appendStringRepr(std::string& out, std::string_view text) {
  const auto has = [&](char c) { return text.find(c) != std::string_view::npos; };
  const char delimiter = has('\'') && !has('"') ? '"' : '\'';
  std::string escaped;
  for (const char c : text) {
    const size_t special = std::string_view("\n\r\t").find(c);
    if (c == delimiter || c == '\\' || special != std::string_view::npos) escaped += '\\';
    escaped += special == std::string_view::npos ? c : "nrt"[special];
  }
  append(out, delimiter, printable(escaped), delimiter);
}

void appendComplex(std::string& out, double real, double imaginary) {
  const auto part = [](double number) {
    const std::string text = formatDouble(number);
    return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
  };
  if (real == 0 && !std::signbit(real)) return append(out, part(imaginary), 'j');
  append(out, '(', part(real), part(imaginary).starts_with('-') ? "" : "+", part(imaginary), "j)");
}

bool isTensorValue(const Term& term) { return term.asValue() && term.asValue()->type().isTensor(); }

}  // namespace

void PythonText::appendStr(std::string& out, const Term& term, const Diagram& diagram) const {
  switch (term.kind()) {
    case Term::Kind::None: return append(out, "None");
    case Term::Kind::Bool: return append(out, term.asBool() ? "True" : "False");
    case Term::Kind::Int: return append(out, term.asInt());
    case Term::Kind::Float: return append(out, term.asFloat());
    case Term::Kind::String: return append(out, term.text());
    case Term::Kind::Opaque: return append(out, quote(term.text()));
    case Term::Kind::Enum: return appendEnum(out, term);
    case Term::Kind::List: return appendList(out, term, diagram);
    case Term::Kind::Tensor: return append(out, tensorTypeText(term.asTensor()->type(), ViewOptions::Style::Readable));
    case Term::Kind::Value:
    case Term::Kind::Graph: break;
  }
  const int64_t source = diagram.sourceOf(term);
  if (source >= 0) return append(out, diagram.boxes()[source].id);
  append(out, term.asValue() ? term.asValue()->name() : term.asGraph()->name());
}

void PythonText::appendEnum(std::string& out, const Term& term) const {
  switch (term.enumKind()) {
    case Term::EnumKind::DType: {
      const std::optional<DType> dtype = dtypeNamed(term.text());
      return append(out, enumPrefix_, dtype ? longNameOf(*dtype) : term.text());
    }
    case Term::EnumKind::Layout:
    case Term::EnumKind::MemoryFormat: return append(out, enumPrefix_, term.text());
    case Term::EnumKind::Device:
    case Term::EnumKind::Operator: return append(out, term.text());
  }
}

void PythonText::appendList(std::string& out, const Term& list, const Diagram& diagram) const {
  const std::span<const Term> items = list.items();
  if (list.listKind() == Term::ListKind::Complex && items.size() == 2) {
    return appendComplex(out, items[0].asFloat(), items[1].asFloat());
  }
  if (list.listKind() == Term::ListKind::Unknown && !items.empty()) return appendStr(out, items[0], diagram);
  const bool isDict = list.listKind() == Term::ListKind::Dict;
  out += isDict ? '{' : '[';
  for (size_t i = 0; i < items.size(); ++i) {
    const bool followsKey = isDict && i % 2 == 1;
    if (i > 0) out += followsKey ? ": " : ", ";
    if (items[i].is(Term::Kind::String)) {
      appendStringRepr(out, items[i].text());
    } else {
      appendStr(out, items[i], diagram);
    }
  }
  out += isDict ? '}' : ']';
}

std::string PythonText::typeText(const Type& type, ViewOptions::Style style) const {
  switch (type.kind) {
    case Type::Kind::Tensor: return tensorTypeText(type, style);
    case Type::Kind::Bool: return "bool[1]";
    case Type::Kind::Int: return type.scalar.isKnown() ? type.scalar.toString() : "int";
    case Type::Kind::Float: return type.scalar.isKnown() ? type.scalar.toString() : "float";
    case Type::Kind::Other: return type.description;
    case Type::Kind::None:
    case Type::Kind::Unknown: break;
  }
  return {};
}

std::string PythonText::tensorTypeText(const Type& type, ViewOptions::Style style) const {
  const bool adapter = style == ViewOptions::Style::Adapter;
  const auto dimText = [&](const Dim& dim) {
    return adapter && !dim.isStatic() ? jsonString(dim.toString()) : dim.toString();
  };
  const bool asEnumerator = adapter && type.dtype != DType::Unknown;
  const std::string dtype = asEnumerator ? cat(enumPrefix_, longNameOf(type.dtype)) : readableNameOf(type.dtype);
  return cat(dtype, '[', type.shape ? join(*type.shape, ", ", dimText) : "*", ']');
}

std::string tensorAnnotation(const Parameter& parameter) {
  std::string text = parameter.optionalItems ? "Optional[Tensor]" : "Tensor";
  if (parameter.isList) text = cat("List[", text, ']');
  return parameter.optional ? cat("Optional[", text, ']') : text;
}

std::string_view tensorAnnotation(const Term& term) {
  if (isTensorValue(term)) return "Tensor";
  const std::span<const Term> items = term.items();
  const auto tensors = std::count_if(items.begin(), items.end(), isTensorValue);
  const auto nones = std::count_if(items.begin(), items.end(), [](const Term& item) { return item.isNone(); });
  if (tensors == 0 || tensors + nones < std::ssize(items)) return {};
  return nones == 0 ? "List[Tensor]" : "List[Optional[Tensor]]";
}

}  // namespace graphmatch::explorer
