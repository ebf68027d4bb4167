#pragma once

// Big-endian reading and writing, as class files need.

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace heapwright::classfile {

/// The bytes are not a valid class file, or a rewritten one would pass a limit of the format.
class Unrewritable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Input {
 public:
  explicit Input(std::string_view bytes) : bytes_(bytes) {}

  std::string_view take(std::size_t count) {
    if (count > bytes_.size()) throw Unrewritable("the class file is cut short");
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return taken;
  }
  std::uint8_t u1() { return static_cast<std::uint8_t>(number(1)); }
  std::uint16_t u2() { return static_cast<std::uint16_t>(number(2)); }
  std::uint32_t u4() { return number(4); }
  std::int32_t s2() { return static_cast<std::int16_t>(u2()); }
  std::int32_t s4() { return static_cast<std::int32_t>(u4()); }

  [[nodiscard]] std::string_view rest() const { return bytes_; }

 private:
  std::uint32_t number(std::size_t width) {
    std::uint32_t value = 0;
    for (const char byte : take(width)) value = value << 8 | static_cast<std::uint8_t>(byte);
    return value;
  }

  std::string_view bytes_;
};

inline void put1(std::string& out, std::size_t value) { out += static_cast<char>(value); }

inline void put2(std::string& out, std::size_t value) {
  if (value > 0xffff) throw Unrewritable("it would pass a 16-bit limit of the class file format");
  put1(out, value >> 8);
  put1(out, value);
}

inline void put4(std::string& out, std::size_t value) {
  put2(out, value >> 16 & 0xffff);
  put2(out, value & 0xffff);
}

}  // namespace heapwright::classfile
