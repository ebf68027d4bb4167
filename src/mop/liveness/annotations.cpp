#include "heapwright/mop/liveness/annotations.hpp"

#include <algorithm>
#include <set>

#include "heapwright/mop/code.hpp"
#include "heapwright/mop/printer.hpp"

namespace heapwright::mop::liveness {
namespace {

bool is_liveness_mark(const Annotation& annotation) { return annotation.name == "liveness"; }

}  // namespace

std::vector<bool> annotated_allocations(const Program& program) {
  const auto has_mark = [](const auto& item) {
    return std::ranges::any_of(item.annotations, is_liveness_mark);
  };
  std::set<const Stmt*> marked;
  for (const Method& method : program.methods) {
    for_each_statement(method.body, [&](const Stmt& statement) {
      if (!has_mark(method) && !has_mark(statement) && !marked.contains(&statement)) return;
      marked.insert(&statement);
      for (const Block& block : statement.blocks) {
        for (const Stmt& inner : block.statements) marked.insert(&inner);
      }
    });
  }
  const Code code = lower(program);
  std::vector<bool> chosen;
  for (const std::uint32_t point : code.allocations) {
    const Instruction& made = code.at(code.points[point]);
    const Type type = made.expr->type;
    chosen.push_back(marked.contains(made.statement) ||
                     (!type.is_array() && has_mark(program.classes[type.base])));
  }
  return chosen;
}

std::string annotate_allocations(Program program, const std::vector<bool>& chosen) {
  const Code code = lower(program);
  std::set<const Stmt*> marked;
  for (std::size_t allocation = 0; allocation < chosen.size(); ++allocation) {
    if (chosen[allocation]) marked.insert(code.at(code.points[code.allocations[allocation]]).statement);
  }
  for (Class& type : program.classes) std::erase_if(type.annotations, is_liveness_mark);
  for (Method& method : program.methods) {
    std::erase_if(method.annotations, is_liveness_mark);
    for_each_statement(method.body, [&](Stmt& statement) {
      std::erase_if(statement.annotations, is_liveness_mark);
      if (marked.contains(&statement)) statement.annotations.push_back({"liveness"});
    });
  }
  return print(program);
}

}  // namespace heapwright::mop::liveness
