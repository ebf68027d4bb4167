#include "heapwright/mop/liveness/control_flow.hpp"

#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/mop/machine/arithmetic.hpp"

namespace heapwright::mop::liveness {
namespace {

void measure_block(const ControlFlow& flow, const Block& block, Place& next,
                   std::unordered_map<const Stmt*, Extent>& extents) {
  for (const Stmt& statement : block.statements) {
    const auto pass_own = [&] {
      while (flow.at(next).statement == &statement) ++next;
    };
    const Place begin = next;
    pass_own();
    for (const Block& inner : statement.blocks) {
      measure_block(flow, inner, next, extents);
      pass_own();
    }
    extents[&statement] = {begin, next};
  }
}

}  // namespace

ControlFlow::ControlFlow(const Program& source, Parameters parameters)
    : program(source), code(lower(source)), parameters_(parameters), callers_(source.methods.size()) {
  for (std::uint32_t method = 0; method < code.routines.size(); ++method) {
    entries_.push_back(static_cast<Place>(steps_.size()));
    for (const Instruction& instruction : code.routines[method].instructions) add_step(method, instruction);
  }
  entries_.push_back(static_cast<Place>(steps_.size()));
  reachable_ = spread({&entries_[program.main], 1}, {});
  for (Place place = 0; place < size(); ++place) {
    if (reachable_[place] && at(place).opcode == Opcode::kCall) callers_[at(place).expr->id].push_back(place);
  }
  find_threads();
}

void ControlFlow::add_step(std::uint32_t method, const Instruction& instruction) {
  Step& step = steps_.emplace_back(Step{&instruction, method});
  std::optional<bool> jumps;  // Unset if it may go either way.
  switch (instruction.opcode) {
    case Opcode::kReturn: step.falls_through = false; return;
    case Opcode::kJump: jumps = true; break;
    case Opcode::kJumpUnless:
      if (const auto holds = constant(*instruction.expr)) jumps = *holds == 0;
      break;
    case Opcode::kLoopStart: {
      const std::vector<Expr>& operands = instruction.statement->operands;
      const auto from = constant(operands[1]);
      const auto to = constant(operands[2]);
      const auto stride = constant(operands[3]);
      if (from && to && stride) jumps = *stride > 0 ? *from >= *to : *from <= *to;
      break;
    }
    case Opcode::kLoopNext: break;
    default: return;
  }
  if (jumps.value_or(true)) step.target = entry(method) + instruction.id;
  step.falls_through = !jumps.value_or(false);
}

std::optional<std::int64_t> ControlFlow::constant(const Expr& expr) const {
  bool varies = false;
  const auto look = [&](const Expr& part) {
    varies = varies || part.kind == Expr::Kind::kLocal ||
             (part.kind == Expr::Kind::kParameter && parameters_ == Parameters::kUnknown);
  };
  look(expr);
  for_each_operand(expr, look);
  if (varies) return std::nullopt;
  try {
    const std::int64_t unread = 0;
    return evaluate(program, expr, &unread);
  } catch (const Error&) {  // The fault is for a run to report, if one gets there.
    return std::nullopt;
  }
}

void ControlFlow::find_threads() {
  std::vector<Place> children;
  std::vector<Place> parents;
  for (Place place = 0; place < size(); ++place) {
    if (!reachable_[place] || at(place).opcode != Opcode::kSpawn) continue;
    children.push_back(entry(at(place).expr->id));
    parents.push_back(place + 1);
  }
  parallel_future_ = spread(children, parents);

  // If only the first thread spawns, it is alone again after a join.
  const Future of_children = spread(children, {});
  std::vector<bool> joins(size());
  if (std::ranges::none_of(parents, [&](Place next) { return of_children[next - 1]; })) {
    for (Place place = 0; place < size(); ++place)
      joins[place] = at(place).opcode == Opcode::kJoin && !of_children[place];
  }
  parallel_ = spread(children, parents, joins);
}

Future ControlFlow::spread(std::span<const Place> inner, std::span<const Place> outer,
                           const std::vector<bool>& barriers) const {
  Future seen(size());
  std::vector<Place> returned_to;
  std::vector<Place> entered(inner.begin(), inner.end());
  std::vector<bool> left(callers_.size());
  // The outer walk goes first: it does all that the inner one would do at a place, and more.
  const auto walk = [&](std::vector<Place>& pending, bool climbs) {
    while (!pending.empty()) {
      Place place = pending.back();
      pending.pop_back();
      for (; !seen[place]; ++place) {
        seen[place] = true;
        const Step& step = steps_[place];
        if (enters_method(*step.instruction)) entered.push_back(entry(step.instruction->expr->id));
        if (step.target != kNowhere) pending.push_back(step.target);
        if (climbs && step.instruction->opcode == Opcode::kReturn && !left[step.method]) {
          left[step.method] = true;
          for (const Place call : callers_[step.method]) {
            returned_to.push_back(call);
            pending.push_back(call + 1);
          }
        }
        if (!step.falls_through || (!barriers.empty() && barriers[place])) break;
      }
    }
  };
  std::vector<Place> climbing(outer.begin(), outer.end());
  walk(climbing, true);
  walk(entered, false);
  for (const Place call : returned_to) seen[call] = true;
  return seen;
}

Future ControlFlow::future_of_stacks(std::span<const Place> resumes, std::span<const Place> calls) const {
  Future future = spread(resumes, {});
  for (const Place call : calls) future[call] = true;
  return future;
}

Future ControlFlow::future_at(Place place) const {
  Future future = spread({}, {&place, 1});
  if (!is_parallel(place)) return future;
  for (Place each = 0; each < size(); ++each) future[each] = future[each] || parallel_future_[each];
  return future;
}

std::span<const Register> ControlFlow::arguments(Place call) const {
  return std::span(code.routines[method_of(call)].arguments)
      .subspan(at(call).id, at(call).expr->operands.size());
}

std::unordered_map<const Stmt*, Extent> ControlFlow::extents() const {
  std::unordered_map<const Stmt*, Extent> extents;
  for (std::uint32_t method = 0; method < program.methods.size(); ++method) {
    Place next = entry(method);
    measure_block(*this, program.methods[method].body, next, extents);
  }
  return extents;
}

}  // namespace heapwright::mop::liveness
