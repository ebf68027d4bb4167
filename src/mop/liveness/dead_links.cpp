#include <algorithm>
#include <set>

#include "heapwright/mop/liveness/clearings.hpp"
#include "heapwright/mop/liveness/link_effects.hpp"
#include "heapwright/mop/printer.hpp"

// MOP cannot test for null, so a link can be cleared only through a path that is known to hold an object.
namespace heapwright::mop::liveness {
namespace {

using ExprKind = Expr::Kind;

/// An expression that can be evaluated again, and what its value depends on.
struct Path {
  Expr expr;
  std::string text;
  Group group = 0;
  std::vector<Link> way;
  std::set<Register> locals;
  std::set<Link> cleared = {};  ///< Its links that need no clearing. Safety does not depend on it.
};

struct Facts {
  std::vector<Path> objects;         ///< Paths that are not null, the oldest first.
  std::map<Register, Path> origins;  ///< What some locals were loaded from, which still holds the same.
};

std::set<Register> locals_assigned_in(const Stmt& statement) {
  std::set<Register> locals;
  const auto look = [&](const Stmt& each) {
    if ((is_assignment(each) || each.kind == Stmt::Kind::kLoop) && each.operands[0].kind == ExprKind::kLocal)
      locals.insert(each.operands[0].id);
  };
  look(statement);
  for (const Block& block : statement.blocks) for_each_statement(block, look);
  return locals;
}

bool is_cast(const Expr& expr) { return expr.kind == ExprKind::kCast || expr.kind == ExprKind::kDowncast; }

/// Whether it is an allocation, or a call of one of `makers`.
bool is_made(const Expr& expr, const std::vector<bool>& makers) {
  if (is_cast(expr)) return is_made(expr.operands[0], makers);
  return expr.kind == ExprKind::kNewInstance || expr.kind == ExprKind::kNewArray ||
         (expr.kind == ExprKind::kCall && makers[expr.id]);
}

bool never_returns_null(const Method& method, const std::vector<bool>& makers) {
  std::set<Register> doubtful;
  for_each_statement(method.body, [&](const Stmt& statement) {
    if (is_assignment(statement) && statement.operands[0].kind == ExprKind::kLocal &&
        (assigns_null(statement) || !is_made(statement.operands[1], makers))) {
      doubtful.insert(statement.operands[0].id);
    }
  });
  std::set<Register> made;  // Assigned on every way here, and never anything but a new object.
  bool holds = true;
  const auto check = [&](const Stmt& statement) {
    if (statement.kind != Stmt::Kind::kReturn) return;
    const Expr& result = statement.operands[0];
    holds = holds && (result.kind == ExprKind::kLocal ? made.contains(result.id) : is_made(result, makers));
  };
  for (const Stmt& statement : method.body.statements) {
    check(statement);
    for (const Block& block : statement.blocks) for_each_statement(block, check);
    if (is_assignment(statement) && statement.operands[0].kind == ExprKind::kLocal &&
        !doubtful.contains(statement.operands[0].id)) {
      made.insert(statement.operands[0].id);
    }
  }
  return holds;
}

/// By method. It looks through a few levels of calls.
std::vector<bool> find_makers(const Program& program) {
  std::vector<bool> makers(program.methods.size());
  for (int level = 0; level < 4; ++level) {
    for (std::size_t id = 0; id < makers.size(); ++id) {
      const Method& method = program.methods[id];
      makers[id] = makers[id] || (method.result.base != kVoid && never_returns_null(method, makers));
    }
  }
  return makers;
}

class LinkSweeper {
 public:
  explicit LinkSweeper(const Analysis& analysis)
      : flow_(analysis.flow),
        program_(flow_.program),
        aliases_(analysis.aliases),
        effects_(analysis),
        extents_(flow_.extents()),
        makers_(find_makers(program_)) {
    for (std::uint32_t field = 0; field < program_.fields.size(); ++field) {
      const Link link = aliases_.link(Aliases::kStatics, field);
      if (link != kNoLink && effects_.is_ever_read(link)) statics_[link] = field;
    }
  }

  std::vector<Clearing> run() {
    for (method_ = 0; method_ < program_.methods.size(); ++method_) {
      if (!flow_.is_reachable(flow_.entry(method_))) continue;
      effects_.enter(method_);
      Facts facts;
      sweep(program_.methods[method_].body, facts);
    }
    return std::move(clearings_);
  }

