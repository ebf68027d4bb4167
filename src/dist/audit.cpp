#include "heapwright/dist/audit.hpp"

namespace heapwright::dist {

void Audit::read_deaths(std::uint64_t objects) {
  while (!ended_) {
    for (; !unread_.empty(); unread_ = unread_.subspan(1)) {
      const trace::Event& event = unread_.front();
      if (event.op == trace::Op::kAllocate) {
        if (allocated_ >= objects) return;
        ++allocated_;
      } else if (event.op == trace::Op::kDeath && concerns_(raw(event.object))) {
        died_after_.insert(raw(event.object), allocated_);
      }
    }
    unread_ = source_->next();
    ended_ = unread_.empty();
  }
}

void Audit::check_sweep(Host& host, bool is_global) {
  read_deaths(host.stamp.objects);
  for (const Object& object : host.space.cells()) {
    if (!object.in_use) continue;
    const std::uint64_t death = died_after_.get(object.id);
    if (object.colour == kWhite) {
      if (death == 0 || death > host.stamp.objects) ++host.counts().lost_objects;
      if (death != 0) died_after_.erase(object.id);
    } else if (is_global && death != 0 && death <= host.stamp.flip) {
      ++host.counts().overdue_objects;
    }
  }
}

}  // namespace heapwright::dist
