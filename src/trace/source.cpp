#include "heapwright/trace/source.hpp"

#include "heapwright/base/error.hpp"

namespace heapwright::trace {

void Source::reject(const Event& event, const std::string& cause) const {
  fail("{}: {}", locate(event), cause);
}

}  // namespace heapwright::trace
