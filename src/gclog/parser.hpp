#pragma once

#include <memory>
#include <string_view>

#include "heapwright/gclog/fragment.hpp"

namespace heapwright::gclog {

/// Picks one format's lines out of one file, which may hold anything else as well.
class Parser {
 public:
  Parser() = default;
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  virtual ~Parser() = default;

  /// Whether the line is surely of this format, so that no other parser need see it.
  virtual bool read(std::string_view line) = 0;
  virtual void end_file() {}
};

std::unique_ptr<Parser> unified_parser(Fragments& fragments);
std::unique_ptr<Parser> jdk8_parser(Fragments& fragments);
std::unique_ptr<Parser> go_parser(Fragments& fragments);
std::unique_ptr<Parser> v8_parser(Fragments& fragments);

}  // namespace heapwright::gclog
