#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>

#include "classfile/constant_pool.hpp"
#include "classfile/opcodes.hpp"
#include "rewrite/hooks.hpp"

namespace heapwright::rewrite {

/// The constants that name hooks in one class.
using HookConstants = std::unordered_map<const Hook*, std::uint16_t>;

/// Appends bytecode to a piece of a patch.
class Emitter {
 public:
  Emitter(std::string& code, classfile::ConstantPool& pool, HookConstants& hooks)
      : code_(code), pool_(pool), hooks_(hooks) {}

  Emitter& ops(std::initializer_list<classfile::Opcode> opcodes);
  Emitter& with_constant(classfile::Opcode op, std::uint16_t index);
  Emitter& push(std::uint32_t number);
  Emitter& load(std::string_view type, unsigned local);
  Emitter& store(std::string_view type, unsigned local);
  Emitter& self() { return load("L", 0); }
  Emitter& call(const Hook& hook);

 private:
  Emitter& with_local(classfile::Opcode first, std::string_view type, unsigned local);

  std::string& code_;
  classfile::ConstantPool& pool_;
  HookConstants& hooks_;
};

}  // namespace heapwright::rewrite
