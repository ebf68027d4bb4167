#include "heapwright/mop/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <span>
#include <utility>

#include "heapwright/mop/syntax/lexer.hpp"
#include "heapwright/mop/syntax/operators.hpp"

namespace heapwright::mop {
namespace {

constexpr std::size_t kLineWidth = 110;

class ExpressionPrinter {
 public:
  ExpressionPrinter(const Program& program, const Method& method, std::string& out)
      : program_(program), method_(method), out_(out) {}

  /// In brackets, if it binds less tightly than `level`.
  void write(const Expr& expr, int level = syntax::kComparisonLevel) {
    const syntax::Operator* binary = syntax::find_operator(expr.kind);
    if (binary == nullptr) return operand(expr);
    if (binary->level < level) out_ += '(';
    write(expr.operands[0], binary->level);
    out_.append(" ").append(binary->symbol).append(" ");
    write(expr.operands[1], binary->level + 1);
    if (binary->level < level) out_ += ')';
  }

  void call(std::string_view name, const std::vector<Expr>& arguments) {
    out_.append(name).append("(");
    for (const Expr& argument : arguments) {
      if (&argument != arguments.data()) out_ += ", ";
      write(argument);
    }
    out_ += ')';
  }

 private:
  void operand(const Expr& expr) {
    using Kind = Expr::Kind;
    switch (expr.kind) {
      case Kind::kLiteral: out_ += fmt::format_int(expr.value).c_str(); break;
      case Kind::kParameter: out_ += program_.parameters[expr.id].name; break;
      case Kind::kLocal: out_ += method_.locals[expr.id].name; break;
      case Kind::kNull: out_ += "null"; break;
      case Kind::kRand: call("rand", expr.operands); break;
      case Kind::kCall: call(program_.methods[expr.id].name, expr.operands); break;
      case Kind::kDowncast: write(expr.operands[0]); break;
      case Kind::kTable:
        out_ += program_.tables[expr.id].name;
        between("[", expr.operands[0], "]");
        break;
      case Kind::kNegate:
        out_ += '-';
        write(expr.operands[0], syntax::kOperandLevel);
        break;
      case Kind::kField:
        write(expr.operands[0]);
        out_.append(".").append(program_.fields[expr.id].name);
        break;
      case Kind::kStatic:
        out_.append(class_named_for(expr)).append(".").append(program_.fields[expr.id].name);
        break;
      case Kind::kElement:
        write(expr.operands[0]);
        between("[", expr.operands[1], "]");
        break;
      case Kind::kNewInstance:
        out_.append("NewInstance(").append(program_.name_of(expr.type)).append(")");
        break;
      case Kind::kNewArray:
        between("NewArray(" + program_.classes[expr.type.base].name + ", ", expr.operands[0],
                fmt::format(", {})", expr.type.dimensions));
        break;
      default: between("Cast(" + program_.name_of(expr.type) + ", ", expr.operands[0], ")");
    }
  }

  [[nodiscard]] const std::string& class_named_for(const Expr& field) const {
    return program_.classes[field.value != 0 ? field.value : program_.fields[field.id].owner].name;
  }

  void between(std::string_view before, const Expr& expr, std::string_view after) {
    out_ += before;
    write(expr);
    out_ += after;
  }

  const Program& program_;
  const Method& method_;
  std::string& out_;
};

/// Indented lines, with the comments and blank lines of the source where they fall between them.
class Lines {
 public:
  explicit Lines(const Program& program) : comments_(program.comments) {}

  /// Starts a line with what stood at `at`. `apart` asks for a blank line before it and its comments.
  /// Those after `own_from` are its own, and so go above it, not after the line before.
  std::string& start(Offset at, bool apart = false, Offset own_from = UINT32_MAX) {
    catch_up(at, apart, own_from);
    open_line();
    return out_;
  }
  void indent() {
    ++depth_;
    at_top_ = true;
  }
  /// Ends a block with the bracket that stood at `at`.
  std::string& close(Offset at, char bracket = '}') {
    catch_up(at, false);
    wants_blank_ = false;
    --depth_;
    if (!at_top_ || ends_in_comment_) open_line();
    at_top_ = false;
    return out_ += bracket;
  }
  /// Whether nothing but code and blank lines is left before `at`.
  [[nodiscard]] bool is_bare_until(Offset at) const {
    for (std::size_t next = next_; next < comments_.size() && comments_[next].at < at; ++next) {
      if (!comments_[next].text.empty()) return false;
    }
    return true;
  }
  void skip_until(Offset at) {
    while (next_ < comments_.size() && comments_[next_].at < at) ++next_;
  }
  std::string& text() { return out_; }
  std::string finish() {
    catch_up(UINT32_MAX, false);
    return std::move(out_ += '\n');
  }

