#include "heapwright/sim/collectors.hpp"

#include <array>
#include <vector>

#include "heapwright/base/error.hpp"
#include "heapwright/base/spelling.hpp"

namespace heapwright::sim {

// Each is in the file of its name under collectors/.
CollectorType mark_sweep();
CollectorType mark_compact();
CollectorType semispace();
CollectorType generational();
CollectorType immix();
CollectorType refcount();
CollectorType thread_local_heaps();
CollectorType concurrent();
CollectorType regions();
CollectorType sogc();
CollectorType liveness();
CollectorType liveness_oracle();

std::span<const CollectorType> collector_types() {
  static const std::array types{mark_sweep(), mark_compact(),       semispace(),  generational(), immix(),
                                refcount(),   thread_local_heaps(), concurrent(), regions(),      sogc()};
  return types;
}

std::span<const CollectorType> all_collector_types() {
  static const std::vector types = [] {
    std::vector<CollectorType> all(collector_types().begin(), collector_types().end());
    all.insert(all.end(), {liveness(), liveness_oracle()});
    return all;
  }();
  return types;
}

const CollectorType& find_collector(std::string_view name) {
  std::vector<std::string_view> names;
  for (const CollectorType& type : all_collector_types()) {
    if (type.name == name) return type;
    names.push_back(type.name);
  }
  fail("{}", no_such("collector", name, names));
}

}  // namespace heapwright::sim
