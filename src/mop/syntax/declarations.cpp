#include "heapwright/mop/syntax/declarations.hpp"

#include <algorithm>
#include <utility>

#include "heapwright/mop/limits.hpp"
#include "heapwright/mop/syntax/statements.hpp"

namespace heapwright::mop::syntax {
namespace {

class DeclarationParser {
 public:
  explicit DeclarationParser(Reader& reader) : in_(reader), program_(reader.program) {}

  std::vector<PendingBody> run() {
    find_classes();
    for (in_.position = 0; !in_.at_end();) {
      if (!in_.accept(';')) declaration();
    }
    check_inheritance();
    return std::move(bodies_);
  }

 private:
  [[nodiscard]] bool at_class() const {
    return in_.spells("class") && in_.is_word(1) && (in_.is('{', 2) || in_.spells("extends", 2));
  }

  /// A first pass, since a type may be named before it is declared.
  void find_classes() {
    for (std::uint32_t builtin = 0; builtin <= kVoid; ++builtin)
      in_.classes.add(kBuiltins.classes[builtin].name, builtin);
    while (!in_.at_end()) {
      if (in_.is('{')) {
        skip_braces();
      } else if (!at_class()) {
        has_spare_brace_ = has_spare_brace_ || in_.is('}');
        ++in_.position;
      } else {
        ++in_.position;
        const Offset at = in_.here();
        const std::string_view name = in_.new_name("a class's name");
        if (name == "class") in_.refuse(at, "'class' is reserved: choose another name");
        if (!in_.classes.add(name, program_.classes.size())) {
          if (*in_.classes.find(name) < kBuiltinCount)
            in_.refuse(at, "'{}' is built in: choose another name", name);
          twice(at, name, program_.classes[*in_.classes.find(name)].at);
        }
        program_.classes.push_back({std::string(name), at});
      }
    }
    in_.fields.resize(program_.classes.size());
  }

  /// Gives the place of the last.
  Offset skip_braces() {
    std::vector<Offset> open;
    Offset last = 0;
    do {
      if (in_.at_end()) in_.refuse(open.back(), "this '{{' is never closed");
      if (in_.is('{')) open.push_back(in_.here());
      if (in_.is('}')) open.pop_back();
      if (open.size() > kMaxBlockDepth) in_.refuse(in_.here(), "blocks nest at most {} deep", kMaxBlockDepth);
      last = in_.here();
      ++in_.position;
    } while (!open.empty());
    return last;
  }

  /// A block that lacks its '{' ends its method early, and all after it would be misread.
  void check_opening_braces(std::size_t body) {
    const std::size_t end = std::exchange(in_.position, body);
    while (in_.position < end) {
      const bool has_head =
          (in_.is_keyword("Loop", in_.methods) || in_.is_keyword("If", in_.methods)) && in_.is('(', 1);
      const bool is_else = in_.is('}') && in_.spells("Else", 1) && !in_.spells("If", 2);
      in_.position += has_head || is_else ? 2 : 1;
      for (int open = has_head ? 1 : 0; open > 0 && in_.position < end; ++in_.position) {
        open += in_.is('(') ? 1 : in_.is(')') ? -1 : 0;
      }
      if ((has_head || is_else) && in_.position < end && !in_.is('{')) in_.expected("'{'");
    }
    in_.position = end;
  }

  /// Refuses a statement that a '}' too many has left outside its method.
  void check_not_statement() const {
    const bool is_call = in_.is_word(1) && in_.is('(', 2) && (in_.spells("event") || in_.spells("spawn"));
    const bool may_declare = (in_.is_word(1) && in_.is('(', 2)) || (in_.is('[', 1) && in_.is(']', 2));
    if (may_declare && !is_call) return;
    in_.refuse(in_.here(), "this is outside any method: the '}}' on line {} has closed {}",
               program_.line_of(last_body_end_), program_.methods.back().name);
  }

  [[noreturn]] void twice(Offset at, std::string_view name, Offset first) const {
    in_.refuse(at, "'{}' is already declared, on line {}", name, program_.line_of(first));
  }

  template <typename Entry>
  Entry& declare(std::vector<Entry>& entries, Names& names, std::string_view what) {
    const Offset at = in_.here();
    const std::string_view name = in_.new_name(what);
    if (!names.add(name, entries.size())) twice(at, name, entries[*names.find(name)].at);
    return entries.emplace_back(Entry{std::string(name), at});
  }

  void declaration() {
    Annotations annotations = in_.annotations();
    if (at_class()) return type(std::move(annotations));
    if (in_.text() == "class") {
      ++in_.position;
      in_.word("a class's name");
      in_.expected("'{' or 'extends'");
    }
    if (in_.is('}')) in_.refuse(in_.here(), "this '}}' closes nothing");
    if (!in_.is_word()) in_.expected("a class, a method, a param or a table");
    const bool is_parameter = in_.spells("param");
    if ((!is_parameter && !in_.spells("table")) || in_.is('(', 2) || in_.is('[', 1))
      return method(std::move(annotations));
    if (!annotations.empty())
      in_.refuse(in_.here(), "only a class, a method or a statement takes annotations");
    ++in_.position;
    return is_parameter ? parameter() : table();
  }

  void parameter() {
    Parameter& made = declare(program_.parameters, in_.parameters, "the param's name");
    in_.expect('=');
    made.value = in_.number();
    if (in_.peek().kind == Token::Kind::kSymbol && !in_.is(';') && !in_.is('@')) {
      in_.refuse(in_.here(), "a param is one whole number, with no separators or arithmetic");
    }
  }