 private:
  static constexpr std::size_t kLongestWay = 4;
  static constexpr std::size_t kMostFacts = 24;

  /// Just after a statement.
  struct Spot {
    const Block* block;
    std::size_t index;
    Place place;
  };

  [[nodiscard]] std::string text_of(const Expr& expr) const {
    return print(program_, program_.methods[method_], expr);
  }

  [[nodiscard]] std::optional<Path> path_of(const Expr& expr) const {
    Path path{expr};
    if (!trace_back(expr, path) || path.way.size() > kLongestWay) return std::nullopt;
    path.text = text_of(expr);
    return path;
  }

  bool trace_back(const Expr& expr, Path& path) const {
    if (is_cast(expr)) return trace_back(expr.operands[0], path);
    if (expr.kind == ExprKind::kLocal) {
      path.locals.insert(expr.id);
      path.group = aliases_.of_local(method_, expr.id);
      return true;
    }
    if (expr.kind == ExprKind::kStatic) {
      if (is_hidden(expr)) return false;
      path.group = Aliases::kStatics;
    } else if ((expr.kind != ExprKind::kField && expr.kind != ExprKind::kElement) ||
               !trace_back(expr.operands[0], path)) {
      return false;
    }
    if (expr.kind == ExprKind::kElement) add_locals(expr, path.locals);
    const Link link = aliases_.link(path.group, expr.kind == ExprKind::kElement ? kElements : expr.id);
    if (link == kNoLink) return false;
    path.way.push_back(link);
    path.group = aliases_.target(link);
    return true;
  }

  template <typename Node>
  static void add_locals(const Node& node, std::set<Register>& locals) {
    for_each_operand(node, [&](const Expr& part) {
      if (part.kind == ExprKind::kLocal) locals.insert(part.id);
    });
  }

  /// Whether a local has the name of the static's class, so that it cannot be written everywhere.
  [[nodiscard]] bool is_hidden(const Expr& field) const {
    const std::string& owner =
        program_.classes[field.value != 0 ? field.value : program_.fields[field.id].owner].name;
    const std::vector<Local>& locals = program_.methods[method_].locals;
    return std::ranges::find(locals, owner, &Local::name) != locals.end();
  }

  /// `expr` with the origin of its local in the local's place, if that is known.
  static std::optional<Expr> from_origin(const Expr& expr, const Facts& facts) {
    if (expr.kind == ExprKind::kLocal) {
      const auto found = facts.origins.find(expr.id);
      if (found == facts.origins.end()) return std::nullopt;
      const Expr& origin = found->second.expr;
      return origin.type == expr.type
                 ? origin
                 : Expr{.kind = ExprKind::kCast, .type = expr.type, .operands = {origin}};
    }
    if (expr.kind != ExprKind::kField && expr.kind != ExprKind::kElement) return std::nullopt;
    std::optional<Expr> holder = from_origin(expr.operands[0], facts);
    if (!holder) return std::nullopt;
    Expr longer = expr;
    longer.operands[0] = std::move(*holder);
    return longer;
  }

  static bool has_object(const Facts& facts, const std::string& text) {
    return std::ranges::find(facts.objects, text, &Path::text) != facts.objects.end();
  }

  void note_object(const Expr& expr, Facts& facts) const {
    std::optional<Path> path = path_of(expr);
    if (!path || has_object(facts, path->text)) return;
    if (facts.objects.size() == kMostFacts) facts.objects.erase(facts.objects.begin());
    facts.objects.push_back(std::move(*path));
  }

  /// Whatever a statement that ran to its end has dereferenced was an object.
  void note_holders(const Stmt& statement, Facts& facts) const {
    const auto note = [&](const Expr& holder) {
      note_object(holder, facts);
      if (const auto longer = from_origin(holder, facts)) note_object(*longer, facts);
    };
    for_each_operand(statement, [&](const Expr& expr) {
      if (expr.kind == ExprKind::kField || expr.kind == ExprKind::kElement) note(expr.operands[0]);
    });
    if (statement.kind == Stmt::Kind::kUse) note(statement.operands[0]);
  }

  static bool is_changed(const Path& path, const LinkEffects::Links& writes,
                         const std::set<Register>& assigned) {
    return std::ranges::any_of(path.way, [&](Link link) { return writes[link]; }) ||
           std::ranges::any_of(path.locals, [&](Register local) { return assigned.contains(local); });
  }

