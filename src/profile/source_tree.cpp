#include "heapwright/profile/source_tree.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <sstream>
#include <string_view>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"

namespace heapwright::profile {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 5> kExtensions{".java", ".kt", ".scala", ".groovy", ".clj"};

std::vector<fs::path> source_files(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> files;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code ignored; std::ranges::count(kExtensions, path.extension().string()) > 0 &&
                                        entry->is_regular_file(ignored)) {
      files.push_back(path);
    }
  }
  if (error) fail("{}: cannot list the source folder: {}", folder.string(), error.message());
  std::ranges::sort(files);
  return files;
}

/// "a.b" of "a.b.C.name".
std::string package_of(std::string method) {
  for (int part = 0; part < 2; ++part) {
    const std::size_t dot = method.rfind('.');
    method.resize(dot == std::string::npos ? 0 : dot);
  }
  return method;
}

std::string declared_package(const fs::path& file) {
  for (const std::string& line : read_lines(file)) {
    std::istringstream words(line.substr(0, line.find(';')));
    std::string keyword;
    std::string name;
    if (words >> keyword >> name && keyword == "package") return name;
  }
  return "";
}

}  // namespace

SourceTree::SourceTree(const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    for (const fs::path& file : source_files(folder)) by_name_[file.filename().string()].push_back(file);
  }
}

std::optional<fs::path> SourceTree::find(const trace::Frame& frame) const {
  const auto named = by_name_.find(frame.file);
  if (named == by_name_.end()) return std::nullopt;
  const std::string package = package_of(frame.method);
  std::string folder = '/' + package;
  std::ranges::replace(folder, '.', '/');
  for (const fs::path& file : named->second) {
    if (!package.empty() && ('/' + file.parent_path().string()).ends_with(folder)) return file;
  }
  for (const fs::path& file : named->second) {
    if (declared_package(file) == package) return file;
  }
  return std::nullopt;
}

std::vector<std::pair<std::uint32_t, std::string>> SourceTree::excerpt(const trace::Frame& frame,
                                                                       std::uint32_t margin) const {
  const auto file = frame.line == 0 ? std::nullopt : find(frame);
  const std::vector<std::string> lines = file ? read_lines(*file) : std::vector<std::string>();
  if (frame.line == 0 || frame.line > lines.size()) return {};
  std::vector<std::pair<std::uint32_t, std::string>> near;
  const std::size_t last = std::min<std::size_t>(frame.line + margin, lines.size());
  for (std::uint32_t line = frame.line - std::min(margin, frame.line - 1); line <= last; ++line) {
    near.emplace_back(line, boost::replace_all_copy(lines[line - 1], "\t", "    "));
  }
  return near;
}

std::vector<fs::path> SourceTree::files() const {
  std::vector<fs::path> all;
  for (const auto& [name, paths] : by_name_) all.insert(all.end(), paths.begin(), paths.end());
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

std::vector<std::string> read_lines(const fs::path& file) {
  const std::string text = to_utf8(read_file(file));
  std::string_view rest = without_byte_order_mark(text);
  std::vector<std::string> lines;
  while (!rest.empty()) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end);
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
  }
  return lines;
}

}  // namespace heapwright::profile
