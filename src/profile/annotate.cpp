#include "heapwright/profile/annotate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace heapwright::profile {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kContextLines = 3;

/// Follows a Java source line by line, far enough to tell code from comments and literals (JLS chapter 3).
class JavaScanner {
 public:
  struct Line {
    bool has_code = false;
    bool takes_comment = false;      ///< It ends neither in a text block nor in a block comment.
    std::size_t comment = kNowhere;  ///< Where the `//` starts that runs to its end.
  };

  Line scan(std::string_view text) {
    translate(text);
    Line line;
    for (std::size_t at = 0; at < letters_.size();) at += step(at, line);
    if (state_ != State::kLineComment) line.comment = kNowhere;
    line.takes_comment = state_ != State::kTextBlock && state_ != State::kBlockComment;
    if (line.takes_comment) state_ = State::kCode;
    return line;
  }

 private:
  enum class State : std::uint8_t { kCode, kLineComment, kBlockComment, kQuoted, kTextBlock };

  /// Unicode escapes are read before all else, so one can be a quote, a slash or the end of a comment.
  void translate(std::string_view text) {
    letters_.clear();
    offsets_.clear();
    bool escaped = false;  // By an odd number of backslashes just before.
    for (std::size_t at = 0; at < text.size();) {
      offsets_.push_back(at);
      if (!escaped && text.substr(at).starts_with("\\u")) {
        const std::size_t start = std::min(text.find_first_not_of('u', at + 1), text.size());
        const std::string_view digits = text.substr(start, 4);
        unsigned code = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
        letters_ += code < 0x80 ? static_cast<char>(code) : '?';
        at = start + digits.size();
      } else {
        escaped = text[at] == '\\' && !escaped;
        letters_ += text[at++];
      }
    }
  }

  /// Returns how many letters it has passed.
  std::size_t step(std::size_t at, Line& line) {
    const std::string_view rest = std::string_view(letters_).substr(at);
    const auto enter = [&](State state, std::size_t length) {
      state_ = state;
      return length;
    };
    switch (state_) {
      case State::kLineComment: return rest[0] == '\n' || rest[0] == '\r' ? enter(State::kCode, 1) : 1;
      case State::kBlockComment: return rest.starts_with("*/") ? enter(State::kCode, 2) : 1;
      case State::kQuoted:
      case State::kTextBlock:
        line.has_code = true;
        if (rest.starts_with(closer_)) return enter(State::kCode, closer_.size());
        return rest[0] == '\\' ? 2 : 1;
      case State::kCode: break;
    }
    if (rest.starts_with("/*")) return enter(State::kBlockComment, 2);
    if (rest.starts_with("//")) {
      line.comment = offsets_[at];
      return enter(State::kLineComment, 2);
    }
    line.has_code |= static_cast<unsigned char>(rest[0]) > ' ';
    if (rest[0] != '"' && rest[0] != '\'') return 1;
    const bool is_block = rest.starts_with(R"(""")");
    closer_ = rest.substr(0, is_block ? 3 : 1);
    return enter(is_block ? State::kTextBlock : State::kQuoted, closer_.size());
  }

  State state_ = State::kCode;
  std::string closer_;                // Of the literal that is open.
  std::string letters_;               // The line, with its Unicode escapes read.
  std::vector<std::size_t> offsets_;  // Of each of those in the line.
};

/// A backslash could start a Unicode escape, and other letters may not exist in the file's encoding.
std::string comment_text(std::string_view note) {
  std::string text;
  for (const char letter : note) {
    const auto code = static_cast<unsigned char>(letter);
    const bool continues_letter = (code & 0xc0) == 0x80;
    if (!continues_letter) text += code < ' ' || code > '~' || letter == '\\' ? '?' : letter;
  }
  return text;
}

/// Each with its line feed, if it has one. That alone ends a line of a patch.
std::vector<std::string_view> patch_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// As both git and patch read it: in C's quotes if need be, and ended by a tab.
std::string header_name(const std::string& path) {
  std::string escaped;
  for (const char letter : path) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_special = code < ' ' || code == 0x7f || letter == '"' || letter == '\\';
    escaped += is_special ? fmt::format("\\{:03o}", code) : std::string(1, letter);
  }
  if (escaped != path) return '"' + escaped + '"';
  return path.find(' ') == kNowhere ? path : path + '\t';
}

