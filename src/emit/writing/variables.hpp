#pragma once

#include "heapwright/emit/language.hpp"
#include "heapwright/emit/writing/arithmetic.hpp"
#include "heapwright/emit/writing/pieces.hpp"

namespace heapwright::emit {

/// A reference expression in the target language.
struct Reference {
  std::string text;
  bool is_atom = true;  ///< It needs no brackets before a dot.
};

/// The locals and temporaries of one method. They are the function's own variables or, if the method is
/// split, slots of the arrays `_refs` and `_ints`, where `_refs[0]` is the result.
class Variables {
 public:
  Variables(const Language& language, const Plan& plan, std::uint32_t method);

  [[nodiscard]] const std::string& name(std::uint32_t local) const { return names_[local]; }
  [[nodiscard]] std::string type(std::uint32_t local) const;
  /// Where the local is, to assign it.
  std::string place(std::uint32_t local);
  Reference read_reference(std::uint32_t local);
  Integer read_integer(std::uint32_t local);
  void bound_index(std::uint32_t local, std::int64_t least, std::int64_t most);

  /// Whether nothing has mentioned the local yet, so that a statement outside all blocks may declare it.
  [[nodiscard]] bool is_undeclared(std::uint32_t local) const;
  Piece declare(std::uint32_t local, std::string_view value);
  /// Adds to the body the declarations that it lacks, and excuses for the locals that it never reads.
  void complete(Pieces& body) const;

  /// Appends to `out` what holds the value until `end_statement`, and gives what reads it.
  Reference hold_reference(mop::Type type, std::string_view value, Pieces& out);
  std::string hold_integer(std::string_view value, Pieces& out);
  /// Appends the declaration of a variable of the function itself, even in a split method.
  std::string add_variable(std::string_view stem, mop::Type type, std::string_view value, std::string& out);
  /// Keeps the statement's temporaries alive up to here, and no longer.
  void end_statement(Pieces& out);

  [[nodiscard]] std::uint32_t reference_slots() const { return reference_slots_.most; }
  [[nodiscard]] std::uint32_t integer_slots() const { return integer_slots_.most; }
  [[nodiscard]] Reference cast(mop::Type type, std::string text) const;

 private:
  struct State {
    std::uint32_t slot = 0;
    std::int64_t least = INT64_MIN;
    std::int64_t most = INT64_MAX;
    bool is_mentioned = false;
    bool needs_declaration = false;
    bool is_read = false;
  };

  struct Slots {
    std::uint32_t locals = 0;
    std::uint32_t next = 0;
    std::uint32_t most = 0;

    std::uint32_t take() {
      most = std::max(most, next + 1);
      return next++;
    }
  };

  [[nodiscard]] Piece declaration(std::uint32_t local, std::string_view value) const;

  const Language& language_;
  const Plan& plan_;
  const Syntax& syntax_;
  const mop::Method& method_;
  bool is_split_;
  std::vector<std::string> names_;
  std::vector<State> states_;
  Slots reference_slots_;
  Slots integer_slots_;
  std::vector<std::string> held_;
  std::uint32_t variable_count_ = 0;
};

}  // namespace heapwright::emit
