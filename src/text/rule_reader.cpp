#include "text/rule_reader.h"

#include <algorithm>
#include <filesystem>

#include "graphmatch/base/limits.h"
#include "pattern/graph_lowering.h"
#include "text/graph_readers.h"
#include "text/rule_lowering.h"

namespace graphmatch {
namespace {

/// The offset and the number of the line at which a TextGraph ends: the first that starts with `where` or `replace:`.
std::pair<size_t, uint32_t> endOfTextGraph(std::string_view text) {
  constexpr std::string_view kReplace = "replace";
  uint32_t number = 1;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view content = trim(line);
    const bool replaces = content.starts_with(kReplace) && trim(content.substr(kReplace.size())).starts_with(':');
    if (replaces || content.starts_with("where ")) return {static_cast<size_t>(line.data() - text.data()), number};
    ++number;
  }
  return {text.size(), number};
}

class RuleReader {
 public:
  explicit RuleReader(const std::shared_ptr<const Source>& source) : source_(*source) {
    file_->name = source->name;
    file_->text = source;
  }

  std::vector<Rule> read() {
    if (startsWithKeyword(source_.text)) {
      readItems();
    } else {
      readLoneTextGraph();
    }
    return std::move(rules_);
  }

  std::vector<Rule> readSupported() {
    listsSupport_ = true;
    readItems();
    return std::move(rules_);
  }

 private:
  /// A `graph` or a `rule`. It is lowered only at the end, since it may call fragments that are defined further down.
  struct Item {
    RuleData data;
    Block pattern;
    std::optional<Block> replacement;
    bool keep = false;
  };

  RuleData unnamedRule() const {
    return {.name = std::filesystem::path(source_.name).stem(), .where = {1, 1}, .file = file_};
  }

  void readItems() {
    Syntax syntax(Lexer(source_.text), file_->literals);
    ModelInfo stated;
    if (syntax.at("dialect")) {
      syntax.dialectHeader(stated);
      fileDialect_ = stated.dialect;
    }
    std::vector<Item> items;
    while (!syntax.atEnd()) {
      if (syntax.at("op")) {
        readDeclaration(syntax);
      } else if (syntax.accept("pattern")) {
        readFragment(syntax);
      } else if (syntax.at("rule") || syntax.at("graph")) {
        items.push_back(readItem(syntax));
      } else if (listsSupport_) {
        readOperatorNames(syntax, items);
      } else {
        syntax.failExpecting("'rule', 'graph', 'pattern' or 'op'");
      }
    }
    if (items.empty())
      failAt(syntax.token().where, listsSupport_ ? "the file lists no operator" : "the file has no 'rule' or 'graph'");
    for (Item& item : items) lower(item);
  }

  /// Each name of a line stands for the pattern `NAME(...)`.
  void readOperatorNames(Syntax& syntax, std::vector<Item>& items) const {
    while (syntax.token().kind != Token::Kind::Newline && !syntax.atEnd()) {
      if (syntax.accept(",")) continue;
      const Location where = syntax.token().where;
      Expr call{.kind = Expr::Kind::Call, .where = where, .name = syntax.name("an operator's name")};
      if (syntax.at("(")) failAt(where, "a pattern starts with a line such as 'graph(%x):'");
      if (call.name.empty()) continue;
      call.children.push_back({.kind = Expr::Kind::Rest, .where = where});
      Item& item = items.emplace_back(Item{unnamedRule(), Block{.where = where}});
      item.data.where = where;
      item.data.dialect = fileDialect_;
      item.data.isOperatorName = true;
      item.pattern.statements.push_back({.where = where, .expr = std::move(call)});
    }
    syntax.endLine();
  }

  void readDeclaration(Syntax& syntax) {
    auto [text, where] = syntax.restOfStatement();
    size_t offset = 0;
    absl::StatusOr<Signature> signature = parseSignature(text, &offset);
    if (signature.ok()) return file_->declarations.push_back(*std::move(signature));
    for (const char c : std::string_view(text).substr(0, offset)) {
      where = c == '\n' ? Location{where.line + 1, 1} : Location{where.line, where.column + 1};
    }
    failAt(where, messageOf(signature.status()));
  }

  void readFragment(Syntax& syntax) {
    const Location where = syntax.token().where;
    const std::string name = syntax.name("the fragment's name");
    if (!fragments_.emplace(name, readPattern(syntax)).second)
      failAt(where, "the fragment ", quote(name), " is defined twice");
  }

  Item readItem(Syntax& syntax) {
    Item item{unnamedRule()};
    item.data.where = syntax.token().where;
    item.data.dialect = fileDialect_;
    const bool named = syntax.accept("rule");
    if (named) readRuleLine(syntax, item);
    syntax.expect("graph");
    item.pattern = readPattern(syntax);
    if (listsSupport_ && syntax.at("replace"))
      failAt(syntax.token().where, "a list of supported operators has no replacements; pass rules with --pattern");
    item.replacement = readReplacement(syntax);
    return item;
  }

