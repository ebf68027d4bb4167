#include "rewrite/context.hpp"

#include <algorithm>

namespace heapwright::rewrite {

using namespace classfile;

MethodContext::MethodContext(ClassContext& type, const Member& member, const Code& body, Level wanted)
    : owner(type),
      method(member),
      code(body),
      level(wanted),
      flow(analyze(body, type.file, member)),
      patch(body) {
  patch.new_stack = 6;  // The most that any hook's arguments take.
}

std::uint32_t MethodContext::site(Index index, std::string_view made) {
  if (lines_.empty()) lines_ = code.lines();
  const auto add = [&] {
    const Place place{owner.file.name(), method.name, owner.file.source_file(), lines_[index],
                      owner.application};
    return owner.registry.add_site(place, made);
  };
  if (!made.empty()) return add();
  std::uint32_t& number = sites_[lines_[index]];
  if (number == 0) number = add();
  return number;
}

std::uint32_t MethodContext::field(std::uint16_t constant) {
  std::uint32_t& number = owner.numbers[constant];
  if (number == 0) {
    const MemberRef ref = owner.file.pool.member(constant);
    number = owner.registry.add_field(ref.owner, ref.name, ref.descriptor);
  }
  return number;
}

unsigned MethodContext::temporaries(unsigned count) {
  const unsigned saved = level.calls ? 2 : 1;
  patch.new_locals = std::max(patch.new_locals, saved + count);
  return code.max_locals + saved;
}

void MethodContext::keep_int(unsigned local) {
  temporaries(0);
  patch.kept_ints.insert(local);
}

bool has_jdk_name(std::string_view internal_name) {
  return internal_name.starts_with("java/") || internal_name.starts_with("jdk/internal/") ||
         internal_name.starts_with("sun/");
}

}  // namespace heapwright::rewrite
