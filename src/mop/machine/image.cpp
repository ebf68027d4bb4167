#include "heapwright/mop/machine/image.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "heapwright/base/text.hpp"

namespace heapwright::mop {
namespace {

constexpr std::uint32_t kArrayHeaderSize = 16;

std::uint32_t align_to(std::uint32_t offset, std::uint32_t size) { return (offset + size - 1) / size * size; }

/// Places fields as HotSpot does: each in a gap that alignment left, even a superclass's, or else at the end.
class FieldPacker {
 public:
  std::uint32_t place(std::uint32_t size) {
    for (auto first = gaps_.begin(); gaps_.end() - first >= size; ++first) {
      const std::uint32_t offset = *first;
      if (offset % size != 0 || first[size - 1] != offset + size - 1) continue;
      gaps_.erase(first, first + size);
      return offset;
    }
    for (; end_ % size != 0; ++end_) gaps_.push_back(end_);
    return (end_ += size) - size;
  }
  [[nodiscard]] std::uint32_t size() const { return align_to(end_, kLayout.alignment); }

 private:
  std::vector<std::uint32_t> gaps_;  // Single bytes, in order.
  std::uint32_t end_ = kLayout.header_size;
};

class ClassTable {
 public:
  explicit ClassTable(Image& image) : image_(image), program_(image.program) { image.types.emplace_back(); }

  ClassId id_of(Type type) {
    if (const auto found = known_.find(type); found != known_.end()) return found->second.id;
    FieldPacker packer;
    trace::Class made = type.is_array() ? array(type) : instance(type.base, packer);
    made.name = program_.name_of(type);
    made.application = true;
    image_.types.push_back(type);
    return (known_[type] = {image_.catalog.classes.add(std::move(made)), std::move(packer)}).id;
  }

 private:
  struct Known {
    ClassId id{};
    FieldPacker packer;
  };

  static std::uint32_t size_of(Type type) {
    return type.is_reference() ? kLayout.reference_size : primitive_size(type.base);
  }

  trace::Class array(Type type) {
    return {.kind = type.element().is_reference() ? trace::ClassKind::kReferenceArray
                                                  : trace::ClassKind::kPrimitiveArray,
            .super = id_of({kObject}),
            .base_size = kArrayHeaderSize,
            .element_size = size_of(type.element())};
  }

  trace::Class instance(std::uint32_t type, FieldPacker& packer) {
    trace::Class made;
    if (type != kObject) {
      const Type super{program_.classes[type].super};
      const ClassId super_id = id_of(super);
      made = image_.catalog.classes[super_id];
      made.super = super_id;
      packer = known_[super].packer;
    }
    std::vector<const Field*> own;
    for (const std::uint32_t field : program_.classes[type].fields) {
      if (!program_.fields[field].is_static) own.push_back(&program_.fields[field]);
    }
    // The widest primitives go first, and references last.
    const auto rank = [](const Field* field) {
      return field->type.is_reference() ? 0 : size_of(field->type);
    };
    std::stable_sort(own.begin(), own.end(),
                     [&](const Field* a, const Field* b) { return rank(a) > rank(b); });
    for (const Field* field : own) {
      (field->type.is_reference() ? made.references : made.primitives)
          .push_back({field->name, program_.name_of(field->type), ClassId{image_.catalog.classes.size()},
                      packer.place(size_of(field->type)),
                      field->is_weak ? trace::Strength::kWeak : trace::Strength::kStrong});
    }
    made.base_size = packer.size();
    return made;
  }

  Image& image_;
  const Program& program_;
  std::map<Type, Known> known_;
};

}  // namespace

Image::Image(const Program& source) : program(source), code(lower(source)), statics(source.fields.size()) {
  const std::string file = to_utf8(std::filesystem::path(program.file).filename().string());
  const auto add_frame = [&](const std::string& method, Offset at, FrameId caller) {
    return catalog.frames.add({method, file, program.line_of(at), true, caller});
  };
  const auto place_of = [](const Instruction& instruction) {
    return instruction.expr != nullptr ? instruction.expr->at : instruction.statement->at;
  };
  for (const Point point : code.points) {
    add_frame(program.methods[point.method].name, place_of(code.at(point)), FrameId::kNone);
  }
  for (const Point point : code.points) {
    const Instruction& instruction = code.at(point);
    has_requests = has_requests || instruction.statement->kind == Stmt::Kind::kEvent;
    const FrameId caller{instruction.point + 1};
    FrameId& entered = entered_frames.emplace_back();
    if (instruction.opcode == Opcode::kCall || instruction.opcode == Opcode::kSpawn) {
      const Method& callee = program.methods[instruction.expr->id];
      entered = add_frame(callee.name, callee.at, caller);
    } else if (instruction.opcode != Opcode::kNew) {
      entered =
          add_frame(instruction.opcode == Opcode::kAwait ? "await" : "join", place_of(instruction), caller);
    }
  }
  main_frame =
      add_frame(program.methods[program.main].name, program.methods[program.main].at, FrameId::kNone);

  ClassTable classes(*this);
  for (const std::uint32_t point : code.allocations) {
    const FrameId frame{point + 1};
    catalog.sites.add({classes.id_of(code.at(code.points[point]).expr->type), frame, frame});
  }
  for (std::size_t id = 0; id < program.fields.size(); ++id) {
    const Field& field = program.fields[id];
    if (!field.is_static || !field.type.is_reference()) continue;
    const std::uint32_t offset = kArrayHeaderSize + catalog.statics.size() * kLayout.reference_size;
    statics[id] = catalog.statics.add({classes.id_of({field.owner}), field.name, offset});
  }
}

}  // namespace heapwright::mop
