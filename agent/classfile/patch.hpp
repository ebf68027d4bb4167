#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "classfile/code.hpp"

namespace heapwright::classfile {

/// Code to add to a method. Each piece is free of branches and leaves the stack as it found it, so the
/// verifier's frames only move.
struct Patch {
  struct Around {
    std::string before;  ///< A jump to the instruction lands here.
    std::string after;
  };

  explicit Patch(const Code& code) : around(code.instructions.size()) {}

  std::string prologue;
  std::vector<Around> around;  ///< By instruction.
  /// Runs when an exception leaves the method, which then goes on its way. Not for constructors.
  std::string on_throw;
  /// The new locals that the prologue sets to an `int` that lasts. Any other is dead at every jump.
  std::set<unsigned> kept_ints;
  unsigned new_locals = 0;
  unsigned new_stack = 0;
};

/// The method's new `Code` attribute.
std::string apply(const Patch& patch, const Code& code, ClassFile& file, const Member& method);

}  // namespace heapwright::classfile
