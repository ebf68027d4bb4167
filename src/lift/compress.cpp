#include "heapwright/lift/compress.hpp"

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_set.hpp>
#include <limits>

#include "heapwright/lift/periods.hpp"

namespace heapwright::lift {
namespace {

constexpr std::size_t kShortestLoop = 4;
/// More integers that are free to differ would make every caller pass them.
constexpr std::uint32_t kMostParameters = 6;
constexpr std::size_t kShortCall = 12;
constexpr std::size_t kLongCall = 64;
constexpr std::size_t kAnyCall = std::numeric_limits<std::size_t>::max();
/// A pair waits while one of its steps is in another that is this much better.
constexpr float kLeastSlack = 1.5;
constexpr float kMostSlack = 1e6;
/// Rounds over a longer sequence must shrink it by a constant factor, which keeps the whole linear.
constexpr std::size_t kCheapRound = 30'000;
constexpr int kMostRounds = 150;
constexpr std::uint32_t kNoPattern = ~std::uint32_t{0};

/// Learns, from the occurrences of some steps, which of their integers are constant, and which differ from
/// an earlier one by a constant.
class Unifier {
 public:
  void see(std::span<const std::uint32_t> numbers) {
    if (first_.empty()) {
      first_.assign(numbers.begin(), numbers.end());
      leaders_.assign(numbers.size(), Term::kConstant);
    }
    const auto change = [&](Number at) { return at < 0 ? 0 : Number{numbers[at]} - Number{first_[at]}; };
    // Those that have always changed alike are a class, led by its first. One that changes apart splits off.
    strays_.clear();
    for (Number at = 0; at < static_cast<Number>(numbers.size()); ++at) {
      const Number leader = leaders_[at];
      if (change(at) == change(leader)) continue;
      const auto fellow = std::find_if(strays_.begin(), strays_.end(), [&](const auto& stray) {
        return stray.first == leader && change(stray.second) == change(at);
      });
      leaders_[at] = fellow == strays_.end() ? at : fellow->second;
      if (fellow != strays_.end()) continue;
      strays_.emplace_back(leader, at);
      if (++arity_ > kMaxArity) return;
    }
  }

  [[nodiscard]] std::uint32_t arity() const { return arity_; }

  /// Which of the integers are the parameters, and how the others follow from them.
  std::vector<Term> terms(std::vector<std::uint32_t>& parameters) const {
    std::vector<Term> made;
    for (std::size_t at = 0; at < first_.size(); ++at) {
      const Number leader = leaders_[at];
      if (leader == Term::kConstant) {
        made.push_back({.offset = first_[at]});
      } else if (leader == static_cast<Number>(at)) {
        made.push_back({static_cast<Number>(parameters.size())});
        parameters.push_back(static_cast<std::uint32_t>(at));
      } else {
        made.push_back({made[leader].parameter, Number{first_[at]} - Number{first_[leader]}});
      }
    }
    return made;
  }

 private:
  std::vector<std::uint32_t> first_;
  std::vector<Number> leaders_;
  std::vector<std::pair<Number, Number>> strays_;
  std::uint32_t arity_ = 0;
};

class Compressor {
 public:
  Compressor(Sequence sequence, Grammar& grammar)
      : steps_(std::move(sequence.steps)), numbers_(std::move(sequence.numbers)), grammar_(grammar) {
    // Brackets are all operations, so no later step is one.
    for (StepId step = 0; step < grammar.step_count(); ++step) {
      const Action action = grammar.symbol_of(step).action;
      brackets_.push_back(action == Action::kReturn ? kCloses : action >= Action::kCall ? kOpens : kNeither);
    }
  }

