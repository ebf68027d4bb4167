#include "classfile/opcodes.hpp"

#include <string_view>

#include "classfile/bytes.hpp"

namespace heapwright::classfile {

OpcodeInfo info(Opcode op) {
  // Three digits and a space for each opcode, in order.
  constexpr std::string_view kTable =
      "100 101 101 101 101 101 101 101 101 102 102 101 101 101 102 102 "  // nop, constants
      "201 301 201 301 302 "                                              // bipush, sipush, ldc
      "201 202 201 202 201 "                                              // loads of locals
      "101 101 101 101 102 102 102 102 101 101 101 101 102 102 102 102 101 101 101 101 "
      "121 122 121 122 121 121 121 121 "  // loads from arrays
      "210 220 210 220 210 "              // stores to locals
      "110 110 110 110 120 120 120 120 110 110 110 110 120 120 120 120 110 110 110 110 "
      "130 140 130 140 130 130 130 130 "                                  // stores to arrays
      "110 120 112 123 134 124 135 146 122 "                              // pop, dup, swap
      "121 142 121 142 121 142 121 142 121 142 121 142 "                  // add, sub, mul
      "121 142 121 142 121 142 121 142 111 122 111 122 "                  // div, rem, neg
      "121 132 121 132 121 132 121 142 121 142 121 142 "                  // shifts, and, or, xor
      "300 112 111 112 121 121 122 111 112 112 121 122 121 111 111 111 "  // iinc, conversions
      "141 121 121 141 141 "                                              // comparisons
      "310 310 310 310 310 310 320 320 320 320 320 320 320 320 "          // conditional branches
      "300 300 200 010 010 "                                              // goto, jsr, ret, switches
      "110 120 110 120 110 100 "                                          // returns
      "300 300 300 300 300 300 300 500 500 "                              // fields, calls
      "301 211 311 111 110 311 311 110 110 "                              // new to monitorexit
      "000 401 310 310 500 500 ";                                         // wide to jsr_w
  static_assert(kTable.size() == std::size_t{4} * (kJsrW + 1));
  if (op > kJsrW) throw Unrewritable("it has an unknown instruction");
  const auto digit = [&](std::size_t at) {
    return static_cast<std::uint8_t>(kTable[std::size_t{4} * op + at] - '0');
  };
  return {digit(0), digit(1), digit(2)};
}

}  // namespace heapwright::classfile
