#include <algorithm>
#include <set>

#include "heapwright/mop/liveness/clearings.hpp"

namespace heapwright::mop::liveness {
namespace {

/// A local is cleared as late as it can be: just before a statement during which a collector may run.
class LocalSweeper {
 public:
  explicit LocalSweeper(const Analysis& analysis)
      : analysis_(analysis),
        flow_(analysis.flow),
        extents_(flow_.extents()),
        stops_before_(flow_.size() + 1) {
    for (const Point point : flow_.code.points) stops_before_[flow_.place_of(point) + 1] = 1;
    for (Place place = 0; place < flow_.size(); ++place) stops_before_[place + 1] += stops_before_[place];
  }

  std::vector<Clearing> run() {
    for (std::uint32_t id = 0; id < flow_.program.methods.size(); ++id) {
      if (std::ranges::binary_search(analysis_.fallbacks(), id)) continue;
      const Method& method = flow_.program.methods[id];
      method_ = &method;
      Locals filled;
      for (Register local = 0; local < method.parameter_count; ++local) {
        if (method.locals[local].type.is_reference()) filled.insert(local);
      }
      introduced_ = filled;
      sweep(method.body, filled);
    }
    return std::move(clearings_);
  }

 private:
  using Locals = std::set<Register>;

  [[nodiscard]] bool may_collect(Extent extent) const {
    return stops_before_[extent.end] > stops_before_[extent.begin];
  }

  static void note_assignment(const Stmt& statement, Locals& locals) {
    if (!is_assignment(statement)) return;
    const Expr& place = statement.operands[0];
    if (place.kind == Expr::Kind::kLocal && place.type.is_reference() && !assigns_null(statement))
      locals.insert(place.id);
  }

  void clear_dead(const Block& block, std::size_t index, Place place, Locals& filled) {
    std::erase_if(filled, [&](Register local) {
      // Before its first assignment in the text, null would give it the wrong type.
      if (analysis_.is_live(analysis_.demand(place, local)) || !introduced_.contains(local)) return false;
      clearings_.push_back(
          {&block, index, null_assignment({Expr::Kind::kLocal, 0, method_->locals[local].type, local})});
      return true;
    });
  }

  void sweep_loop(const Stmt& loop, Extent extent, Locals& filled) {
    const Block& body = loop.blocks[0];
    Locals assigned;
    for_each_statement(body, [&](const Stmt& statement) { note_assignment(statement, assigned); });
    for (const Register local : assigned) {
      if (analysis_.is_live(analysis_.demand(extent.end - 1, local))) filled.insert(local);
    }
    Locals inside = filled;
    sweep(body, inside);
    if (may_collect(extent)) clear_dead(body, body.statements.size(), extent.end - 1, inside);
    filled.merge(inside);
  }

  /// `filled` has the locals that may hold something.
  void sweep(const Block& block, Locals& filled) {
    for (std::size_t index = 0; index < block.statements.size(); ++index) {
      const Stmt& statement = block.statements[index];
      const Extent extent = extents_.at(&statement);
      if (may_collect(extent)) clear_dead(block, index, extent.begin, filled);
      if (statement.kind == Stmt::Kind::kLoop) {
        sweep_loop(statement, extent, filled);
      } else if (statement.kind == Stmt::Kind::kIf) {
        Locals otherwise = filled;
        sweep(statement.blocks[0], filled);
        if (statement.blocks.size() == 2) sweep(statement.blocks[1], otherwise);
        filled.merge(otherwise);
      } else if (statement.kind == Stmt::Kind::kReturn) {
        filled.clear();
      } else if (is_assignment(statement) && statement.operands[0].kind == Expr::Kind::kLocal) {
        introduced_.insert(statement.operands[0].id);
        filled.erase(statement.operands[0].id);
        note_assignment(statement, filled);
      }
    }
  }

  const Analysis& analysis_;
  const ControlFlow& flow_;
  std::unordered_map<const Stmt*, Extent> extents_;
  std::vector<std::uint32_t> stops_before_;  // By place: how many points are before it.
  const Method* method_ = nullptr;
  Locals introduced_;
  std::vector<Clearing> clearings_;
};

}  // namespace

std::vector<Clearing> dead_locals(const Analysis& analysis) { return LocalSweeper(analysis).run(); }

}  // namespace heapwright::mop::liveness
