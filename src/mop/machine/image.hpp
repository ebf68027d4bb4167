#pragma once

#include "heapwright/mop/code.hpp"
#include "heapwright/trace/catalog.hpp"
#include "heapwright/trace/header.hpp"

namespace heapwright::mop {

/// HotSpot's usual one.
inline constexpr trace::Layout kLayout{.header_size = 12, .reference_size = 4, .alignment = 8};

/// What all runs of a program share: its code, and the names under which a trace shows it.
///
/// Point n is frame n + 1, and allocation n is site n + 1. A call enters a frame whose caller is its point.
/// So does a wait, as "await" or "join". The slot of a bind is the register.
struct Image {
  explicit Image(const Program& source);

  const Program& program;
  Code code;
  trace::Catalog catalog;
  bool has_requests = false;
  FrameId main_frame{};
  std::vector<FrameId> entered_frames;  ///< By point.
  std::vector<Type> types;              ///< By class id.
  std::vector<StaticId> statics;        ///< By field.
};

}  // namespace heapwright::mop