  std::vector<StepId> run(const Progress& progress) {
    const auto length = static_cast<double>(steps_.size());
    const auto settle = [&](std::size_t longest_call, bool may_freeze) {
      float slack = kLeastSlack;
      for (int round = 0; round < kMostRounds; ++round) {
        const std::size_t before = steps_.size();
        const std::size_t refusals = refused_.size();
        close_calls(longest_call, may_freeze);
        fold_runs();
        unify_calls(longest_call);
        pair_up(slack);
        progress(1 - static_cast<double>(steps_.size()) / length);
        const std::size_t saved = before - steps_.size();
        const bool is_stuck = (saved == 0 && refused_.size() == refusals) ||
                              (before > kCheapRound && slack >= kMostSlack && saved < before / 100);
        if (is_stuck && !fold_periods()) return;
        const bool is_slow = before > kCheapRound && saved < before / 10;
        slack = is_slow ? std::min(slack * 2, kMostSlack) : std::max(slack / 2, kLeastSlack);
      }
    };
    settle(kShortCall, false);
    freeze_repeats();
    settle(kShortCall, true);
    freeze_repeats();
    settle(kLongCall, true);
    is_final_ = true;
    close_calls(kAnyCall, true);
    return std::move(steps_);
  }

 private:
  enum Bracket : std::uint8_t { kNeither, kOpens, kCloses };

  /// Steps that are to become one, wherever they stand.
  struct Pattern {
    std::vector<StepId> steps;  // With the brackets, if it is a call.
    Unifier unifier;
    std::uint32_t arity = 0;
    std::uint32_t most_parameters = kMostParameters;
    StepId made = kNoPattern;
    std::vector<std::uint32_t> parameters;
  };

  struct Pair {
    StepId first = 0;
    StepId second = 0;
    std::uint32_t count = 0;
    float score = 0;
    std::uint32_t pattern = kNoPattern;
  };

  [[nodiscard]] Bracket bracket(StepId step) const {
    return step < brackets_.size() ? brackets_[step] : kNeither;
  }
  static std::uint64_t key(StepId first, StepId second) { return std::uint64_t{first} << 32 | second; }

  /// Every pass rewrites the sequence in place, as none makes it longer.
  struct Cursor {
    std::size_t step = 0;
    std::size_t number = 0;
  };
  void pass_on(Cursor& from, Cursor& to) {
    const StepId step = steps_[to.step++] = steps_[from.step++];
    for (std::uint32_t left = grammar_.arity(step); left > 0; --left)
      numbers_[to.number++] = numbers_[from.number++];
  }
  void cut_at(Cursor end) {
    steps_.resize(end.step);
    numbers_.resize(end.number);
  }

  [[nodiscard]] Symbol::Kind kind_of_call(StepId opening) const {
    return grammar_.symbol_of(opening).action == Action::kRequest ? Symbol::Kind::kRequest
                                                                  : Symbol::Kind::kCall;
  }

  /// Makes a step of each call that has at most `longest` steps and few integers, from the inside out.
  void close_calls(std::size_t longest, bool may_freeze) {
    struct Open {
      Cursor start;
      bool has_calls = false;
    };
    std::vector<Open> open;
    boost::unordered_flat_map<std::vector<StepId>, StepId> known;
    std::vector<StepId> call;
    Cursor from;
    Cursor to;
    while (from.step < steps_.size()) {
      const Bracket kind = bracket(steps_[from.step]);
      if (kind == kOpens) open.push_back({to});
      pass_on(from, to);
      if (kind != kCloses) continue;
      const auto [start, has_calls] = open.back();
      open.pop_back();
      const std::size_t count = to.step - start.step - 2;
      const auto arity = static_cast<std::uint32_t>(to.number - start.number);
      const bool must_freeze = arity > kMostParameters || open.empty();
      if (has_calls || count > longest || (must_freeze && !may_freeze) || (open.empty() && !is_final_)) {
        if (!open.empty()) open.back().has_calls = true;
        continue;
      }
      const StepId opening = steps_[start.step];
      const std::uint32_t subject = grammar_.symbol_of(opening).subject;
      const auto body = std::span(steps_).subspan(start.step + 1, count);
      if (must_freeze) {
        const auto numbers = std::span(numbers_).subspan(start.number, arity);
        steps_[start.step] = grammar_.freeze(kind_of_call(opening), subject, body, numbers);
        to.number = start.number;
      } else {
        call.assign(&steps_[start.step], &steps_[to.step - 1]);
        auto found = known.find(call);
        if (found == known.end()) {
          std::vector<Term> terms;
          for (Number parameter = 0; parameter < arity; ++parameter) terms.push_back({parameter});
          found =
              known.emplace(call, grammar_.join(kind_of_call(opening), subject, body, terms, arity)).first;
        }
        steps_[start.step] = found->second;
      }
      to.step = start.step + 1;
    }
    cut_at(to);
  }

