#include "heapwright/mop/generator.hpp"

#include "heapwright/mop/machine/fault.hpp"
#include "heapwright/mop/machine/machine.hpp"
#include "heapwright/mop/parser.hpp"
#include "heapwright/mop/printer.hpp"
#include "heapwright/mop/random/draft.hpp"

namespace heapwright::mop {
namespace {

bool erase_line(const Program& program, Block& block, std::uint32_t line) {
  for (auto statement = block.statements.begin(); statement != block.statements.end(); ++statement) {
    if (program.line_of(statement->at) == line) {
      block.statements.erase(statement);
      return true;
    }
    for (Block& inner : statement->blocks) {
      if (erase_line(program, inner, line)) return true;
    }
  }
  return false;
}

}  // namespace

// A program that never meets null by construction would be far too tame. So a wild draft is run, and whatever
// faults is deleted until nothing does. With no races, one schedule speaks for all.
std::string random_program(const RandomOptions& options) {
  Program program = parse(draft_program(options), "random.mop");
  while (true) {
    try {
      const Image image(program);
      for (Machine machine(image, 1, {}); machine.advance();) {
      }
      return print(program);
    } catch (const Fault& fault) {
      const std::uint32_t line = program.line_of(fault.at);
      bool erased = false;
      for (Method& method : program.methods) {
        erased = erased || (method.at <= fault.at && fault.at < method.body.end &&
                            erase_line(program, method.body, line));
      }
      if (!erased) throw;
    }
  }
}

}  // namespace heapwright::mop