 private:
  void catch_up(Offset at, bool apart, Offset own_from = UINT32_MAX) {
    for (; next_ < comments_.size() && comments_[next_].at < at; ++next_) {
      const Comment& comment = comments_[next_];
      if (comment.text.empty()) {
        wants_blank_ = true;
        continue;
      }
      const bool fits = !ends_in_comment_ || comment.text.find('\n') == std::string::npos;
      if (comment.follows_code && comment.at < own_from && fits && !wants_blank_ && !out_.empty()) {
        out_ += "  ";
      } else {
        wants_blank_ = std::exchange(apart, false) || wants_blank_;
        open_line();
      }
      out_ += comment.text;
      ends_in_comment_ = true;
    }
    wants_blank_ = wants_blank_ || apart;
  }

  void open_line() {
    if (!out_.empty()) out_ += wants_blank_ && !at_top_ ? "\n\n" : "\n";
    out_.append(2 * depth_, ' ');
    wants_blank_ = at_top_ = ends_in_comment_ = false;
  }

  const std::vector<Comment>& comments_;
  std::string out_;
  std::size_t next_ = 0;
  std::size_t depth_ = 0;
  bool wants_blank_ = false;
  bool at_top_ = false;
  bool ends_in_comment_ = false;
};

/// Finds in the source what the tree gives no place for. Only comments need that, so it is read on demand.
class Landmarks {
 public:
  explicit Landmarks(const Program& program) : text_(program.text) {}

  /// The tokens that start after `at`.
  std::span<const syntax::Token> after(Offset at) {
    if (tokens_.empty()) {
      Program scratch;
      scratch.text = text_;
      tokens_ = syntax::tokenize(scratch);
    }
    return {std::ranges::upper_bound(tokens_, at, {}, &syntax::Token::at), tokens_.end()};
  }

  /// The first of the `count` annotations before `at`.
  Offset first_annotation(Offset at, std::size_t count) {
    const std::size_t later = after(at).size();
    for (std::size_t index = tokens_.size() - later; index-- > 0;) {
      if (text_[tokens_[index].at] == '@' && --count == 0) return tokens_[index].at;
    }
    return at;
  }

  /// The first token of each entry, and then the closing bracket.
  std::vector<syntax::Token> entries(const Table& table) {
    std::vector<syntax::Token> found;
    char previous = ' ';
    for (const syntax::Token& token : after(table.at)) {
      const char first = text_[token.at];
      if (previous == '[' || previous == ',' || first == ']') found.push_back(token);
      if (first == ']') break;
      previous = first;
    }
    return found;
  }

 private:
  const std::string& text_;
  std::vector<syntax::Token> tokens_;
};

class ProgramPrinter {
 public:
  explicit ProgramPrinter(const Program& program)
      : program_(program), lines_(program), landmarks_(program), out_(lines_.text()) {
    for (const Class& type : program.classes) class_names_.insert(type.name);
  }