void add_patch_line(std::string& patch, char sign, std::string_view line) {
  patch.append(1, sign).append(line);
  if (!line.ends_with('\n')) patch += "\n\\ No newline at end of file\n";
}

}  // namespace

std::optional<SourceLine> nearest_source(const Profile& profile, std::size_t site,
                                         const SourceTree& sources) {
  const auto locate = [&](const trace::Frame& frame) -> std::optional<SourceLine> {
    const auto file = frame.line == 0 ? std::nullopt : sources.find(frame);
    return file ? std::optional(SourceLine{*file, frame}) : std::nullopt;
  };
  if (auto line = locate(profile.sites[site].application_frame)) return line;
  if (auto line = locate(profile.sites[site].frame)) return line;
  std::vector<bool> tried(profile.frames.size());
  for (const Context& context : profile.contexts) {
    if (context.site != site) continue;
    for (auto frame = context.frames.rbegin(); frame != context.frames.rend(); ++frame) {
      if (tried[*frame]) continue;
      tried[*frame] = true;
      if (auto line = locate(profile.frames[*frame])) return line;
    }
  }
  return std::nullopt;
}

MarkedSource mark_java(std::string_view source, const std::map<std::uint32_t, std::string>& notes) {
  MarkedSource marked;
  // Java allows Ctrl-Z as a file's very last byte.
  const std::string_view trailer = source.ends_with('\x1a') ? "\x1a" : "";
  source.remove_suffix(trailer.size());
  JavaScanner scanner;
  std::string pending;
  auto note = notes.begin();
  for (std::uint32_t number = 1; !source.empty(); ++number) {
    std::string_view text = source.substr(0, source.find_first_of("\r\n"));
    source.remove_prefix(text.size());
    const std::string_view end = source.substr(0, source.starts_with("\r\n") ? 2 : 1);
    source.remove_prefix(end.size());

    const JavaScanner::Line line = scanner.scan(text);
    if (line.comment != kNowhere) {
      text = text.substr(0, text.find(kMark, std::max<std::size_t>(line.comment, 1) - 1));
    }
    for (; note != notes.end() && note->first <= number; ++note) {
      if (note->first < number || !line.has_code) {
        marked.missed.push_back(note->first);
        continue;
      }
      if (!pending.empty()) pending += "; ";
      if (!line.takes_comment) pending += fmt::format("line {}: ", number);
      pending += comment_text(note->second);
    }
    marked.text += text;
    if (!pending.empty() && line.takes_comment) {
      marked.text.append(kMark).append(pending);
      pending.clear();
    }
    marked.text += end;
  }
  for (; note != notes.end(); ++note) marked.missed.push_back(note->first);
  marked.text += trailer;
  return marked;
}

std::string unified_diff(const std::string& path, std::string_view before, std::string_view after) {
  if (before == after) return "";
  const std::vector<std::string_view> old = patch_lines(before);
  const std::vector<std::string_view> now = patch_lines(after);
  std::vector<std::pair<std::size_t, std::size_t>> hunks;  // The first line, and the one after the last.
  for (std::size_t line = 0; line < old.size(); ++line) {
    if (old[line] == now.at(line)) continue;
    const std::size_t first = line - std::min(line, kContextLines);
    if (hunks.empty() || hunks.back().second < first) hunks.emplace_back(first, 0);
    hunks.back().second = std::min(line + 1 + kContextLines, old.size());
  }
  // With a "diff --git" line, git would take the paths from the repository's top and not the current folder.
  std::string patch = fmt::format("--- {}\n+++ {}\n", header_name("a/" + path), header_name("b/" + path));
  for (const auto& [first, end] : hunks) {
    patch += fmt::format("@@ -{0},{1} +{0},{1} @@\n", first + 1, end - first);
    for (std::size_t line = first; line < end; ++line) {
      const bool same = old[line] == now[line];
      add_patch_line(patch, same ? ' ' : '-', old[line]);
      if (!same) add_patch_line(patch, '+', now[line]);
    }
  }
  return patch;
}

}  // namespace heapwright::profile
