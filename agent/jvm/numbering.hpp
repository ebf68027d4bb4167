#pragma once

#include <array>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "rewrite/rewriter.hpp"

namespace heapwright::agent {

/// Remembers what the numbers in rewritten code stand for.
class Numbering : public rewrite::Registry {
 public:
  struct FieldName {
    std::string owner;
    std::string name;
    std::string type;
  };

  static Numbering& instance();

  std::uint32_t add_site(const rewrite::Place& place, std::string_view made) override;
  std::uint32_t add_field(std::string_view owner, std::string_view name, std::string_view type) override;
  std::uint32_t add_constant() override;
  void report(const std::string& what, const std::string& loss) override;
  void add_method(const std::string& name, bool marked) override;

  /// The site for a frame of a stack.
  std::uint32_t add_frame(const rewrite::Place& place, std::uint32_t caller);
  /// One that stands for `site`, as reached by the stack with this innermost frame.
  std::uint32_t add_sample(std::uint32_t site, std::uint32_t stack);

  FieldName field(std::uint32_t number);
  /// The internal name of the class that the site makes.
  std::string made_at(std::uint32_t site);

 private:
  using Name = std::uint32_t;

  Name intern(std::string_view name);
  std::uint32_t add_site(const rewrite::Place& place, std::string_view made, std::uint32_t caller);
  std::uint32_t add_number(std::array<Name, 3> names);

  std::mutex lock_;
  std::unordered_map<std::string, Name> names_;
  std::vector<const std::string*> texts_;
  std::vector<Name> made_ = {0};                // By a site's index.
  std::vector<std::array<Name, 3>> fields_{1};  // By number.
  std::string last_method_;
};

}  // namespace heapwright::agent