  /// How many times the step at `from` is repeated with its integers in strides.
  std::size_t run_length(Cursor from, std::span<Number> strides) const {
    const StepId step = steps_[from.step];
    const std::size_t arity = strides.size();
    std::size_t length = 1;
    for (; from.step + length < steps_.size() && steps_[from.step + length] == step; ++length) {
      for (std::size_t index = 0; index < arity; ++index) {
        const std::size_t at = from.number + length * arity + index;
        const Number stride = Number{numbers_[at]} - Number{numbers_[at - arity]};
        if (length == 1) strides[index] = stride;
        if (stride != strides[index]) return length;
      }
    }
    return length;
  }

  void fold_runs() {
    std::array<Number, kMaxArity> room{};
    boost::unordered_flat_map<std::vector<Number>, StepId> known;
    std::vector<Number> loop;
    Cursor from;
    Cursor to;
    std::vector<std::uint32_t> numbers;  // A loop has one more than its step, so these cannot stay in place.
    numbers.reserve(numbers_.size());
    while (from.step < steps_.size()) {
      const StepId step = steps_[from.step];
      const auto strides = std::span(room).first(grammar_.arity(step));
      const bool may_repeat = from.step + 1 < steps_.size() && steps_[from.step + 1] == step &&
                              bracket(step) == kNeither && grammar_.can_repeat(step);
      std::size_t length = may_repeat ? run_length(from, strides) : 1;
      steps_[to.step] = step;
      if (length < kShortestLoop) {
        length = 1;
      } else {
        loop.assign(strides.begin(), strides.end());
        loop.push_back(step);
        const auto [entry, is_new] = known.try_emplace(loop, 0);
        if (is_new) entry->second = grammar_.repeat(step, strides);
        steps_[to.step] = entry->second;
        numbers.push_back(static_cast<std::uint32_t>(length));
      }
      ++to.step;
      for (std::size_t index = 0; index < strides.size(); ++index)
        numbers.push_back(numbers_[from.number + index]);
      from.step += length;
      from.number += length * strides.size();
    }
    steps_.resize(to.step);
    numbers_ = std::move(numbers);
  }

  std::uint32_t add_pattern(std::span<const StepId> steps) {
    Pattern& pattern = patterns_.emplace_back();
    pattern.steps.assign(steps.begin(), steps.end());
    for (const StepId step : steps) {
      pattern.arity += grammar_.arity(step);
      pattern.most_parameters = std::max(pattern.most_parameters, grammar_.arity(step));
    }
    return static_cast<std::uint32_t>(patterns_.size() - 1);
  }

  void see(std::uint32_t id, std::size_t first_number) {
    Pattern& pattern = patterns_[id];
    if (pattern.arity == 0 || pattern.unifier.arity() > pattern.most_parameters) return;
    pattern.unifier.see(std::span(numbers_).subspan(first_number, pattern.arity));
  }

  /// Replaces the patterns that `starts_` marks, but for those with too many parameters.
  void replace_patterns() {
    for (Pattern& pattern : patterns_) {
      const std::span<const StepId> steps = pattern.steps;
      const bool is_call = bracket(steps[0]) == kOpens;
      const std::uint32_t arity = pattern.unifier.arity();
      if (arity > pattern.most_parameters) {
        if (!is_call && steps.size() == 2) refused_.insert(key(steps[0], steps[1]));
      } else if (is_call) {
        pattern.made = grammar_.join(kind_of_call(steps[0]), grammar_.symbol_of(steps[0]).subject,
                                     steps.subspan(1, steps.size() - 2),
                                     pattern.unifier.terms(pattern.parameters), arity);
      } else {
        pattern.made = grammar_.join(Symbol::Kind::kSequence, 0, steps,
                                     pattern.unifier.terms(pattern.parameters), arity);
      }
    }
    Cursor from;
    Cursor to;
    while (from.step < steps_.size()) {
      const std::uint32_t id = starts_[from.step];
      if (id == kNoPattern || patterns_[id].made == kNoPattern) {
        pass_on(from, to);
        continue;
      }
      const Pattern& pattern = patterns_[id];
      steps_[to.step++] = pattern.made;
      for (const std::uint32_t at : pattern.parameters) numbers_[to.number++] = numbers_[from.number + at];
      from.step += pattern.steps.size();
      from.number += pattern.arity;
    }
    cut_at(to);
    patterns_.clear();
  }

