#include "heapwright/mop/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "heapwright/base/spelling.hpp"

namespace heapwright::mop {
namespace {

constexpr std::size_t kMaxWarnings = 100;

bool clears_local(const Stmt& statement) {
  return statement.kind == Stmt::Kind::kAssign && statement.operands[0].kind == Expr::Kind::kLocal &&
         statement.operands[1].kind == Expr::Kind::kNull;
}

/// `tre = null`, for `tree = null`, makes a new local and leaves the tree a root.
void warn_of_idle_locals(const Program& program, const Method& method, std::vector<std::string>& warnings) {
  std::map<std::uint32_t, Offset> idle;  // Where each is first cleared.
  for_each_statement(method.body, [&](const Stmt& statement) {
    if (clears_local(statement) && statement.operands[0].id >= method.parameter_count)
      idle.try_emplace(statement.operands[0].id, statement.operands[0].at);
  });
  if (idle.empty()) return;
  for_each_statement(method.body, [&](const Stmt& statement) {
    if (clears_local(statement)) return;
    for_each_operand(statement, [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::kLocal) idle.erase(expr.id);
    });
  });
  for (const auto& [id, at] : idle) {
    if (warnings.size() == kMaxWarnings) return;
    std::vector<std::string_view> rivals;
    for (std::size_t other = 0; other < method.locals.size(); ++other) {
      if (other != id && method.locals[other].type.is_reference())
        rivals.push_back(method.locals[other].name);
    }
    const std::string& name = method.locals[id].name;
    warnings.push_back(
        program.diagnose(at, fmt::format("warning: '{}' is a new local that is only ever null{}", name,
                                         suggestion(name, rivals))));
  }
}

void warn_of_hidden_params(const Program& program, std::vector<std::string>& warnings) {
  std::map<std::string_view, const Parameter*> unread;
  for (const Parameter& parameter : program.parameters) unread[parameter.name] = &parameter;
  for (const Method& method : program.methods) {
    if (unread.empty()) return;
    for_each_statement(method.body, [&](const Stmt& statement) {
      for_each_operand(statement, [&](const Expr& expr) {
        if (expr.kind == Expr::Kind::kParameter) unread.erase(program.parameters[expr.id].name);
      });
    });
  }
  for (const Method& method : program.methods) {
    for (const Local& local : method.locals) {
      const auto found = unread.find(local.name);
      if (found == unread.end() || warnings.size() == kMaxWarnings) continue;
      warnings.push_back(program.diagnose(
          found->second->at,
          fmt::format("warning: this param is never read: {} has its own '{}'", method.name, local.name)));
      unread.erase(found);
    }
  }
}

}  // namespace

std::vector<std::string> find_warnings(const Program& program) {
  std::vector<std::string> warnings;
  warn_of_hidden_params(program, warnings);
  for (const Method& method : program.methods) warn_of_idle_locals(program, method, warnings);
  return warnings;
}

}  // namespace heapwright::mop
