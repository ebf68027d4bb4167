#pragma once

#include <cstdint>

namespace heapwright::classfile {

/// The opcodes that are named in the code, from chapter 6 of the JVM specification.
enum Opcode : std::uint8_t {
  kIconst0 = 3,
  kSipush = 17,
  kLdc = 18,
  kLdcW = 19,
  kIload = 21,
  kAload = 25,
  kIload0 = 26,
  kAload3 = 45,
  kIaload = 46,
  kAaload = 50,
  kSaload = 53,
  kIstore = 54,
  kAstore = 58,
  kIstore0 = 59,
  kAstore3 = 78,
  kIastore = 79,
  kLastore = 80,
  kDastore = 82,
  kAastore = 83,
  kSastore = 86,
  kPop = 87,
  kPop2 = 88,
  kDup = 89,
  kDupX1 = 90,
  kDupX2 = 91,
  kDup2 = 92,
  kDup2X1 = 93,
  kDup2X2 = 94,
  kSwap = 95,
  kIinc = 132,
  kIfeq = 153,
  kGoto = 167,
  kJsr = 168,
  kRet = 169,
  kTableswitch = 170,
  kLookupswitch = 171,
  kIreturn = 172,
  kReturn = 177,
  kGetstatic = 178,
  kPutstatic = 179,
  kGetfield = 180,
  kPutfield = 181,
  kInvokevirtual = 182,
  kInvokestatic = 184,
  kInvokedynamic = 186,
  kNew = 187,
  kNewarray = 188,
  kAnewarray = 189,
  kArraylength = 190,
  kAthrow = 191,
  kCheckcast = 192,
  kInstanceof = 193,
  kMonitorenter = 194,
  kWide = 196,
  kMultianewarray = 197,
  kIfnull = 198,
  kIfnonnull = 199,
  kGotoW = 200,
  kJsrW = 201,
};

constexpr bool is_array_load(Opcode op) { return op >= kIaload && op <= kSaload; }
constexpr bool is_array_store(Opcode op) { return op >= kIastore && op <= kSastore; }
constexpr bool is_invoke(Opcode op) { return op >= kInvokevirtual && op <= kInvokedynamic; }
constexpr bool is_return(Opcode op) { return op >= kIreturn && op <= kReturn; }
constexpr bool is_switch(Opcode op) { return op == kTableswitch || op == kLookupswitch; }
constexpr bool is_short_branch(Opcode op) {
  return (op >= kIfeq && op <= kJsr) || op == kIfnull || op == kIfnonnull;
}
constexpr bool is_long_branch(Opcode op) { return op == kGotoW || op == kJsrW; }
constexpr bool falls_through(Opcode op) {
  return op != kGoto && op != kGotoW && op != kRet && op != kAthrow && !is_switch(op) && !is_return(op);
}

/// An instruction's length, and the stack slots that it pops and pushes. What depends on its operands is
/// zero.
struct OpcodeInfo {
  std::uint8_t length;
  std::uint8_t pops;
  std::uint8_t pushes;
};

/// Throws `Unrewritable` for an unknown opcode.
OpcodeInfo info(Opcode op);

}  // namespace heapwright::classfile
