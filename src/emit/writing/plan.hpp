#pragma once

#include "heapwright/emit/emitter.hpp"
#include "heapwright/emit/syntax.hpp"
#include "heapwright/emit/writing/names.hpp"

namespace heapwright::emit {

/// Python allows 20 loops around a statement.
inline constexpr std::uint32_t kMaxLoopDepth = 16;

struct MethodPlan {
  std::uint32_t weight = 0;  ///< About the number of nodes in its translation.
  /// Too large or too deep for one function. Its parts share its locals through a frame on the heap.
  bool is_split = false;
  bool takes_time = false;    ///< It calls, allocates, loops, works or waits, so its roots matter.
  bool may_wait = false;      ///< It or a method that it calls has `await` or `join`.
  bool has_children = false;  ///< It or a method that it calls has `spawn` or `join`.
  std::vector<bool> assigns;  ///< By local.
  std::string reference;      ///< What other code calls it.
};

struct TablePlan {
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::uint64_t offset = 0;  ///< In the file, in entries.
  std::string reference;
};

/// As much of the program as a class of the JVM can hold.
struct UnitPlan {
  std::string name;
  std::vector<std::uint32_t> parameters;
  std::vector<std::uint32_t> tables;
  std::vector<std::uint32_t> statics;
  std::vector<std::uint32_t> methods;
};

/// All that is decided about a program before any of it is written.
struct Plan {
  Plan(const mop::Program& source, const Syntax& spelling, const Options& wishes);

  const mop::Program& program;
  const Syntax& syntax;
  const Options& options;
  Names names;

  std::vector<MethodPlan> methods;
  std::vector<TablePlan> tables;
  std::vector<std::string> field_references;  ///< Of statics.
  std::vector<std::string> parameter_references;
  std::vector<bool> is_instantiated;  ///< By class.
  std::vector<UnitPlan> units;
  /// Large tables are in tables.bin, which costs no compiler time and no heap.
  bool has_table_file = false;
  bool has_threads = false;
  Bytes stack = 0;  ///< Enough for any thread.

  /// What other units call a member of one.
  [[nodiscard]] std::string qualified(std::string_view unit, std::string_view member) const;
  /// The program's own classes, each after its superclass.
  [[nodiscard]] std::vector<std::uint32_t> ordered_classes() const;
  /// The fields of an instance that a class itself declares.
  [[nodiscard]] std::vector<std::uint32_t> own_fields(std::uint32_t type) const;
  /// "number, tag": how a type is reported to the census.
  [[nodiscard]] std::string census_label(mop::Type type) const;
  /// A line for the top of a file, without the mark of a comment.
  [[nodiscard]] std::string banner() const;
};

/// The number in `Plan::census_label`, and the way back.
std::uint32_t type_number(mop::Type type);
mop::Type numbered_type(std::uint64_t number);

}  // namespace heapwright::emit
