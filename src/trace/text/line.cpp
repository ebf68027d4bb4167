#include "heapwright/trace/text/line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "heapwright/base/text.hpp"

namespace heapwright::trace::text {
namespace {

constexpr std::string_view kBlanks = " \t\r";

struct Attribute {
  char letter;
  std::string_view meaning;
  std::uint64_t limit;
};

// Every limit has more than eight digits. `LineScanner` relies on that.
constexpr std::array kAttributes{
    Attribute{'T', "the thread", kMaxNumber},
    Attribute{'O', "the object", INT64_MAX},
    Attribute{'P', "the object written into", INT64_MAX},
    Attribute{'C', "the class", kMaxNumber},
    Attribute{'S', "the size", kMaxObjectSize},
    Attribute{'N', "the number of slots", kMaxSlots},
    Attribute{'#', "the slot", kMaxNumber},
    Attribute{'F', "the field's offset", kMaxNumber},
    Attribute{'I', "the field's index", kMaxNumber},
    Attribute{'V', "the volatile flag", kMaxNumber},
    Attribute{'L', "the lock flag", kMaxNumber},
};

std::size_t index_of(char letter) {
  return static_cast<std::size_t>(std::ranges::find(kAttributes, letter, &Attribute::letter) -
                                  kAttributes.begin());
}

char upper(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

class LineParser {
 public:
  explicit LineParser(std::string_view text) : text_(text) {}

  Line parse() {
    if (text_.size() > kMaxLineLength) throw line_too_long();
    const std::size_t carriage_return = text_.find('\r');
    if (text_.find_first_not_of(kBlanks, carriage_return) != std::string_view::npos) {
      throw BadLine{"a carriage return is inside the line: lines must end in LF or CRLF"};
    }
    std::string_view rest = text_.substr(0, text_.find('%'));
    operation_ = take_word(rest);
    if (operation_.empty()) return line_;
    if (operation_.size() > 1 ||
        std::string_view("A+-WCRSX").find(upper(operation_[0])) == std::string_view::npos) {
      throw BadLine{
          fmt::format("unknown operation {}: {}", quoted(operation_),
                      operation_[0] == '#' ? "a comment begins with %" : "expected one of a + - w c r s x")};
    }
    for (std::string_view word; !(word = take_word(rest)).empty();) read_attribute(word);
    assign_members();
    return line_;
  }

 private:
  struct Found {
    std::uint64_t number = 0;
    Line::Digits digits;
  };

  void read_attribute(std::string_view word) {
    const char letter = upper(word[0]);
    if (letter != '#' && (letter < 'A' || letter > 'Z')) {
      throw BadLine{
          fmt::format("{} is not an attribute, which is a letter joined to a number", quoted(word))};
    }
    std::uint64_t number = 0;
    const char* end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data() + 1, end, number);
    if (stop != end || word.size() == 1) {
      throw BadLine{fmt::format("in {}, {} must be joined to a whole number, with no sign or separator",
                                quoted(word), word[0])};
    }
    const std::size_t index = index_of(letter);
    if (index == kAttributes.size()) {
      line_.unknown = letter;
      return;
    }
    line_.longest_number = std::max(line_.longest_number, word.size() - 1);
    const Attribute& attribute = kAttributes[index];
    if (error != std::errc() || number > attribute.limit) {
      throw BadLine{fmt::format("in {}, {} is over the limit of {}", quoted(word), attribute.meaning,
                                format_count(attribute.limit))};
    }
    found_[index] = {
        number,
        {static_cast<std::uint32_t>(end - text_.data()), static_cast<std::uint32_t>(word.size() - 1)}};
  }

  [[nodiscard]] bool has(char letter) const { return found_[index_of(letter)].digits.count > 0; }

  void require(std::string_view letters) const {
    for (const char letter : letters) {
      if (has(letter)) continue;
      throw BadLine{fmt::format("operation '{}' is missing attribute {} ({})", operation_, letter,
                                kAttributes[index_of(letter)].meaning)};
    }
  }

  /// `letters` has the attribute for each member in turn, or a space.
  void take(Op op, std::array<char, Line::kMemberCount> letters) {
    std::array<std::uint64_t, Line::kMemberCount> numbers{};
    for (std::size_t member = 0; member < letters.size(); ++member) {
      if (letters[member] == ' ' || !has(letters[member])) continue;
      const Found& found = found_[index_of(letters[member])];
      line_.digits[member] = found.digits;
      numbers[member] = found.number + (member == Line::kThread || member == Line::kType ? 1 : 0);
    }
    const auto narrow = [&](Line::Member member) { return static_cast<std::uint32_t>(numbers[member]); };
    line_.draft = {op,
                   static_cast<std::uint8_t>(numbers[Line::kFlags] != 0 ? kVolatile : 0),
                   letters[Line::kPlace] == 'I',
                   narrow(Line::kThread),
                   narrow(Line::kPlace),
                   narrow(Line::kType),
                   numbers[Line::kObject],
                   numbers[Line::kValue]};
  }

  void assign_members() {
    switch (const char operation = upper(operation_[0])) {
      case 'A': require("TOSN"); return take(Op::kAllocate, {' ', 'T', 'N', 'C', 'O', 'S'});
      case '+':
      case '-':
        require("TO");
        return take(operation == '+' ? Op::kRootAdd : Op::kRootDrop, {' ', 'T', ' ', ' ', 'O', ' '});
      case 'W': require("TP#O"); return take(Op::kStore, {'V', 'T', '#', ' ', 'P', 'O'});
      case 'C':
        require(has('I') ? "CO" : "CFO");
        return take(Op::kStaticStore, {'V', 'T', has('F') ? 'F' : 'I', 'C', ' ', 'O'});
      case 'X': return require("L");
      default: return assign_access(operation == 'R' ? Op::kRead : Op::kWrite);
    }
  }

  void assign_access(Op op) {
    const char object = op == Op::kWrite && !has('O') ? 'P' : 'O';
    if (!has(object)) return take(op, {'V', 'T', 'F', 'C', ' ', 'S'});
    if (!has('F')) return take(Op::kUse, {'V', 'T', ' ', ' ', object, ' '});
    take(op, {'V', 'T', 'F', ' ', object, 'S'});
  }

  std::string_view text_;
  std::string_view operation_;
  std::array<Found, kAttributes.size()> found_{};
  Line line_;
};

}  // namespace

Line parse_line(std::string_view text) { return LineParser(text).parse(); }

BadLine line_too_long() {
  return {fmt::format("the line is longer than the limit of {} bytes", format_count(kMaxLineLength))};
}

std::string quoted(std::string_view text) {
  constexpr std::size_t kMost = 32;
  return fmt::format("'{}{}'", printable(to_utf8(text.substr(0, kMost))), text.size() > kMost ? "..." : "");
}

std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; };
  const char* start = std::ranges::find_if_not(text, is_blank);
  const char* end = std::find_if(start, text.end(), is_blank);
  text = {end, text.end()};
  return {start, end};
}

void skip_byte_order_mark(std::string_view& text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw BadLine{"the file is in UTF-16: save it as UTF-8"};
  }
  text = without_byte_order_mark(text);
}

}  // namespace heapwright::trace::text
