#include "heapwright/dist/mutator.hpp"

#include "heapwright/base/error.hpp"

namespace heapwright::dist {
namespace {

/// The steps taken before the node looks for messages again.
constexpr unsigned kProgramSlice = 1024;

}  // namespace

Mutator::Mutator(Host& host, Collector& collector, Program& program)
    : host_(host),
      collector_(collector),
      marker_(collector.marker()),
      guard_(collector.guard()),
      program_(program),
      state_(host.self == 0 ? State::kRunning : State::kAway) {}

void Mutator::run() {
  if (state_ == State::kStalled && !has_finished_)
    host_.result.totals.stall_time += host_.endpoint.now() - stalled_at_;
  state_ = State::kRunning;
  for (unsigned left = kProgramSlice; left > 0; --left) {
    const Step& step = program_.current();
    if (step.node != host_.self) {
      state_ = State::kAway;
      return host_.send(step.node, {{.kind = Kind::kTurn, .number = program_.position()}});
    }
    const bool is_cut = step.op >= Step::Op::kFlip;
    if (!(is_cut ? take_cut(step) : take_step(step))) return;
    program_.advance();
    if (is_cut) return;  // The marker has been granted more work.
    host_.endpoint.spend(kEventCost);
  }
}

bool Mutator::take_step(const Step& step) {
  switch (step.op) {
    case Step::Op::kAllocate: return allocate(step);
    case Step::Op::kLoad: return load(step.object, step.slot, 1);
    case Step::Op::kStore: return acquire(step.target) && store(step.object, step.slot, {&step.target, 1});
    case Step::Op::kCopy: return copy(step);
    case Step::Op::kRootAdd:
      if (!acquire(step.object)) return false;
      ++host_.roots.try_emplace(step.object.id(), Host::Root{step.object}).first->second.count;
      return true;
    case Step::Op::kRootDrop: drop_root(step.object); return true;
    default: return access(step.object);
  }
}

bool Mutator::take_cut(const Step& step) {
  const Moment& moment = program_.moment(step);
  if (step.op == Step::Op::kWave) {
    collector_.start_wave(moment);
    return true;
  }
  if (step.op == Step::Op::kFinish && !std::exchange(has_finished_, true)) {
    host_.result.totals.time = host_.endpoint.now();
    host_.result.totals.reachable = moment.live;
  }
  if (marker_.is_active()) {
    state_ = State::kStalled;
    stalled_at_ = host_.endpoint.now();
    collector_.hurry(moment);
    return false;
  }
  if (step.op == Step::Op::kStop) {
    state_ = State::kAway;
    collector_.stop();
  } else {
    collector_.start_cycle(moment);
  }
  return true;
}

bool Mutator::allocate(const Step& step) {
  if (!host_.owns(step.object))
    return request(
        {{.kind = Kind::kAllocate, .slot = step.count, .object = step.object, .number = step.size}});
  create(step.object, step.size, step.count);
  return true;
}

bool Mutator::access(Ref ref) {
  guard_.account_for(ref);
  return host_.owns(ref) || request({{.kind = Kind::kAccess, .object = marker_.send_out(ref)}});
}

bool Mutator::load(Ref holder, std::uint32_t slot, std::uint32_t count) {
  guard_.account_for(holder);
  if (!host_.owns(holder))
    return request(
        {{.kind = Kind::kLoad, .slot = slot, .object = marker_.send_out(holder), .number = count}});
  Object* object = holder_of(holder, slot, count);
  loaded_.resize(count);
  for (Ref& ref : loaded_) {
    ref = object == nullptr ? Ref() : guard_.load(*object, slot++);
    guard_.note_loaded(ref);
  }
  return true;
}

bool Mutator::store(Ref holder, std::uint32_t slot, std::span<const Ref> targets) {
  guard_.account_for(holder);
  if (!host_.owns(holder)) {
    Message message{{.kind = Kind::kStore, .slot = slot, .object = marker_.send_out(holder)}};
    const std::span<Ref> room = message.make_room(targets.size());
    for (std::size_t index = 0; index < room.size(); ++index) room[index] = marker_.send_out(targets[index]);
    return request(std::move(message));
  }
  if (Object* object = holder_of(holder, slot, targets.size())) {
    for (const Ref target : targets) guard_.store(*object, slot++, target);
  }
  return true;
}

bool Mutator::copy(const Step& step) {
  if (!std::exchange(is_mid_copy_, true) && !load(step.target, step.index, step.count)) return false;
  is_mid_copy_ = false;
  return store(step.object, step.slot, loaded_);
}

// A thread in a trace can come by a reference without any message, so its owner may have to be told.
bool Mutator::acquire(Ref ref) {
  if (!marker_.may_hold(ref)) return request({{.kind = Kind::kEnter, .object = ref}});
  guard_.account_for(ref);
  return true;
}

void Mutator::drop_root(Ref ref) {
  const auto root = host_.roots.find(ref.id());
  if (root == host_.roots.end()) fail("a thread drops a root to object {} that it does not have", ref.id());
  if (--root->second.count == 0) host_.roots.erase(root);
}

bool Mutator::request(Message&& message) {
  state_ = State::kAwaitingReply;
  requested_ = message.header.kind;
  const NodeId owner = message.header.object.home();
  host_.send(owner, std::move(message));
  return false;
}

void Mutator::take(Message& message) {
  if (message.header.kind == Kind::kTurn) {
    program_.seek(message.header.number);
    state_ = State::kRunning;
  } else if (message.header.kind == Kind::kReply) {
    take_reply(message);
  } else {
    serve(message);
  }
}

void Mutator::take_reply(Message& reply) {
  state_ = State::kRunning;
  loaded_.clear();
  for (const Ref wire : reply.references()) loaded_.push_back(marker_.take_in(wire));
  if (requested_ == Kind::kLoad) {
    for (const Ref ref : loaded_) guard_.note_loaded(ref);
  }
  if (requested_ == Kind::kEnter || is_mid_copy_) return;
  program_.advance();
  host_.endpoint.spend(kEventCost);
}

void Mutator::serve(Message& message) {
  const Header& header = message.header;
  Message reply{{.kind = Kind::kReply}};
  std::uint32_t slot = header.slot;
  if (header.kind == Kind::kAllocate) create(header.object, header.number, header.slot);
  if (header.kind == Kind::kAllocate || header.kind == Kind::kEnter) {
    reply.header.value = marker_.send_out(header.object);
  } else if (header.kind == Kind::kAccess) {
    if (Object* object = host_.space.find(marker_.take_in(header.object).id())) host_.space.enter(*object);
  } else {
    const bool loads = header.kind == Kind::kLoad;
    Object* holder =
        holder_of(marker_.take_in(header.object), slot, loads ? header.number : message.references().size());
    if (holder != nullptr) host_.space.enter(*holder);
    if (loads) {
      for (Ref& wire : reply.make_room(header.number))
        wire = holder == nullptr ? Ref() : marker_.send_out(guard_.load(*holder, slot++));
    } else if (holder != nullptr) {
      for (const Ref wire : message.references()) guard_.store(*holder, slot++, marker_.take_in(wire));
    }
  }
  host_.send(header.from, std::move(reply));
}

void Mutator::create(Ref ref, Bytes size, std::uint32_t slots) {
  marker_.born(host_.space.allocate(ref.id(), size, slots));
}

Object* Mutator::holder_of(Ref ref, std::uint64_t slot, std::uint64_t count) {
  Object* object = host_.space.find(ref.id());
  if (object == nullptr || slot + count <= object->slots.size()) return object;
  if (ref != kStatics) fail("object {} has no reference slot {}", ref.id(), slot + count - 1);
  object->slots.resize(slot + count);
  return object;
}

}  // namespace heapwright::dist
