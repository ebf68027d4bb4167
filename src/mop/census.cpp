#include <boost/unordered/unordered_flat_map.hpp>

#include "heapwright/mop/interpreter.hpp"
#include "heapwright/mop/machine/machine.hpp"

namespace heapwright::mop {
namespace {

/// The walk that shape.hpp defines.
class ShapeWalk {
 public:
  ShapeWalk(Machine& machine, std::span<const Memory::Ref> locals) {
    Memory& memory = machine.memory();
    for (const Memory::Ref root : machine.statics()) meet(root);
    for (const Memory::Ref root : locals) meet(root);
    for (std::size_t next = 0; next < objects.size(); ++next) {
      const Memory::Ref object = objects[next];
      const trace::Class& type = machine.catalog().classes[memory.type(object)];
      hash_.add(type_tag(type.name));
      if (type.kind != trace::ClassKind::kInstance) hash_.add(memory.length(object));
      std::uint32_t slot = 0;
      for (const Memory::Ref target : memory.slots(object)) {
        if (keeps_alive(type.strength(slot++))) meet(target);
      }
    }
  }

  [[nodiscard]] Shape shape(std::uint32_t line) const { return {line, objects.size(), hash_.value()}; }

  std::vector<Memory::Ref> objects;

 private:
  void meet(Memory::Ref object) {
    const auto [found, is_new] = numbers_.try_emplace(object, static_cast<std::uint32_t>(objects.size() + 1));
    if (is_new) objects.push_back(object);
    hash_.add(found->second);
  }

  boost::unordered_flat_map<Memory::Ref, std::uint32_t> numbers_{{0, 0}};
  ShapeHash hash_;
};

}  // namespace

Census take_census(const Program& program, std::uint64_t seed, const Progress& progress) {
  const Image image(program);
  Machine machine(image, seed, trace::kAllocations);
  machine.names_threads = false;
  Census census;
  machine.on_checkpoint = [&](const Stmt& statement, const std::vector<Memory::Ref>& locals) {
    census.checkpoints.push_back(ShapeWalk(machine, locals).shape(program.line_of(statement.at)));
  };
  std::vector<TypeCount> counts(image.types.size());
  for (bool running = true; running;) {
    running = machine.advance();
    for (const trace::Event& allocation : machine.take_events())
      ++counts[raw(image.catalog.sites[allocation.site()].type)].objects;
    progress(machine.fraction());
  }
  const ShapeWalk end(machine, {});
  census.checkpoints.push_back(end.shape(0));
  census.live_objects_at_end = end.objects.size();
  for (const Memory::Ref object : end.objects) ++counts[raw(machine.memory().type(object))].live_at_end;
  for (std::size_t id = 0; id < counts.size(); ++id) {
    if (counts[id].objects == 0) continue;
    census.types.push_back({image.types[id], counts[id].objects, counts[id].live_at_end});
    census.objects += counts[id].objects;
  }
  return census;
}

}  // namespace heapwright::mop