  /// Makes loops of what pairs cannot join, because it has too many integers that differ somewhere else. Says
  /// whether that was worth another round.
  bool fold_periods() {
    const std::size_t before = steps_.size();
    // Runs of the same steps share a body, so that a loop around them can be found, unless it then has too
    // many parameters.
    for (const bool is_shared : {true, false}) {
      boost::unordered_flat_map<std::vector<StepId>, std::uint32_t> known;
      starts_.assign(steps_.size(), kNoPattern);
      for (const PeriodicRun& run : find_periodic_runs(steps_, numbers_, grammar_, kShortestLoop)) {
        const auto body = std::span(steps_).subspan(run.first_step, run.period);
        const auto [entry, is_new] = known.try_emplace(std::vector(body.begin(), body.end()), 0);
        if (is_new || !is_shared) entry->second = add_pattern(body);
        Pattern& pattern = patterns_[entry->second];
        pattern.most_parameters = kMaxArity - 1;
        for (std::size_t turn = 0; turn < run.turns; ++turn) {
          starts_[run.first_step + turn * run.period] = entry->second;
          see(entry->second, run.first_number + turn * pattern.arity);
        }
      }
      if (patterns_.empty()) break;
      replace_patterns();
      fold_runs();
    }
    return before - steps_.size() > before / 100;
  }

  /// Closes the short calls that have many integers, if few of them are free to differ.
  void unify_calls(std::size_t longest) {
    boost::unordered_flat_map<std::vector<StepId>, std::uint32_t> known;
    std::vector<StepId> call;
    Cursor start;
    bool is_innermost = false;
    std::size_t depth = 0;
    for (Cursor at; at.step < steps_.size(); at.number += grammar_.arity(steps_[at.step++])) {
      const Bracket kind = bracket(steps_[at.step]);
      if (kind == kOpens) {
        start = at;
        is_innermost = depth++ > 0;
      }
      if (kind != kCloses) continue;
      --depth;
      if (!std::exchange(is_innermost, false) || at.step - start.step - 1 > longest) continue;
      call.assign(&steps_[start.step], &steps_[at.step] + 1);
      const auto [entry, is_new] = known.try_emplace(call, 0);
      if (patterns_.empty()) starts_.assign(steps_.size(), kNoPattern);
      if (is_new) entry->second = add_pattern(call);
      see(starts_[start.step] = entry->second, start.number);
    }
    if (!patterns_.empty()) replace_patterns();
  }

  /// Pairs that pass an object from one step to the other go first, and those that leave several in hand
  /// last. So symbols tend to be what a programmer would call expressions and statements.
  [[nodiscard]] float score(const Pair& pair) const {
    const Step& second = grammar_.step(pair.second);
    const Symbol& symbol = grammar_.symbol(second.symbol);
    const std::uint32_t made = grammar_.symbol_of(pair.first).outputs;
    const bool is_connected = std::any_of(second.depths.begin(), second.depths.begin() + symbol.inputs,
                                          [&](std::uint8_t depth) { return depth < made; });
    const std::uint32_t left = made + symbol.outputs - std::popcount(second.consumed & ((1U << made) - 1));
    const float weight = left <= 1 ? 1.0F : 0.5F / static_cast<float>(left);
    return static_cast<float>(pair.count) * weight * (is_connected ? 1.0F : 0.6F);
  }