  static void forget(Facts& facts, const LinkEffects::Links& writes, const std::set<Register>& assigned) {
    std::erase_if(facts.objects, [&](const Path& path) { return is_changed(path, writes, assigned); });
    std::erase_if(facts.origins, [&](const auto& origin) {
      return assigned.contains(origin.first) || is_changed(origin.second, writes, assigned);
    });
  }

  /// After `forget`.
  void note_assignment(const Stmt& statement, const LinkEffects::Links& writes, Facts& facts) const {
    if (assigns_null(statement)) return;
    const Expr& place = statement.operands[0];
    const Expr& value = statement.operands[1];
    const bool is_object =
        is_made(value, makers_) || (value.kind == ExprKind::kLocal && has_object(facts, text_of(value)));
    if (place.kind == ExprKind::kLocal) {
      std::optional<Path> origin = path_of(is_cast(value) ? value.operands[0] : value);
      if (origin && !origin->way.empty() && !is_changed(*origin, writes, {place.id})) {
        if (facts.origins.size() == kMostFacts) facts.origins.clear();
        facts.origins.emplace(place.id, std::move(*origin));
      }
      if (is_object) note_object(place, facts);
      if (value.kind != ExprKind::kNewInstance) return;
      for (const auto& [field, link] : links_of(facts.objects.back()))
        facts.objects.back().cleared.insert(link);
    } else if (is_object && !flow_.is_parallel(extents_.at(&statement).end) &&
               holder_is_known(place, facts)) {
      note_object(place, facts);
    }
  }

  [[nodiscard]] bool holder_is_known(const Expr& place, const Facts& facts) const {
    return place.kind == ExprKind::kStatic || has_object(facts, text_of(place.operands[0]));
  }

  /// Its fields that the program reads somewhere. The others are cleared where they are written.
  [[nodiscard]] std::vector<std::pair<std::uint32_t, Link>> links_of(const Path& holder) const {
    std::vector<std::pair<std::uint32_t, Link>> links;
    if (holder.expr.type.is_array()) return links;
    for (const std::uint32_t field : program_.instance_fields(holder.expr.type.base)) {
      const Link link = aliases_.link(holder.group, field);
      if (link != kNoLink && effects_.is_ever_read(link)) links.emplace_back(field, link);
    }
    return links;
  }

  [[nodiscard]] Expr field_of(const Path& holder, std::uint32_t field) const {
    return {ExprKind::kField, 0, program_.fields[field].type, field, 0, {holder.expr}};
  }

  /// Gives whether that was new: the statements from the spot on may clear it already.
  bool add_clearing(Spot spot, Stmt statement, Link link, std::vector<Link> way) {
    const auto cleared_by = [&](const Stmt& each) {
      const bool is_sweep = each.kind == Stmt::Kind::kLoop && each.blocks[0].statements.size() == 1;
      const Stmt& inner = is_sweep ? each.blocks[0].statements[0] : each;
      return assigns_null(inner) ? text_of(inner.operands[0]) : "";
    };
    const std::string text = cleared_by(statement);
    for (std::size_t index = spot.index; index < spot.block->statements.size(); ++index) {
      const std::string there = cleared_by(spot.block->statements[index]);
      if (there == text) return false;
      if (there.empty()) break;
    }
    clearings_.push_back({spot.block, spot.index, std::move(statement), link, std::move(way)});
    return true;
  }

  /// A store that nothing will read.
  void clear_store(Spot spot, const Stmt& statement, Facts& facts) {
    const Expr& place = statement.operands[0];
    std::optional<Path> path = path_of(place);
    if (!path || path->way.empty()) return;
    const Link link = path->way.back();
    if (place.kind == ExprKind::kStatic && statics_.contains(link)) return;
    if (place.kind == ExprKind::kField) {
      const auto holder = std::ranges::find(facts.objects, text_of(place.operands[0]), &Path::text);
      if (holder != facts.objects.end()) {
        holder->cleared.erase(link);
        if (assigns_null(statement) || !effects_.is_read_after(spot.place, link))
          holder->cleared.insert(link);
      }
    }
    if (assigns_null(statement) || effects_.is_read_after(spot.place, link) || !holder_is_known(place, facts))
      return;
    path->way.pop_back();
    add_clearing(spot, null_assignment(place), link, path->way);
  }

