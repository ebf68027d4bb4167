#pragma once

// Protocol Buffers messages as plain structs. A struct's members are listed once, in a function
//
//     void members(auto& visit, Like<Point> auto& point) { visit(1, point.x); visit(2, point.y); }
//
// in the struct's namespace, and that list drives both directions. Members may be integers, enumerations,
// strings, other such structs, and vectors, maps and optionals of those.

#include <limits>
#include <map>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace heapwright {

/// `Plain`, const or not.
template <typename T, typename Plain>
concept Like = std::is_same_v<std::remove_const_t<T>, Plain>;

namespace message {

/// What decoding throws.
using Invalid = protozero::exception;

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept Text = std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;

template <typename Key, typename Value>
void members(auto& visit, std::pair<Key, Value>& pair) {
  visit(1, pair.first);
  visit(2, pair.second);
}
template <typename Key, typename Value>
void members(auto& visit, const std::pair<Key, Value>& pair) {
  visit(1, pair.first);
  visit(2, pair.second);
}

template <typename T>
std::string encode(const T& value);
template <typename T>
T decode(std::string_view bytes);

class Encoder {
 public:
  explicit Encoder(std::string& out) : writer_(out) {}

  template <typename T>
  void operator()(std::uint32_t tag, const T& value) {
    if constexpr ((Number<T> && !std::is_same_v<T, bool>) || Text<T>) {  // A flag may default to true.
      if (value == T{}) return;
    }
    put(tag, value);
  }
  template <typename T>
  void operator()(std::uint32_t tag, const std::optional<T>& value) {
    if (value) put(tag, *value);
  }
  template <typename T>
  void operator()(std::uint32_t tag, const std::vector<T>& values) {
    for (const T& value : values) put(tag, value);
  }
  template <typename Key, typename Value>
  void operator()(std::uint32_t tag, const std::map<Key, Value>& values) {
    for (const auto& entry : values) put(tag, entry);
  }

 private:
  template <typename T>
  void put(std::uint32_t tag, const T& value) {
    if constexpr (Number<T>) {
      writer_.add_uint64(tag, static_cast<std::uint64_t>(value));
    } else if constexpr (Text<T>) {
      writer_.add_bytes(tag, value.data(), value.size());
    } else {
      writer_.add_message(tag, encode(value));
    }
  }

  protozero::pbf_writer writer_;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : reader_(bytes.data(), bytes.size()) {}

  /// Unknown tags are skipped.
  template <typename T>
  void fill(T& value) {
    while (reader_.next()) {
      taken_ = false;
      members(*this, value);
      if (!taken_) reader_.skip();
    }
  }

  template <typename T>
  void operator()(std::uint32_t tag, T& member) {
    if (taken_ || tag != reader_.tag()) return;
    taken_ = true;
    take(member);
  }

 private:
  template <typename T>
  void take(std::optional<T>& value) {
    take(value.emplace());
  }
  template <typename T>
  void take(std::vector<T>& values) {
    take(values.emplace_back());
  }
  template <typename Key, typename Value>
  void take(std::map<Key, Value>& values) {
    std::pair<Key, Value> entry;
    take(entry);
    values.insert(std::move(entry));
  }
  template <typename T>
  void take(T& value) {
    using protozero::pbf_wire_type;
    if (reader_.wire_type() != (Number<T> ? pbf_wire_type::varint : pbf_wire_type::length_delimited)) {
      throw protozero::unknown_pbf_wire_type_exception();
    }
    if constexpr (Number<T>) {
      const std::uint64_t number = reader_.get_uint64();
      value = static_cast<T>(number);
      if (static_cast<std::uint64_t>(value) != number) throw protozero::varint_too_long_exception();
    } else {
      const auto view = reader_.get_view();
      if constexpr (Text<T>) {
        value = T(view.data(), view.size());
      } else {
        value = decode<T>({view.data(), view.size()});
      }
    }
  }

  protozero::pbf_reader reader_;
  bool taken_ = false;
};

template <typename T>
std::string encode(const T& value) {
  std::string out;
  Encoder encoder(out);
  members(encoder, value);
  return out;
}

/// A `std::string_view` member points into `bytes`.
template <typename T>
T decode(std::string_view bytes) {
  T value{};
  Decoder(bytes).fill(value);
  return value;
}

}  // namespace message
}  // namespace heapwright
