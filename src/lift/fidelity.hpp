#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "heapwright/heap/summary.hpp"

namespace heapwright::lift {

template <typename Value>
struct Both {
  Value original{};
  Value lifted{};
};

/// A trace against a run of the program that was lifted from it.
struct Fidelity {
  /// Classes that became one, or one that became several, are counted together.
  struct Class {
    std::string name;  ///< In the trace. A stand-in has only its name in the program.
    std::string lifted_name;
    Both<heap::Volume> allocated;
  };

  struct Point {
    Bytes clock = 0;  ///< The original's.
    Both<Bytes> live_bytes;
  };

  Both<heap::Volume> allocated;
  Both<Bytes> peak_live_bytes;
  Both<heap::Volume> live_at_end;
  std::vector<Class> classes;  ///< By falling bytes.
  /// The greatest live size in each of some equal parts of either run.
  std::vector<Point> curve;
  /// As `heap::Summary::lifetimes`.
  std::vector<Both<heap::Volume>> lifetimes;

  /// The share of objects that are of another class.
  double class_error = 0;
  /// How far apart the curves are, as a share of the peak.
  double mean_curve_error = 0;
  double worst_curve_error = 0;
  /// The greatest difference between the shares of objects that are dead by some age.
  double lifetime_error = 0;

  /// By a `Class::name`, the trace's other classes that are counted with it. They have fewer objects each,
  /// and those are in `class_error`.
  std::map<std::string, std::vector<std::string>> merged;
};

Fidelity compare(const heap::Summary& original, const heap::Summary& lifted,
                 const std::vector<std::pair<std::string, std::string>>& renamings);

}  // namespace heapwright::lift