  void clear_fields(Spot spot, Facts& facts) {
    const auto is_live = [&](Link link) { return effects_.is_read_after(spot.place, link); };
    for (Path& holder : facts.objects) {
      if (!std::ranges::all_of(holder.way, is_live)) continue;  // Better to clear that.
      for (const auto& [field, link] : links_of(holder)) {
        if (!is_live(link) && holder.cleared.insert(link).second)
          add_clearing(spot, null_assignment(field_of(holder, field)), link, holder.way);
      }
    }
  }

  void clear_statics(Spot spot, const LinkEffects::Links& touched) {
    for (auto link = touched.find_first(); link != LinkEffects::Links::npos; link = touched.find_next(link)) {
      const auto found = statics_.find(static_cast<Link>(link));
      if (found == statics_.end() || effects_.is_read_after(spot.place, found->first)) continue;
      const Expr field{ExprKind::kStatic, 0, program_.fields[found->second].type, found->second};
      if (!is_hidden(field)) add_clearing(spot, null_assignment(field), found->first, {});
    }
  }

  /// Where a loop was the last to read a field of the objects that it indexes, another like it clears them
  /// all.
  void clear_after_loop(Spot spot, const Stmt& loop, const LinkEffects::Effects& effects,
                        const Facts& each_turn) {
    const Register index = loop.operands[0].id;
    std::set<Register> varying = locals_assigned_in(loop);
    varying.erase(index);
    Path bounds;
    add_locals(loop, bounds.locals);
    if (is_changed(bounds, effects.writes, varying)) return;
    for (const Path& holder : each_turn.objects) {
      if (!holder.locals.contains(index) || is_changed(holder, effects.writes, varying)) continue;
      for (const auto& [field, link] : links_of(holder)) {
        if (!effects.reads[link] || effects_.is_read_after(spot.place, link)) continue;
        Stmt again{.kind = Stmt::Kind::kLoop, .operands = loop.operands};
        again.blocks.push_back({{null_assignment(field_of(holder, field))}});
        add_clearing(spot, std::move(again), link, holder.way);
      }
    }
  }

  void sweep_branches(const Stmt& branch, Facts& facts) {
    Facts otherwise = facts;
    sweep(branch.blocks[0], facts);
    if (branch.blocks.size() == 2) sweep(branch.blocks[1], otherwise);
    std::erase_if(facts.objects, [&](const Path& path) { return !has_object(otherwise, path.text); });
    std::erase_if(facts.origins, [&](const auto& origin) {
      const auto other = otherwise.origins.find(origin.first);
      return other == otherwise.origins.end() || other->second.text != origin.second.text;
    });
  }

  void sweep(const Block& block, Facts& facts) {
    for (std::size_t index = 0; index < block.statements.size(); ++index) {
      const Stmt& statement = block.statements[index];
      const Extent extent = extents_.at(&statement);
      if (statement.kind == Stmt::Kind::kReturn) return;
      const LinkEffects::Effects effects = effects_.of(extent);
      const Spot spot{&block, index + 1, extent.end};
      const bool pays = flow_.is_reachable(extent.begin) && flow_.is_reachable(extent.end) &&
                        effects_.allocates_after(extent.end);
      if (statement.kind == Stmt::Kind::kIf) {
        sweep_branches(statement, facts);
      } else {
        note_holders(statement, facts);
        forget(facts, effects.writes, locals_assigned_in(statement));
      }
      if (statement.kind == Stmt::Kind::kLoop) {
        Facts each_turn = facts;
        sweep(statement.blocks[0], each_turn);
        if (pays) clear_after_loop(spot, statement, effects, each_turn);
      } else if (is_assignment(statement) && statement.operands[0].type.is_reference()) {
        note_assignment(statement, effects.writes, facts);
        if (pays) clear_store(spot, statement, facts);
      }
      if (!pays) continue;
      clear_fields(spot, facts);
      if (!assigns_null(statement)) clear_statics(spot, effects.reads | effects.writes);
    }
  }

  const ControlFlow& flow_;
  const Program& program_;
  const Aliases& aliases_;
  LinkEffects effects_;
  std::unordered_map<const Stmt*, Extent> extents_;
  std::vector<bool> makers_;
  std::map<Link, std::uint32_t> statics_;  // Those that are read, with their fields.
  std::uint32_t method_ = 0;
  std::vector<Clearing> clearings_;
};

}  // namespace

std::vector<Clearing> dead_links(const Analysis& analysis) { return LinkSweeper(analysis).run(); }

}  // namespace heapwright::mop::liveness
