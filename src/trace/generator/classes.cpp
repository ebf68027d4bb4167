#include "heapwright/trace/generator/classes.hpp"

#include <fmt/core.h>

namespace heapwright::trace::generator {
namespace {

Class make_class(const Type& type, ClassId id) {
  Class made{.name = std::string(type.name), .kind = type.kind, .base_size = kLayout.header_size};
  if (type.kind != ClassKind::kInstance) {
    made.element_size = type.bytes;
    return made;
  }
  made.application = true;
  for (std::uint32_t slot = 0; slot < type.references; ++slot) {
    made.references.push_back({fmt::format("link{}", slot), "java.lang.Object", id, made.base_size});
    made.base_size += kLayout.reference_size;
  }
  for (std::uint32_t word = 0; word < type.bytes / 8; ++word) {
    made.primitives.push_back({fmt::format("value{}", word), "long", id, made.base_size});
    made.base_size += 8;
  }
  if (&type == &kTypes[kWeakHandle]) made.references[0].strength = Strength::kWeak;
  return made;
}

}  // namespace

Catalog make_catalog(std::uint32_t statics, std::uint32_t threads) {
  Catalog catalog;
  for (const Type& type : kTypes) {
    const ClassId id = catalog.classes.add(make_class(type, ClassId{catalog.classes.size()}));
    const FrameId frame = catalog.frames.add({"app.Main.make", "Main.java", raw(id), true});
    catalog.sites.add({id, frame, frame});
  }
  const ClassId owner = catalog.classes.add({.name = "app.Main", .application = true});
  for (std::uint32_t field = 0; field < statics; ++field) {
    catalog.statics.add({owner, fmt::format("shared{}", field), field * kLayout.reference_size});
  }
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    catalog.threads.add({thread == 0 ? "main" : fmt::format("worker-{}", thread)});
  }
  return catalog;
}

}  // namespace heapwright::trace::generator
