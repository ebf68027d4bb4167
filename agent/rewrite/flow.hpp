#pragma once

#include <vector>

#include "classfile/code.hpp"

namespace heapwright::rewrite {

/// What is known of the object that an instruction works on: the holder, the array or the receiver.
struct Fact {
  enum Subject : std::uint8_t {
    kOther,
    kUninitializedThis,  ///< The verifier lets no hook have it.
    kUninitializedNew,   ///< Nor this, which the instruction `made_at` made.
    kConstructedThis,    ///< The object that this constructor is building.
  };

  bool reachable = false;
  Subject subject = kOther;
  /// It was used earlier in this straight line of code, with no call or allocation since.
  bool just_used = false;
  classfile::Index made_at = 0;
};

struct Flow {
  std::vector<Fact> facts;   ///< By instruction.
  bool keeps_this = false;   ///< Local 0 is `this` throughout.
  bool shares_this = false;  ///< The method passes `this` to another, apart from a constructor's first call.
};

/// Follows the operand stack through a method. An instance method counts as having used `this` on entry.
Flow analyze(const classfile::Code& code, const classfile::ClassFile& file, const classfile::Member& method);

}  // namespace heapwright::rewrite