  void table() {
    Table& made = declare(program_.tables, in_.tables, "the table's name");
    in_.expect('=');
    in_.expect('[');
    while (!in_.accept(']')) {
      made.values.push_back(in_.number());
      if (!in_.is(']')) in_.expect(',');
    }
  }

  void type(Annotations annotations) {
    in_.position += 2;  // The first pass took its name.
    const std::uint32_t id = next_class_++;
    Class& made = program_.classes[id];
    made.annotations = std::move(annotations);
    if (in_.spells("extends")) {
      ++in_.position;
      const Offset at = in_.here();
      const Type super = in_.type();
      if (super.is_array() || !super.is_reference()) in_.refuse(at, "only a class can be extended");
      made.super = super.base;
    }
    in_.expect('{');
    while (!in_.is('}')) {
      if (!in_.accept(';')) field(id);
    }
    made.end = in_.here();
    ++in_.position;
  }

  void field(std::uint32_t owner) {
    const Offset at = in_.here();
    const auto modifier = [&](std::string_view keyword) {
      const bool found = in_.is_keyword(keyword, in_.classes);
      in_.position += found ? 1 : 0;
      return found;
    };
    bool is_static = modifier("static");
    const bool is_weak = modifier("weak");
    is_static = is_static || modifier("static");
    const Type type = in_.type();
    if (type.base == kVoid) in_.refuse(at, "a field cannot be void");
    if (is_weak && (is_static || !type.is_reference()))
      in_.refuse(at, "only a reference in an object can be weak");
    do {
      program_.classes[owner].fields.push_back(static_cast<std::uint32_t>(program_.fields.size()));
      Field& made = declare(program_.fields, in_.fields[owner], "a field's name");
      made = {std::move(made.name), made.at, type, owner, is_static, is_weak};
    } while (in_.accept(','));
    if (in_.is('(')) in_.refuse(at, "a class has only fields: methods stand outside it");
    if (in_.is('=')) in_.refuse(in_.here(), "a field has no initial value: assign it in a method");
  }

  void method(Annotations annotations) {
    if (has_spare_brace_ && !bodies_.empty()) check_not_statement();
    const Offset at = in_.here();
    if (in_.is('(', 1) && !in_.classes.find(in_.text()))
      in_.refuse(at, "expected a method's result type, such as void, before '{}'", in_.text());
    const Type result = in_.type();
    if (!result.is_reference() && result.base != kVoid)
      in_.refuse(at, "a method returns a reference, or is void");
    if (std::ranges::count(std::array{"Loop", "If", "NewInstance", "NewArray"}, in_.text()) > 0) {
      in_.refuse(in_.here(), "'{}' is built in: choose another name", in_.text());
    }
    Method& made = declare(program_.methods, in_.methods, "a method's name");
    made.result = result;
    made.annotations = std::move(annotations);
    PendingBody& body = bodies_.emplace_back();
    in_.expect('(');
    while (!in_.accept(')')) {
      if (made.parameter_count > 0 && !in_.accept(',')) in_.expected("',' or ')'");
      const Type type = variable_type(in_);
      const Offset name_at = in_.here();
      const std::string_view name = in_.new_name("a parameter's name");
      if (!body.parameters.add(name, made.parameter_count)) twice(name_at, name, made.at);
      if (++made.parameter_count > kMaxArguments)
        in_.refuse(name_at, "a method has at most {} parameters", kMaxArguments);
      made.locals.push_back({std::string(name), type});
    }
    if (!in_.is('{')) in_.expected("'{'");
    body.position = in_.position;
    last_body_end_ = skip_braces();
    if (has_spare_brace_) check_opening_braces(body.position);
  }

  void check_inheritance() const {
    std::size_t fields_in_all = 0;
    for (std::uint32_t id = kBuiltinCount; id < program_.classes.size(); ++id) {
      const Class& type = program_.classes[id];
      std::size_t fields = type.fields.size();
      std::uint32_t depth = 1;
      for (std::uint32_t super = type.super; super != kObject; super = program_.classes[super].super) {
        if (super == id) in_.refuse(type.at, "{} extends itself", type.name);
        if (++depth > kMaxInheritanceDepth) {
          in_.refuse(type.at, "the ancestors of {} form a circle, or are more than {} deep", type.name,
                     kMaxInheritanceDepth);
        }
        fields += program_.classes[super].fields.size();
      }
      if (fields > kMaxFields) in_.refuse(type.at, "a class has at most {} fields", kMaxFields);
      if ((fields_in_all += fields) > kMaxFieldsInAll) {
        in_.refuse(type.at, "the classes have at most {} fields in all, with those inherited",
                   kMaxFieldsInAll);
      }
    }
    for (const Field& field : program_.fields) {
      const auto inherited = in_.find_field(program_.classes[field.owner].super, field.name);
      if (inherited) twice(field.at, field.name, program_.fields[*inherited].at);
    }
  }

  /// Its names outlive the parsing, and do not move.
  static inline const Program kBuiltins;

  Reader& in_;
  Program& program_;
  std::vector<PendingBody> bodies_;
  std::uint32_t next_class_ = kBuiltinCount;
  Offset last_body_end_ = 0;
  bool has_spare_brace_ = false;
};

}  // namespace

std::vector<PendingBody> parse_declarations(Reader& reader) { return DeclarationParser(reader).run(); }

}  // namespace heapwright::mop::syntax