  static void readRuleLine(Syntax& syntax, Item& item) {
    item.data.name = syntax.name("the rule's name");
    while (syntax.token().kind == Token::Kind::Word && !syntax.at("graph")) {
      if (syntax.accept("for")) {
        item.data.dialect = syntax.dialectName();
      } else if (syntax.accept("repeat")) {
        item.data.repeat = true;
      } else if (syntax.accept("keep")) {
        item.keep = true;
      } else {
        syntax.failExpecting("'for', 'repeat', 'keep' or the end of the line");
      }
    }
    syntax.accept(":");
    syntax.skipLineEnds();
  }

  static void readBody(Syntax& syntax, Block& block) {
    while (!syntax.at("return")) block.statements.push_back(syntax.statement());
    block.results = syntax.returnStatement();
  }

  static std::vector<Expr> readGuards(Syntax& syntax) {
    std::vector<Expr> guards;
    while (syntax.accept("where")) {
      do {
        syntax.skipLineEnds();
        guards.push_back(syntax.expression());
      } while (syntax.accept(","));
      syntax.endLine();
    }
    return guards;
  }

  static Block readPattern(Syntax& syntax) {
    Block block{.where = syntax.token().where};
    const char* start = syntax.token().text.data();
    block.inputs = syntax.header();
    readBody(syntax, block);
    block.guards = readGuards(syntax);
    block.bytes = static_cast<size_t>(syntax.previousEnd() - start);
    return block;
  }

  static std::optional<Block> readReplacement(Syntax& syntax) {
    Block block{.where = syntax.token().where};
    if (!syntax.accept("replace")) return std::nullopt;
    syntax.expect(":");
    syntax.skipLineEnds();
    readBody(syntax, block);
    return block;
  }

  void lower(Item& item) {
    Pattern& pattern = item.data.pattern;
    pattern.mode = item.replacement ? Pattern::Mode::Strict : Pattern::Mode::Bare;
    const Fragments none;
    const Fragments& fragments = item.data.isOperatorName ? none : fragments_;
    const VariableNames names = lowerPattern(item.pattern, fragments, source_, file_->literals, pattern);
    for (Pattern::Call& call : pattern.calls) call.keep = call.keep || item.keep;
    if (item.replacement) item.data.replacement = lowerReplacement(*item.replacement, names, fragments_, pattern);
    add(std::move(item.data));
  }

  void add(RuleData data) {
    const auto clashes = [&](const Rule& other) {
      return other.name() == data.name && (!other.dialect() || !data.dialect || other.dialect() == data.dialect);
    };
    if (!listsSupport_ && std::any_of(rules_.begin(), rules_.end(), clashes)) {
      failAt(data.where, "a rule above is already called ", quote(data.name), "; put 'rule NAME' before each graph");
    }
    rules_.emplace_back(std::make_shared<const RuleData>(std::move(data)));
  }

  void readLoneTextGraph() {
    const auto [end, nextLine] = endOfTextGraph(source_.text);
    Graph graph;
    const std::vector<Location> locations = readTextGraph(std::string_view(source_.text).substr(0, end), graph);
    if (locations.size() > limits::kPatternCalls)
      failAt(locations.back(), "the pattern has more than ", limits::kPatternCalls, " calls");
    RuleData data = unnamedRule();
    Pattern& pattern = data.pattern;
    if (const auto fault = pattern.findSinks(addGraph(pattern, graph, locations, file_->literals)))
      failAt(fault->where, fault->message);
    const VariableNames names = namesOfTextGraph(pattern);
    Syntax syntax(Lexer(std::string_view(source_.text).substr(end), nextLine), file_->literals);
    for (const Expr& guard : readGuards(syntax)) pattern.guards.push_back({names.resolve(guard, false)});
    if (const std::optional<Block> replacement = readReplacement(syntax)) {
      pattern.mode = Pattern::Mode::Strict;
      data.replacement = lowerReplacement(*replacement, names, {}, pattern);
    }
    if (!syntax.atEnd()) syntax.failExpecting(data.replacement ? "the end of the file" : "'where' or 'replace:'");
    add(std::move(data));
  }

  /// Values go by their numbers, and a labelled one also as `%label`.
  static VariableNames namesOfTextGraph(const Pattern& pattern) {
    VariableNames names;
    for (int slot = 0; slot < std::ssize(pattern.variables); ++slot) names.set(pattern.variables[slot].name, slot);
    for (size_t i = 0; i < pattern.inputs.size(); ++i) {
      names.set(cat('%', i + 1), pattern.inputs[i]);
      names.set(cat('%', pattern.variables[pattern.inputs[i]].name.substr(1)), pattern.inputs[i]);
    }
    for (const Pattern::Call& call : pattern.calls) {
      if (call.label != Pattern::kNone)
        names.set(cat('%', pattern.variables[call.label].name.substr(1)), call.results[0]);
    }
    return names;
  }

  const Source& source_;
  std::shared_ptr<RuleFile> file_ = std::make_shared<RuleFile>();
  std::optional<Dialect> fileDialect_;
  bool listsSupport_ = false;
  Fragments fragments_;
  std::vector<Rule> rules_;
};

}  // namespace

std::vector<Rule> readRuleFile(const std::shared_ptr<const Source>& source) { return RuleReader(source).read(); }

std::vector<Rule> readSupportList(const std::shared_ptr<const Source>& source) {
  return RuleReader(source).readSupported();
}

}  // namespace graphmatch