  std::string run() {
    // In the order of the source; what was not parsed goes by kind.
    std::vector<std::pair<Offset, std::function<void()>>> items;
    const auto add = [&](const auto& list, std::size_t first) {
      for (std::size_t index = first; index < list.size(); ++index) {
        items.emplace_back(list[index].at, [this, item = &list[index]] { write(*item); });
      }
    };
    add(program_.parameters, 0);
    add(program_.classes, kBuiltinCount);
    add(program_.tables, 0);
    add(program_.methods, 0);
    std::stable_sort(items.begin(), items.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    for (const auto& item : items) item.second();
    return lines_.finish();
  }

 private:
  enum class Item : std::uint8_t { kParameter, kShortClass, kTable, kTall };

  /// Short items of one kind may stand together.
  void start_item(Offset at, Item item, const Annotations& annotations = {}) {
    const bool is_plain = annotations.empty() || lines_.is_bare_until(at);
    lines_.start(at, item != last_ || item == Item::kTall,
                 is_plain ? at : landmarks_.first_annotation(at, annotations.size()));
    last_ = item;
    annotate(annotations);
  }

  [[nodiscard]] bool has_comment(Offset from, Offset to) const {
    auto next = std::ranges::lower_bound(program_.comments, from, {}, &Comment::at);
    while (next != program_.comments.end() && next->at < to && next->text.empty()) ++next;
    return next != program_.comments.end() && next->at < to;
  }

  void annotate(const Annotations& annotations) {
    for (const auto& [name, text] : annotations) {
      out_.append("@").append(name).append(text.empty() ? " " : "(\"");
      for (const char letter : text) {
        if (letter == '"' || letter == '\\' || letter == '\n' || letter == '\r') out_ += '\\';
        out_ += letter == '\n' ? 'n' : letter == '\r' ? 'r' : letter;
      }
      if (!text.empty()) out_ += "\") ";
    }
  }

  void write(const Parameter& parameter) {
    start_item(parameter.at, Item::kParameter);
    out_ += fmt::format("param {} = {}", parameter.name, parameter.value);
  }

  void write(const Table& table) {
    start_item(table.at, Item::kTable);
    std::size_t line = out_.size();
    out_.append("table ").append(table.name).append(" = [");
    // A comment that is inside it comes before the next bracket, even if that is the comment's own.
    const std::size_t bracket = std::min(program_.text.find(']', table.at), program_.text.size());
    if (table.at != 0 && has_comment(table.at, static_cast<Offset>(bracket))) {
      const std::vector<syntax::Token> entries = landmarks_.entries(table);
      if (entries.size() == table.values.size() + 1) return write_rows(table, entries);
    }
    for (const std::int64_t& value : table.values) {
      const fmt::format_int digits(value);
      if (&value != table.values.data()) {
        const bool wraps = out_.size() - line + digits.size() + 3 > kLineWidth;
        out_ += wraps ? ",\n  " : ", ";
        if (wraps) line = out_.size() - 2;
      }
      out_ += digits.c_str();
    }
    out_ += ']';
  }

  /// A table with comments keeps its rows, which are what they speak of.
  void write_rows(const Table& table, const std::vector<syntax::Token>& entries) {
    lines_.indent();
    for (std::size_t index = 0; index < table.values.size(); ++index) {
      const syntax::Token& entry = entries[index];
      if (index > 0) out_ += ',';
      if (index == 0 || entry.starts_line || !lines_.is_bare_until(entry.at)) {
        lines_.start(entry.at);
      } else {
        out_ += ' ';
      }
      out_ += fmt::format_int(table.values[index]).c_str();
    }
    lines_.close(entries.back().at, ']');
  }

  [[nodiscard]] std::string declaration(std::uint32_t id) const {
    const Field& field = program_.fields[id];
    return fmt::format("{}{} {}",
                       field.is_static ? "static "
                       : field.is_weak ? "weak "
                                       : "",
                       program_.name_of(field.type), field.name);
  }

  void write(const Class& type) {
    std::string head = "class " + type.name;
    if (type.super != kObject) head += " extends " + program_.classes[type.super].name;
    std::string fields;
    for (const std::uint32_t field : type.fields)
      fields += (fields.empty() ? " " : "; ") + declaration(field);
    const bool is_short = head.size() + fields.size() + 4 <= kLineWidth && !has_comment(type.at, type.end);
    start_item(type.at, is_short ? Item::kShortClass : Item::kTall, type.annotations);
    out_.append(head).append(" {");
    if (is_short) {
      out_.append(fields).append(fields.empty() ? "}" : " }");
      return lines_.skip_until(type.end);
    }
    lines_.indent();
    for (const std::uint32_t field : type.fields)
      lines_.start(program_.fields[field].at) += declaration(field);
    lines_.close(type.end);
  }

  void write(const Method& method) {
    method_ = &method;
    start_item(method.at, Item::kTall, method.annotations);
    out_.append(program_.name_of(method.result)).append(" ").append(method.name).append("(");
    for (std::uint32_t index = 0; index < method.parameter_count; ++index) {
      const Local& parameter = method.locals[index];
      out_.append(index > 0 ? ", " : "")
          .append(program_.name_of(parameter.type))
          .append(" ")
          .append(parameter.name);
    }
    out_ += ')';
    write(method.body, false);
  }

  /// One short statement may stay on the line of its braces.
  void write(const Block& block, bool may_be_short) {
    out_ += " {";
    if (may_be_short && block.statements.size() == 1 && block.statements[0].blocks.empty() &&
        lines_.is_bare_until(block.end)) {
      const std::size_t start = out_.size();
      out_ += ' ';
      write(block.statements[0]);
      if ((out_ += " }").size() - out_.rfind('\n') - 1 <= kLineWidth) return lines_.skip_until(block.end);
      out_.resize(start);
    }
    lines_.indent();
    for (const Stmt& statement : block.statements) {
      lines_.start(statement.at);
      write(statement);
    }
    lines_.close(block.end);
  }

  void declare(const std::vector<Expr>& operands) {
    const Local& local = method_->locals[operands[0].id];
    out_.append(program_.name_of(local.type)).append(" ").append(local.name);
    const bool is_implied =
        operands.size() == 1 ||
        (operands[1].at != 0 && operands[1].at == operands[0].at &&
         (operands[1].kind == Expr::Kind::kNull || operands[1].kind == Expr::Kind::kLiteral));
    if (!is_implied) ExpressionPrinter(program_, *method_, out_ += " = ").write(operands[1]);
  }

  /// On a line of its own, if a comment follows the block before it.
  void write_else(const Block& before, const Block& other) {
    const Offset next = other.statements.empty() ? other.end : other.statements[0].at;
    if (before.end != 0 && !lines_.is_bare_until(next)) {
      const Offset at = landmarks_.after(before.end).front().at;
      if (!lines_.is_bare_until(at)) {
        lines_.start(at) += "Else";
        return;
      }
    }
    out_ += " Else";
  }

  void write(const Stmt& statement) {
    using Kind = Stmt::Kind;
    ExpressionPrinter expressions(program_, *method_, out_);
    const std::vector<Expr>& operands = statement.operands;
    const auto words = [&](std::string_view keyword) {
      out_ += keyword;
      for (const Expr& operand : operands) {
        out_ += &operand != operands.data() ? " = " : keyword.empty() ? "" : " ";
        expressions.write(operand);
      }
    };
    // Before a bare word, a class of the keyword's name would start a declaration.
    const auto builtin = [&](std::string_view keyword) {
      return class_names_.contains(keyword) ? expressions.call(keyword, operands) : words(keyword);
    };
    annotate(statement.annotations);
    switch (statement.kind) {
      case Kind::kAssign:
      case Kind::kCall:
      case Kind::kEvaluate: return words("");
      case Kind::kDeclare: return declare(operands);
      case Kind::kSpawn: return words("spawn");
      case Kind::kEvent: return words("event");
      case Kind::kReturn: return words("return");
      case Kind::kUse: return builtin("use");
      case Kind::kJoin: return builtin("join");
      case Kind::kCheckpoint: return builtin("checkpoint");
      case Kind::kWork: return expressions.call("work", operands);
      case Kind::kCopy: return expressions.call("copy", operands);
      case Kind::kSignal: return expressions.call("signal", operands);
      case Kind::kAwait: return expressions.call("await", operands);
      case Kind::kLoop: expressions.call("Loop", operands); break;
      case Kind::kIf: expressions.call("If ", operands); break;
    }
    write(statement.blocks[0], statement.blocks.size() == 1);
    if (statement.blocks.size() == 1) return;
    const Block& other = statement.blocks[1];
    write_else(statement.blocks[0], other);
    const bool is_chain = other.end == 0 && other.statements.size() == 1 &&
                          other.statements[0].kind == Kind::kIf && other.statements[0].annotations.empty();
    if (!is_chain) return write(other, false);
    out_ += ' ';
    write(other.statements[0]);
  }

  const Program& program_;
  Lines lines_;
  Landmarks landmarks_;
  std::set<std::string_view> class_names_;
  std::string& out_;
  const Method* method_ = nullptr;
  Item last_ = Item::kTall;
};

}  // namespace

std::string print(const Program& program) { return ProgramPrinter(program).run(); }

std::string print(const Program& program, const Method& method, const Expr& expr) {
  std::string text;
  ExpressionPrinter(program, method, text).write(expr);
  return text;
}

}  // namespace heapwright::mop
