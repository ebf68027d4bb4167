#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/mop/program.hpp"

namespace heapwright::emit {

/// Hands out identifiers that are short, ASCII, start with a letter, and differ from those of the outer
/// scopes.
class Scope {
 public:
  explicit Scope(const Scope* outer = nullptr) : outer_(outer) {}

  /// `wanted` if it will do, and otherwise something like it.
  std::string claim(std::string_view wanted);

 private:
  [[nodiscard]] bool has(const std::string& name) const;

  const Scope* outer_;
  // By name claimed: how often it was wanted again.
  boost::unordered_flat_map<std::string, unsigned> clashes_;
};

/// What each thing of a program is called in another language. The lists are parallel to the program's.
class Names {
 public:
  Names(const mop::Program& program, std::string_view reserved);
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  std::vector<std::string> classes;
  std::vector<std::string> fields;  ///< A static one is a global, named after its class too.
  std::vector<std::string> methods;
  std::vector<std::string> parameters;
  std::vector<std::string> tables;

  [[nodiscard]] std::vector<std::string> locals(const mop::Method& method) const;

 private:
  Scope reserved_;
  Scope globals_{&reserved_};
};

/// The name of a `param` on the emitted program's command line, where what is not ASCII is written as %XX.
std::string parameter_key(std::string_view name);

}  // namespace heapwright::emit
