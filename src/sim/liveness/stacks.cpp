#include "heapwright/sim/liveness/stacks.hpp"

namespace heapwright::sim {

Stacks::Stacks(const AnalyzedProgram& program)
    : image_(program.image), analysis_(program.analysis), statics_(image_.catalog.statics.size()) {
  for (std::uint32_t field = 0; field < image_.statics.size(); ++field) {
    if (image_.statics[field] == StaticId::kNone) continue;
    statics_[raw(image_.statics[field])].demand =
        analysis_.readers(analysis_.aliases.link(mop::liveness::Aliases::kStatics, field));
  }
}

void Stacks::on_event(const trace::Event& event) {
  using trace::Op;
  switch (event.op) {
    case Op::kStaticStore: statics_[raw(event.field())].object = event.target(); break;
    case Op::kThreadStart: spawner_ = event.thread; break;
    case Op::kThreadEnd: stacks_.erase(event.thread); break;
    case Op::kCall: enter(event); break;
    case Op::kAllocate: {
      const mop::Point point = image_.code.points[image_.code.allocations[allocation_of(event.site())]];
      stop_at(stacks_[event.thread], analysis_.flow.place_of(point));
      break;
    }
    case Op::kBind: {
      Stack& stack = stacks_[event.thread];
      stack.registers[stack.frames.back().base + event.slot] = event.object;
      stack.frames.back().awaited = mop::kNoRegister;
      break;
    }
    case Op::kReturn:
      if (Stack& stack = stacks_[event.thread]; !std::exchange(stack.is_waiting, false)) {
        stack.registers.resize(stack.frames.back().base);
        stack.frames.pop_back();
      }
      break;
    default: break;
  }
}

void Stacks::stop_at(Stack& stack, Place place) const {
  stack.frames.back().resume = place + 1;
  stack.frames.back().awaited = analysis_.flow.at(place).to;
}

void Stacks::enter(const trace::Event& call) {
  Stack& stack = stacks_[call.thread];
  std::uint32_t method = image_.program.main;
  Place place = mop::liveness::kNowhere;
  if (const FrameId caller = image_.catalog.frames[FrameId{call.index}].caller; caller != FrameId::kNone) {
    place = analysis_.flow.place_of(image_.code.points[raw(caller) - 1]);
    const mop::Instruction& instruction = analysis_.flow.at(place);
    stop_at(instruction.opcode == mop::Opcode::kSpawn ? stacks_[spawner_] : stack, place);
    stack.is_waiting = !mop::liveness::enters_method(instruction);
    if (stack.is_waiting) return;
    method = instruction.expr->id;
  }
  const std::uint32_t size = image_.code.routines[method].register_count;
  stack.frames.push_back({analysis_.flow.entry(method), place, stack.registers.size(), size});
  stack.registers.resize(stack.registers.size() + size);
}

std::vector<Stacks::Root> Stacks::roots() const {
  std::vector<Root> roots;
  for (const Root& root : statics_) {
    if (root.object != ObjectId::kNull) roots.push_back(root);
  }
  for (const auto& [thread, stack] : stacks_) {
    mop::liveness::Context context;
    for (const Frame& frame : stack.frames) {
      context = {frame.call, context.inner};
      for (mop::Register each = 0; each < frame.size; ++each) {
        const ObjectId object = stack.registers[frame.base + each];
        if (object == ObjectId::kNull) continue;
        roots.push_back(
            {object, each == frame.awaited ? mop::liveness::kNoDemand : analysis_.demand(frame.resume, each),
             context});
      }
    }
  }
  return roots;
}

mop::liveness::Future Stacks::future() const {
  std::vector<Place> resumes;
  std::vector<Place> calls;
  for (const auto& [thread, stack] : stacks_) {
    for (const Frame& frame : stack.frames) {
      resumes.push_back(frame.resume);
      if (frame.call != mop::liveness::kNowhere) calls.push_back(frame.call);
    }
  }
  return analysis_.flow.future_of_stacks(resumes, calls);
}

}  // namespace heapwright::sim
