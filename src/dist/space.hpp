#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "heapwright/base/huge_pages.hpp"
#include "heapwright/base/units.hpp"
#include "heapwright/dist/barrier.hpp"
#include "heapwright/dist/id_table.hpp"
#include "heapwright/dist/reference.hpp"

namespace heapwright::dist {

/// An object belongs to the card on which it starts. A larger one than a card lives apart, and has a card for
/// each `kSlotsPerCard` of its slots.
inline constexpr Bytes kCardSize = 512;
inline constexpr std::uint32_t kSlotsPerCard = 128;

/// It fills one cache line, with the slots of a small object.
struct Object {
  std::uint64_t id = 0;
  Bytes size = 0;
  boost::container::small_vector<Ref, 2> slots;
  std::uint32_t card = 0;
  Colour colour = kWhite;
  bool in_use = false;
  bool entering = false;    ///< A reference to it has left this space.
  bool remembered = false;  ///< It is in the remembered set, as an object.
};

static_assert(sizeof(Object) == 64);

/// One node's objects, in cells that are in address order. A new object takes a free cell of its size, or
/// else the next address.
class Space {
 public:
  /// Null if it has been freed. Valid until the next `allocate` or `sweep`.
  Object* find(std::uint64_t id) {
    const std::uint32_t* cell = cell_of_.find(id);
    return cell == nullptr ? nullptr : &cells_[*cell - 1];
  }
  Object& allocate(std::uint64_t id, Bytes size, std::uint32_t slots);
  void enter(Object& object);

  /// Frees the white objects and whitens the rest. Gives how many it freed.
  std::uint64_t sweep();
  /// Slides the objects together, which changes their cards. Gives the bytes moved.
  Bytes compact();

  /// With the free ones. An object's place here changes only in `compact`.
  std::span<Object> cells() { return cells_; }
  [[nodiscard]] std::uint32_t place_of(const Object& object) const { return &object - cells_.data(); }
  std::span<Object> cells_on(std::uint32_t card);

  [[nodiscard]] std::uint64_t object_count() const { return object_count_; }
  [[nodiscard]] std::uint64_t entering_peak() const { return entering_peak_; }
  /// With the free cells.
  [[nodiscard]] Bytes footprint_peak() const { return footprint_peak_; }

 private:
  static constexpr Bytes kGrain = 8;
  static constexpr std::size_t kLargeClass = kCardSize / kGrain + 1;

  static std::size_t class_of(Bytes size) {
    return size > kCardSize ? kLargeClass : (size + kGrain - 1) / kGrain;
  }
  static Bytes bytes_apart(Bytes size) { return size > kCardSize ? size - kCardSize : 0; }
  /// Gives the cell the next address.
  void place(std::uint32_t cell);

  HugeVector<Object> cells_;
  IdTable<std::uint32_t> cell_of_;  // Counting from 1.
  std::uint64_t object_count_ = 0;
  std::array<std::vector<std::uint32_t>, kLargeClass + 1> free_cells_;
  std::vector<std::uint32_t> first_cell_;  // By card.
  Bytes top_ = 0;
  Bytes apart_ = 0;
  Bytes footprint_peak_ = 0;
  std::uint64_t entering_ = 0;
  std::uint64_t entering_peak_ = 0;
};

}  // namespace heapwright::dist
