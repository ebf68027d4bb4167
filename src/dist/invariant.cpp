#include "heapwright/dist/invariant.hpp"

#include <fmt/core.h>

#include <vector>

namespace heapwright::dist {
namespace {

class Inspection {
 public:
  Inspection(std::span<const std::unique_ptr<Node>> nodes, std::span<const Message> messages)
      : nodes_(nodes),
        verdict_(nodes[0]->host().options.barrier.verdict()),
        cycle_(nodes[0]->host().stamp.cycle) {
    for (const auto& node : nodes) safe_.emplace_back(node->host().space.cells().size());
    for (const Message& message : messages) {
      if (message.header.kind == Kind::kMark && message.header.stamp.cycle == cycle_)
        protect(message.payload);
    }
    for (const auto& node : nodes) {
      protect(node->collector().guard().references());
      for (const std::vector<Ref>& batch : node->collector().marker().batches()) protect(batch);
    }
    if (verdict_.invariant != Invariant::kStrong) follow_white_chains();
  }

  std::string find_breach() {
    for (const auto& node : nodes_) {
      Host& host = node->host();
      for (const Object& holder : host.space.cells()) {
        for (std::uint32_t slot = 0; holder.colour == kBlack && slot < holder.slots.size(); ++slot) {
          if (exposed(holder.slots[slot]) == nullptr || node->collector().guard().covers(holder, slot))
            continue;
          return describe(
              holder.id == kStatics.id() ? "a static field" : fmt::format("black object {}", holder.id),
              host.self, holder.slots[slot]);
        }
      }
      if (verdict_.rescans_roots) continue;
      for (const auto& [id, root] : host.roots) {
        if (exposed(root.object) != nullptr) return describe("a root", host.self, root.object);
      }
    }
    return {};
  }

 private:
  /// The object, if it is white and not yet found to be safe.
  [[nodiscard]] const Object* exposed(Ref ref) const {
    if (!ref) return nullptr;
    Space& space = nodes_[ref.home()]->host().space;
    const Object* object = space.find(ref.id());
    return object == nullptr || object->colour != kWhite || safe_[ref.home()][space.place_of(*object)]
               ? nullptr
               : object;
  }

  void protect(std::span<const Ref> references) {
    for (const Ref ref : references) {
      const Object* object = exposed(ref);
      if (object == nullptr) continue;
      safe_[ref.home()][nodes_[ref.home()]->host().space.place_of(*object)] = true;
      unscanned_.push_back(object);
    }
  }

  void follow_white_chains() {
    for (const auto& node : nodes_) {
      for (const Object& object : node->host().space.cells()) {
        if (object.colour == kGrey) protect(object.slots);
      }
    }
    while (!unscanned_.empty()) {
      const Object* object = unscanned_.back();
      unscanned_.pop_back();
      protect(object->slots);
    }
  }

  [[nodiscard]] std::string describe(const std::string& holder, NodeId node, Ref target) const {
    const bool is_strong = verdict_.invariant == Invariant::kStrong;
    return fmt::format(
        "the {} invariant broke in cycle {}, where {} on node {} refers to white object {} on node {}{}",
        is_strong ? "strong" : "weak", cycle_, holder, node, target.id(), target.home(),
        is_strong ? "" : ", which no grey object leads to");
  }

  std::span<const std::unique_ptr<Node>> nodes_;
  Verdict verdict_;
  std::uint32_t cycle_;
  std::vector<std::vector<bool>> safe_;  // By node and cell.
  std::vector<const Object*> unscanned_;
};

}  // namespace

std::string find_breach(std::span<const std::unique_ptr<Node>> nodes, std::span<const Message> messages) {
  return Inspection(nodes, messages).find_breach();
}

}  // namespace heapwright::dist
