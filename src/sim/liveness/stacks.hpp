#pragma once

#include <map>
#include <vector>

#include "heapwright/mop/liveness/automaton.hpp"
#include "heapwright/sim/liveness/knowledge.hpp"

namespace heapwright::sim {

/// The frames and statics of a running MOP program, as a real collector would find them.
class Stacks {
 public:
  struct Root {
    ObjectId object;
    mop::liveness::Demand demand;
    mop::liveness::Context context;
  };

  explicit Stacks(const AnalyzedProgram& program);

  void on_event(const trace::Event& event);

  // These hold at an allocation.
  [[nodiscard]] std::vector<Root> roots() const;
  [[nodiscard]] mop::liveness::Future future() const;

 private:
  using Place = mop::liveness::Place;

  struct Frame {
    Place resume;
    Place call;  // Or spawn, that made it. Main has none.
    std::size_t base;
    std::uint32_t size;
    mop::Register awaited = mop::kNoRegister;  // It is assigned before the frame goes on.
  };
  struct Stack {
    std::vector<Frame> frames;
    std::vector<ObjectId> registers;
    bool is_waiting = false;
  };

  void enter(const trace::Event& call);
  void stop_at(Stack& stack, Place place) const;

  const mop::Image& image_;
  const mop::liveness::Analysis& analysis_;
  std::map<ThreadId, Stack> stacks_;
  ThreadId spawner_{};
  std::vector<Root> statics_;  // By the trace's number.
};

}  // namespace heapwright::sim
