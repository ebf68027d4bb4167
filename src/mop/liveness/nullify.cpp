#include "heapwright/mop/liveness/nullify.hpp"

#include <algorithm>
#include <set>

#include "heapwright/mop/liveness/clearings.hpp"
#include "heapwright/mop/parser.hpp"
#include "heapwright/mop/printer.hpp"

namespace heapwright::mop::liveness {
namespace {

using ClearingsByBlock = std::multimap<const Block*, Clearing>;

/// Where a new statement stands among the comments: after any on the line of the statement before it.
Offset offset_before(const Program& program, const Block& block, std::size_t index) {
  const Offset next = index < block.statements.size() ? block.statements[index].at : block.end;
  if (index == 0) return next;
  const Stmt& previous = block.statements[index - 1];
  const std::uint32_t line = program.line_of(
      previous.blocks.empty() ? previous.at : std::max(previous.at, previous.blocks.back().end));
  return line < program.line_starts.size() ? std::min(program.line_starts[line], next) : next;
}

void insert_clearings(const Program& program, Block& block, ClearingsByBlock& clearings) {
  auto [next, last] = clearings.equal_range(&block);
  std::vector<Stmt> merged;
  for (std::size_t index = 0; index <= block.statements.size(); ++index) {
    for (; next != last && next->second.index == index; ++next)
      merged.emplace_back(std::move(next->second.statement)).at = offset_before(program, block, index);
    if (index == block.statements.size()) break;
    Stmt& kept = block.statements[index];
    for (Block& inner : kept.blocks) insert_clearings(program, inner, clearings);
    merged.push_back(kept);
  }
  block.statements = std::move(merged);
}

/// The clearings of a block come by rising index. Gives their number.
std::size_t apply_clearings(Program& program, std::vector<Clearing> clearings) {
  ClearingsByBlock by_block;
  for (Clearing& clearing : clearings) by_block.emplace(clearing.block, std::move(clearing));
  for (Method& method : program.methods) insert_clearings(program, method.body, by_block);
  program = parse(print(program), program.file);
  return by_block.size();
}

/// Keeps those with the longest way below `limit`, unless one clears a link on another's way. Gives that
/// length.
std::size_t keep_longest(std::vector<Clearing>& clearings, std::size_t limit) {
  std::size_t length = 0;
  for (const Clearing& clearing : clearings) {
    if (clearing.way.size() < limit) length = std::max(length, clearing.way.size());
  }
  std::erase_if(clearings, [&](const Clearing& clearing) { return clearing.way.size() != length; });
  std::set<Link> cleared;
  for (const Clearing& clearing : clearings) cleared.insert(clearing.link);
  std::erase_if(clearings, [&](const Clearing& clearing) {
    return std::ranges::any_of(clearing.way, [&](Link link) { return cleared.contains(link); });
  });
  return length;
}

}  // namespace

// A clearing itself needs the links and the local on its way. So the longest go first, and the program is
// analysed again with them before any shorter one is placed.
Nullified nullify(Program program) {
  Nullified result{.warnings = Analysis(program, Parameters::kUnknown).warnings()};
  for (std::size_t limit = SIZE_MAX; limit > 0;) {
    std::vector<Clearing> clearings = dead_links(Analysis(program, Parameters::kUnknown));
    limit = keep_longest(clearings, limit);
    result.links += apply_clearings(program, std::move(clearings));
  }
  std::vector<Clearing> locals = dead_locals(Analysis(program, Parameters::kUnknown));
  result.locals = apply_clearings(program, std::move(locals));
  result.text = std::move(program.text);
  return result;
}

}  // namespace heapwright::mop::liveness
