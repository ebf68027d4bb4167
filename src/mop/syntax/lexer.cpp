#include "heapwright/mop/syntax/lexer.hpp"

#include <utf8cpp/utf8.h>

#include "heapwright/base/error.hpp"
#include "heapwright/mop/limits.hpp"
#include "heapwright/mop/syntax/letters.hpp"

namespace heapwright::mop::syntax {
namespace {

constexpr char32_t kNoBreakSpace = 0xa0;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

bool is_ascii_letter(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' || byte == '$';
}

class Lexer {
 public:
  explicit Lexer(Program& program) : program_(program), text_(program.text) {}

  std::vector<Token> run() {
    check_encoding();
    find_lines();
    tokens_.reserve(text_.size() / 3);
    while (at_ < text_.size()) step();
    const Offset end = tokens_.empty() ? program_.line_starts[0] : tokens_.back().at + tokens_.back().length;
    tokens_.push_back({.at = end, .starts_line = true});
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] char byte(Offset at) const { return at < text_.size() ? text_[at] : '\0'; }
  [[nodiscard]] bool ends_line(Offset at) const {
    return text_[at] == '\n' || (text_[at] == '\r' && byte(at + 1) != '\n');
  }
  [[noreturn]] void refuse(Offset at, const std::string& cause) const {
    throw Error(program_.diagnose(at, cause));
  }

  void check_encoding() const {
    if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
      fail("{}: the file is in UTF-16: save it as UTF-8", program_.file);
    }
    if (text_.starts_with("\x1F\x8B") || text_.starts_with("\x28\xB5\x2F\xFD")) {
      fail("{}: the file is compressed: unpack it first", program_.file);
    }
    if (text_.substr(0, 1024).find('\0') != std::string_view::npos) {
      fail("{}: the file is not UTF-8 text, so it is no MOP program", program_.file);
    }
  }

  void find_lines() {
    if (utf8::starts_with_bom(text_.begin(), text_.end())) program_.line_starts[0] = at_ = 3;
    for (Offset at = at_; at < text_.size(); ++at) {
      if (ends_line(at)) program_.line_starts.push_back(at + 1);
    }
  }

  /// The character at `at_`, and where the next starts.
  [[nodiscard]] std::pair<char32_t, Offset> decode() const {
    const char* next = text_.data() + at_;
    try {
      const char32_t point = utf8::next(next, text_.data() + text_.size());
      return {point, static_cast<Offset>(next - text_.data())};
    } catch (const utf8::exception&) {
      refuse(at_, "this is not UTF-8: save the file as UTF-8");
    }
  }

  void step() {
    const char first = text_[at_];
    const char second = byte(at_ + 1);
    const Offset start = at_;
    if (first == ' ' || (first >= '\t' && first <= '\r')) {
      if (ends_line(at_) && ++line_ends_ == 2) program_.comments.push_back({.at = at_});
      ++at_;
    } else if (is_ascii_letter(first) || is_digit(first)) {
      word(is_digit(first) ? Token::Kind::kNumber : Token::Kind::kWord);
    } else if (first == '#' || (first == '/' && second == '/')) {
      comment(std::min(text_.find_first_of("\r\n", at_), text_.size()));
    } else if (first == '/' && second == '*') {
      const std::size_t end = text_.find("*/", at_ + 2);
      if (end == std::string_view::npos) refuse(at_, "this comment is never closed");
      comment(end + 2);
    } else if (first == '"') {
      quoted();
    } else if (second == '=' && std::string_view("<=>!").find(first) != std::string_view::npos) {
      at_ += 2;
      add(start, Token::Kind::kSymbol);
    } else if (std::string_view("().=,[]{}+-*/%<>;@").find(first) != std::string_view::npos) {
      ++at_;
      add(start, Token::Kind::kSymbol);
    } else if (const auto [point, next] = decode(); point == kNoBreakSpace) {
      at_ = next;
    } else if (is_letter(point)) {
      word(Token::Kind::kWord);
    } else if (point > ' ' && point < 0x7f) {
      refuse(at_, fmt::format("'{}' is not part of MOP", first));
    } else {
      refuse(at_,
             fmt::format("the character U+{:04X} is not part of MOP", static_cast<std::uint32_t>(point)));
    }
  }

  void word(Token::Kind kind) {
    const Offset start = at_;
    while (true) {
      while (is_ascii_letter(byte(at_)) || is_digit(byte(at_))) ++at_;
      if ((byte(at_) & 0x80) == 0) break;
      const auto [point, next] = decode();
      if (!is_letter(point)) break;
      at_ = next;
    }
    if (kind == Token::Kind::kNumber && byte(at_) == '.' && is_digit(byte(at_ + 1))) {
      refuse(start, "MOP has only whole numbers");
    }
    check_length(start, at_ - start);
    add(start, kind);
  }

  void quoted() {
    const Offset start = at_++;
    Offset escapes = 0;
    for (; byte(at_) != '"'; at_ = decode().second) {
      if (at_ >= text_.size() || ends_line(at_)) refuse(start, "this text has no closing quote");
      if (byte(at_) != '\\') continue;
      if (std::string_view(R"("\nr)").find(byte(at_ + 1)) == std::string_view::npos) {
        refuse(at_, R"(the only escapes are \", \\, \n and \r: write \\ for a backslash)");
      }
      ++at_;
      ++escapes;
    }
    check_length(start, at_ - start - 1 - escapes);
    ++at_;
    add(start, Token::Kind::kString);
  }

  void comment(std::size_t end) {
    std::string text;
    for (Offset at = at_; at < end; ++at) {
      if (text_[at] != '\r' || ends_line(at)) text += ends_line(at) ? '\n' : text_[at];
    }
    text.erase(text.find_last_not_of(" \t") + 1);
    const bool follows = line_ends_ == 0 && (!tokens_.empty() || !program_.comments.empty());
    program_.comments.push_back({at_, std::move(text), follows});
    at_ = static_cast<Offset>(end);
    starts_line_ = starts_line_ || line_ends_ > 0;
    line_ends_ = 0;
  }

  void check_length(Offset at, Offset length) const {
    if (length > kMaxNameLength)
      refuse(at, fmt::format("a name or a text has at most {} bytes", kMaxNameLength));
  }

  void add(Offset start, Token::Kind kind) {
    tokens_.push_back({start, static_cast<std::uint16_t>(at_ - start), kind, starts_line_ || line_ends_ > 0});
    starts_line_ = false;
    line_ends_ = 0;
  }

  Program& program_;
  std::string_view text_;
  std::vector<Token> tokens_;
  Offset at_ = 0;
  std::uint32_t line_ends_ = 0;  // Since the last token or comment.
  bool starts_line_ = true;
};

}  // namespace

std::vector<Token> tokenize(Program& program) { return Lexer(program).run(); }

}  // namespace heapwright::mop::syntax