  /// Leaves in `starts_` the pair at each place. Pair 0 is none.
  std::vector<Pair> count_pairs() {
    std::vector<Pair> pairs(1);
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> known;
    starts_.resize(steps_.size());
    starts_.back() = 0;
    for (std::size_t at = 0; at + 1 < steps_.size(); ++at) {
      starts_[at] = 0;
      if (bracket(steps_[at]) != kNeither || bracket(steps_[at + 1]) != kNeither) continue;
      const auto [entry, is_new] = known.try_emplace(key(steps_[at], steps_[at + 1]), pairs.size());
      if (is_new) pairs.push_back({steps_[at], steps_[at + 1]});
      starts_[at] = entry->second;
      // Of three alike, only one pair can be replaced.
      if (at == 0 || starts_[at - 1] != starts_[at] || at % 2 == 0) ++pairs[entry->second].count;
    }
    return pairs;
  }

  void pair_up(float slack) {
    std::vector<Pair> pairs = count_pairs();
    std::vector<float> best(grammar_.step_count());
    for (Pair& pair : pairs) {
      if (pair.count < 2 || refused_.contains(key(pair.first, pair.second))) continue;
      pair.score = score(pair);
      for (const StepId step : {pair.first, pair.second}) best[step] = std::max(best[step], pair.score);
    }
    for (Pair& pair : pairs) {
      if (pair.score * slack < std::max(best[pair.first], best[pair.second])) pair.score = 0;
    }
    // A pair is replaced where it beats the next. That depends on its neighbours alone, so equal stretches
    // are parsed alike.
    const auto rank = [&](std::uint32_t id) { return std::pair(pairs[id].score, id * 0x9e3779b1U); };
    bool is_taken = false;
    std::uint32_t before = 0;
    for (Cursor at; at.step < steps_.size(); at.number += grammar_.arity(steps_[at.step++])) {
      const std::uint32_t id = std::exchange(starts_[at.step], kNoPattern);
      Pair& pair = pairs[id];
      is_taken =
          !is_taken && pair.score > 0 && rank(id) >= rank(before) && rank(id) >= rank(starts_[at.step + 1]);
      before = id;
      if (!is_taken) continue;
      if (pair.pattern == kNoPattern) pair.pattern = add_pattern(std::array{pair.first, pair.second});
      see(starts_[at.step] = pair.pattern, at.number);
    }
    if (!patterns_.empty()) replace_patterns();
  }

  /// What differed in too many integers may still recur with all the same ones.
  void freeze_repeats() {
    const auto hash_at = [&](Cursor at) {
      std::uint64_t hash = steps_[at.step];
      for (std::uint32_t index = 0; index < grammar_.arity(steps_[at.step]); ++index) {
        hash = std::rotl(hash * 0x9e3779b97f4a7c15, 29) ^ numbers_[at.number + index];
      }
      return hash;
    };
    // A collision only freezes a step for nothing.
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> counts;
    for (Cursor at; at.step < steps_.size(); at.number += grammar_.arity(steps_[at.step++])) {
      if (grammar_.arity(steps_[at.step]) > 0) ++counts[hash_at(at)];
    }
    Cursor from;
    Cursor to;
    while (from.step < steps_.size()) {
      const std::uint32_t arity = grammar_.arity(steps_[from.step]);
      if (arity == 0 || counts[hash_at(from)] < 2) {
        pass_on(from, to);
        continue;
      }
      steps_[to.step++] = grammar_.freeze(Symbol::Kind::kSequence, 0, std::span(steps_).subspan(from.step, 1),
                                          std::span(numbers_).subspan(from.number, arity));
      ++from.step;
      from.number += arity;
    }
    cut_at(to);
  }

  std::vector<StepId> steps_;
  std::vector<std::uint32_t> numbers_;
  Grammar& grammar_;
  std::vector<Bracket> brackets_;
  std::vector<Pattern> patterns_;
  std::vector<std::uint32_t> starts_;  // By place: the pattern that is to be replaced from there.
  boost::unordered_flat_set<std::uint64_t> refused_;
  bool is_final_ = false;
};

}  // namespace

std::vector<StepId> compress(Sequence sequence, Grammar& grammar, const Progress& progress) {
  return Compressor(std::move(sequence), grammar).run(progress);
}

}  // namespace heapwright::lift
