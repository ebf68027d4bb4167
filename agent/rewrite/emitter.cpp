#include "rewrite/emitter.hpp"

#include "classfile/descriptor.hpp"

namespace heapwright::rewrite {

using namespace classfile;

Emitter& Emitter::ops(std::initializer_list<Opcode> opcodes) {
  for (const Opcode op : opcodes) put1(code_, op);
  return *this;
}

Emitter& Emitter::with_constant(Opcode op, std::uint16_t index) {
  put1(code_, op);
  put2(code_, index);
  return *this;
}

Emitter& Emitter::push(std::uint32_t number) {
  if (number <= 5) return ops({static_cast<Opcode>(kIconst0 + number)});
  if (number <= 0x7fff) return with_constant(kSipush, static_cast<std::uint16_t>(number));
  return with_constant(kLdcW, pool_.add_integer(number));
}

Emitter& Emitter::load(std::string_view type, unsigned local) { return with_local(kIload, type, local); }

Emitter& Emitter::store(std::string_view type, unsigned local) { return with_local(kIstore, type, local); }

Emitter& Emitter::with_local(Opcode first, std::string_view type, unsigned local) {
  // Each family of opcodes runs int, long, float, double, reference.
  const std::size_t found = std::string_view("IJFD").find(type[0]);
  std::size_t kind = found == std::string_view::npos ? 0 : found;
  if (is_reference(type)) kind = 4;
  if (local < 4) {
    put1(code_, (first == kIload ? kIload0 : kIstore0) + 4 * kind + local);
  } else if (local <= 0xff) {
    put1(code_, first + kind);
    put1(code_, local);
  } else {
    put1(code_, kWide);
    put1(code_, first + kind);
    put2(code_, local);
  }
  return *this;
}

Emitter& Emitter::call(const Hook& hook) {
  std::uint16_t& constant = hooks_[&hook];
  if (constant == 0) {
    std::string descriptor;
    for (const char& letter : hook.signature) {
      descriptor += letter == 'O' ? "Ljava/lang/Object;" : std::string_view(&letter, 1);
    }
    constant = pool_.add_method(kHooksClass, hook.name, descriptor);
  }
  return with_constant(kInvokestatic, constant);
}

}  // namespace heapwright::rewrite
