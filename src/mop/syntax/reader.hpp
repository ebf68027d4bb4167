#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <string_view>

#include "heapwright/base/error.hpp"
#include "heapwright/mop/syntax/lexer.hpp"

namespace heapwright::mop::syntax {

/// Names in the program's text, with their indexes.
class Names {
 public:
  /// False if it is there already.
  bool add(std::string_view name, std::size_t index) {
    return indexes_.try_emplace(name, static_cast<std::uint32_t>(index)).second;
  }
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const {
    const auto found = indexes_.find(name);
    return found == indexes_.end() ? std::nullopt : std::optional(found->second);
  }
  void list(std::vector<std::string_view>& names) const {
    for (const auto& entry : indexes_) names.push_back(entry.first);
  }

 private:
  boost::unordered_flat_map<std::string_view, std::uint32_t> indexes_;
};

/// What the parts of the parser share: a place among the tokens, and what the program has declared.
///
/// Few words are reserved. Any other is a keyword, in any letter case, only where the grammar has one and the
/// program has no class or method that could be meant.
class Reader {
 public:
  explicit Reader(Program& into) : program(into), tokens_(tokenize(into)) {}

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(position + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] std::string_view text(std::size_t ahead = 0) const {
    return {program.text.data() + peek(ahead).at, peek(ahead).length};
  }
  [[nodiscard]] Offset here() const { return peek().at; }
  [[nodiscard]] bool at_end() const { return peek().kind == Token::Kind::kEnd; }
  [[nodiscard]] bool is_word(std::size_t ahead = 0) const { return peek(ahead).kind == Token::Kind::kWord; }
  [[nodiscard]] bool is(char symbol, std::size_t ahead = 0) const {
    return peek(ahead).length == 1 && program.text[peek(ahead).at] == symbol;
  }
  /// In any letter case.
  [[nodiscard]] bool spells(std::string_view keyword, std::size_t ahead = 0) const;
  /// The same, unless one of `rivals` has the name.
  [[nodiscard]] bool is_keyword(std::string_view keyword, const Names& rivals, std::size_t ahead = 0) const {
    return spells(keyword, ahead) && !rivals.find(keyword) && !rivals.find(text(ahead));
  }
  /// The keyword and its opening bracket.
  bool accept_builtin(std::string_view keyword);
  bool accept(char symbol);
  void expect(char symbol);

  /// `what` is such as "a class's name".
  std::string_view word(std::string_view what);
  /// The same, for what is being declared: it is not reserved.
  std::string_view new_name(std::string_view what);
  /// With its minus, if it has one.
  std::int64_t number();
  Type type();
  Annotations annotations();

  /// A field of the class or of an ancestor.
  [[nodiscard]] std::optional<std::uint32_t> find_field(std::uint32_t type, std::string_view name) const;

  template <typename... Args>
  [[noreturn, gnu::cold]] void refuse(Offset at, fmt::format_string<Args...> format, Args&&... args) const {
    throw Error(program.diagnose(at, fmt::format(format, std::forward<Args>(args)...)));
  }
  /// "expected `what`, but found ...".
  [[noreturn]] void expected(std::string_view what) const;
  /// "there is no `what` called ...", with the nearest of `known`.
  [[noreturn]] void unknown(Offset at, std::string_view what, std::string_view name,
                            const std::vector<const Names*>& known) const;

  Program& program;
  std::size_t position = 0;
  Names classes;
  Names methods;
  Names parameters;
  Names tables;
  std::vector<Names> fields;  ///< Of each class, its own.

 private:
  std::vector<Token> tokens_;
};

}  // namespace heapwright::mop::syntax
