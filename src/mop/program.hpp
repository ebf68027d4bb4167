#pragma once

#include <cstdint>
#include <string>
#include <vector>

// A MOP program, checked and with every name resolved to an index. docs/mop.md describes the language. Trees
// are plain values, so a tool may build or edit one and `print` it.
namespace heapwright::mop {

/// A place in `Program::text`, in bytes. Zero in what was not parsed.
using Offset = std::uint32_t;

/// The first entries of `Program::classes`.
enum Builtin : std::uint32_t {
  kObject,
  kBool,
  kByte,
  kChar,
  kShort,
  kInt,
  kFloat,
  kLong,
  kDouble,
  kVoid,
  kNull,  ///< The type of `null` alone.
  kBuiltinCount,
};

/// The bytes of a primitive, from `kBool` to `kDouble`.
std::uint32_t primitive_size(std::uint32_t builtin);

struct Type {
  std::uint32_t base = kVoid;  ///< In `Program::classes`.
  std::uint32_t dimensions = 0;

  [[nodiscard]] bool is_array() const { return dimensions > 0; }
  [[nodiscard]] bool is_reference() const { return is_array() || base == kObject || base >= kNull; }
  [[nodiscard]] Type element() const { return {base, dimensions - 1}; }

  auto operator<=>(const Type&) const = default;
};

/// The type of every integer expression, which has 64 bits. An `int` field has 32.
inline constexpr Type kInteger{kInt};

/// `@name` or `@name("text")`, before a class, a method or a statement. It changes nothing in a run.
struct Annotation {
  std::string name;
  std::string text;
};
using Annotations = std::vector<Annotation>;

struct Expr {
  enum class Kind : std::uint8_t {
    kLiteral,    ///< `value`.
    kParameter,  ///< `param` number `id`.
    kTable,      ///< Entry operand 0 of table `id`.
    kNegate,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kRemainder,
    kRand,
    kLess,  ///< Comparisons stand only as the condition of an `If`.
    kLessEqual,
    kEqual,
    kNotEqual,
    kGreaterEqual,
    kGreater,
    kLocal,  ///< Local `id`: an integer or a reference.
    kNull,
    kField,        ///< Field `id` of operand 0.
    kStatic,       ///< Field `id`. `value`, unless 0, is the subclass through which it was named.
    kElement,      ///< Operand 0 at index operand 1.
    kNewInstance,  ///< Of `type`.
    kNewArray,     ///< Of `type`, with length operand 0.
    kCall,         ///< Method `id`, with the operands as arguments.
    kCast,         ///< Operand 0 as `type`, written `Cast(T, e)`. It may be an upcast.
    kDowncast,     ///< The same without a word. An upcast without a word has no node.
  };

  Kind kind = Kind::kNull;
  Offset at = 0;
  Type type;
  std::uint32_t id = 0;
  std::int64_t value = 0;
  std::vector<Expr> operands;
};

struct Stmt;

struct Block {
  std::vector<Stmt> statements;
  Offset end = 0;  ///< The closing brace.
};

struct Stmt {
  enum class Kind : std::uint8_t {
    kAssign,   ///< Place 0 = value 1.
    kDeclare,  ///< The same, written with the local's type in front. With no value it does nothing.
    kCall,     ///< Operand 0 is the call, as for the next two.
    kSpawn,
    kEvent,
    kEvaluate,  ///< An allocation whose result is dropped.
    kReturn,    ///< With operand 0, unless the method is void.
    kLoop,      ///< Index (a local), from, to, step; block 0. The bounds are evaluated once.
    kIf,        ///< Operand 0 compares; block 0, and block 1 if there is an `Else`.
    kUse,
    kWork,
    kCopy,  ///< From, index, to, index, count.
    kSignal,
    kAwait,
    kJoin,
    kCheckpoint,  ///< See shape.hpp.
  };

  Kind kind = Kind::kJoin;
  Offset at = 0;
  std::vector<Expr> operands;
  std::vector<Block> blocks;
  Annotations annotations;
};

/// It belongs to the whole method, and starts as null or 0.
struct Local {
  std::string name;
  Type type;
  bool is_index = false;  ///< Only `Loop`s assign it, and they do not nest on one index.
};

struct Method {
  std::string name;
  Offset at = 0;
  Type result;  ///< Void or a reference. Every path through a method with a result ends in `return`.
  std::uint32_t parameter_count = 0;
  std::vector<Local> locals;  ///< Parameters first.
  Block body;
  Annotations annotations;
};

/// No class has two fields of one name, counting those that it inherits.
struct Field {
  std::string name;
  Offset at = 0;
  Type type;
  std::uint32_t owner = 0;
  bool is_static = false;
  bool is_weak = false;
};

struct Class {
  std::string name;
  Offset at = 0;
  Offset end = 0;
  std::uint32_t super = kObject;      ///< It may stand later in the list.
  std::vector<std::uint32_t> fields;  ///< Its own, static or not, in `Program::fields`.
  Annotations annotations;
};

struct Parameter {
  std::string name;
  Offset at = 0;
  std::int64_t value = 0;
};

struct Table {
  std::string name;
  Offset at = 0;
  std::vector<std::int64_t> values;
};

/// A comment or, with no text, a blank line.
struct Comment {
  Offset at = 0;
  std::string text;
  bool follows_code = false;
};

struct Program {
  /// It has the builtins, and nothing else.
  Program();

  std::string file;  ///< For messages.
  std::string text;
  std::vector<Offset> line_starts{0};
  std::vector<Comment> comments;

  std::vector<Parameter> parameters;
  std::vector<Table> tables;
  std::vector<Class> classes;
  std::vector<Field> fields;
  std::vector<Method> methods;
  std::uint32_t main = 0;

  /// "Node[]".
  [[nodiscard]] std::string name_of(Type type) const;
  /// As in Java: arrays of references are covariant, and every array is an `Object`.
  [[nodiscard]] bool is_subtype(Type sub, Type super) const;
  /// The fields of an instance, inherited ones first.
  [[nodiscard]] std::vector<std::uint32_t> instance_fields(std::uint32_t type) const;

  /// From 1.
  [[nodiscard]] std::uint32_t line_of(Offset at) const;
  /// "file:line:column".
  [[nodiscard]] std::string place_of(Offset at) const;
  /// The place and the cause, then the line with a caret under it.
  [[nodiscard]] std::string diagnose(Offset at, const std::string& cause) const;
};

/// Calls `visit` with each statement, before those inside it. `BlockType` may be const.
template <typename BlockType, typename Visit>
void for_each_statement(BlockType& block, Visit&& visit) {
  for (auto& statement : block.statements) {
    visit(statement);
    for (auto& inner : statement.blocks) for_each_statement(inner, visit);
  }
}

/// Calls `visit` with each expression under a statement or an expression, in the order of evaluation.
template <typename Node, typename Visit>
void for_each_operand(Node& node, Visit&& visit) {
  for (auto& operand : node.operands) {
    for_each_operand(operand, visit);
    visit(operand);
  }
}

}  // namespace heapwright::mop
