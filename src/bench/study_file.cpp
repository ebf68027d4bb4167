#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/bench/measures.hpp"
#include "heapwright/bench/study.hpp"

namespace heapwright::bench {
namespace {

constexpr Bytes kLongestStudyFile = kMiB;
constexpr std::ptrdiff_t kMostDots = 12'000;

/// An `Error` that already names its place.
class PlacedError : public Error {
 public:
  using Error::Error;
};

std::string text_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  fail("a string, a number, true or false belongs here");
}

/// A single value is a list of one.
std::vector<std::string> texts_of(const toml::node& node) {
  if (!node.is_array()) return {text_of(node)};
  std::vector<std::string> texts;
  for (const toml::node& item : *node.as_array()) texts.push_back(text_of(item));
  return texts;
}

/// As a flag takes it. Integers on one line keep their spacing, which gives [1,500, 2,500] away.
std::string list_text_of(const toml::node& node) {
  if (!node.is_array()) return text_of(node);
  const toml::array& items = *node.as_array();
  const bool keeps_spacing =
      node.source().begin.line == node.source().end.line && items.is_homogeneous(toml::node_type::integer);
  std::string list;
  const toml::node* previous = nullptr;
  for (const toml::node& item : items) {
    if (previous != nullptr) {
      const bool is_tight = item.source().begin.column == previous->source().end.column + 1;
      list += keeps_spacing && is_tight ? "," : ", ";
    }
    list += text_of(item);
    previous = &item;
  }
  return list;
}

double number_of(const toml::node& node) {
  const std::optional<double> number = node.is_number() ? node.value<double>() : std::nullopt;
  if (!number || !std::isfinite(*number)) fail("a number belongs here");
  return *number;
}

/// A value of an axis as `place_of` words it.
std::string axis_value(const std::string& axis, const std::string& text) {
  if (axis == "workload" || axis == "runtime") return text;
  if (axis == "size" || axis == "threads") return Level::parse(text).label();
  if (axis == "heap") return label_of(parse_size(text));
  if (axis == "compressed_references" || axis == "escape_analysis") return parse_switch(text) ? "on" : "off";
  fail("the axes are workload, runtime, size, threads, heap, compressed_references and escape_analysis");
}

class StudyReader {
 public:
  StudyReader(std::filesystem::path path, Study& study) : path_(std::move(path)), study_(study) {}

  void read(const toml::table& root) {
    // The grids come after the keys at the top, which TOML makes come first, and so inherit them.
    each_key(root, [&](const std::string& key, const toml::node& value) {
      if (key == "title") {
        study_.title = text_of(value);
      } else if (key == "workload") {
        each_key(value,
                 [&](const std::string& name, const toml::node& table) { read_workload(name, table); });
      } else if (key == "runtime") {
        each_key(value, [&](const std::string& name, const toml::node& table) { read_runtime(name, table); });
      } else if (key == "claim") {
        each_table(value, [&](const toml::node& table) { read_claim(table); });
      } else if (key == "grid") {
        read_grids(value);
      } else {
        read_setting(key, value, study_.grids, true);
      }
    });
  }

 private:
  using KeyReader = std::function<void(const std::string&, const toml::node&)>;

  void placed(const toml::node& node, const std::string& key, const std::function<void()>& read) const {
    try {
      read();
    } catch (const PlacedError&) {
      throw;
    } catch (const Error& error) {
      throw PlacedError(fmt::format("{}:{}: {}{}", path_.string(), node.source().begin.line,
                                    key.empty() ? "" : printable(key) + ": ", error.what()));
    }
  }

  /// In the order of the file.
  void each_key(const toml::node& node, const KeyReader& read) const {
    if (!node.is_table()) fail("a table belongs here");
    std::multimap<toml::source_position, std::pair<std::string, const toml::node*>> entries;
    for (const auto& [key, value] : *node.as_table()) {
      entries.emplace(key.source().begin, std::pair(std::string(key.str()), &value));
    }
    for (const auto& item : entries) {
      const auto& entry = item.second;
      placed(*entry.second, entry.first, [&] { read(entry.first, *entry.second); });
    }
  }

  void each_table(const toml::node& node, const std::function<void(const toml::node&)>& read) const {
    if (!node.is_array_of_tables()) fail("its heading takes double brackets");
    for (const toml::node& table : *node.as_array()) placed(table, "", [&] { read(table); });
  }

  /// Paths are from the file's folder.
  [[nodiscard]] std::string path_of(const std::string& name) const {
    return (path_.parent_path() / name).lexically_normal().string();
  }

  [[nodiscard]] std::string jdk_of(const toml::node& node) const {
    return text_of(node).find('/') == std::string::npos ? text_of(node) : path_of(text_of(node));
  }

  void read_setting(const std::string& key, const toml::node& value, std::span<Grid> grids, bool at_top) {
    const auto setting = std::ranges::find(settings(), key, &Setting::key);
    if (setting == settings().end() || (!at_top && setting->of_grid == nullptr)) {
      std::vector<std::string_view> keys;
      for (const Setting& each : settings()) {
        if (at_top || each.of_grid != nullptr) keys.push_back(each.key);
      }
      fail("the keys here are {}{}", at_top ? "title, " : "", fmt::join(keys, ", "));
    }
    if (setting->of_study != nullptr)
      return setting->of_study(study_, key == "jdk" ? jdk_of(value) : text_of(value));
    for (Grid& grid : grids) setting->of_grid(grid, list_text_of(value));
  }

  void read_grids(const toml::node& node) {
    std::vector<Grid> grids;
    each_table(node, [&](const toml::node& table) {
      Grid& grid = grids.emplace_back(study_.grids.front());
      each_key(table, [&](const std::string& key, const toml::node& value) {
        read_setting(key, value, {&grid, 1}, false);
      });
    });
    study_.grids = std::move(grids);
  }

  void read_workload(const std::string& name, const toml::node& table) {
    Workload workload{name, path_of(name + ".mop")};
    each_key(table, [&](const std::string& key, const toml::node& value) {
      if (key == "file") {
        workload.file = path_of(text_of(value));
      } else if (key == "set") {
        each_key(value, [&](const std::string& parameter, const toml::node& number) {
          workload.set.push_back(parameter + '=' + text_of(number));
        });
      } else {
        fail("the keys of a workload are file and set");
      }
    });
    study_.workloads.push_back(std::move(workload));
  }

  void read_runtime(const std::string& name, const toml::node& table) {
    Configuration runtime{name};
    each_key(table, [&](const std::string& key, const toml::node& value) {
      if (key == "base") {
        runtime.base = text_of(value);
      } else if (key == "jdk") {
        runtime.jdk = jdk_of(value);
      } else if (key == "bare") {
        runtime.bare = parse_switch(text_of(value));
      } else if (key == "flags") {
        if (!value.is_array()) fail(R"(a list belongs here, such as ["-Xmn16m", "-XX:+AlwaysPreTouch"])");
        runtime.flags = texts_of(value);
      } else if (key == "env") {
        each_key(value, [&](const std::string& variable, const toml::node& text) {
          runtime.environment[variable] = text_of(text);
        });
      } else {
        fail("the keys of a runtime are base, jdk, flags, env and bare");
      }
    });
    if (runtime.base.empty()) fail(R"(it needs a base, such as base = "java-g1")");
    if (std::ranges::count(study_.runtimes, name, &Configuration::name) > 0) fail("it is defined twice");
    study_.runtimes.push_back(std::move(runtime));
  }

  [[nodiscard]] Selector selector_of(const toml::node& table) const {
    Selector selector;
    each_key(table, [&](const std::string& axis, const toml::node& values) {
      for (const std::string& text : texts_of(values)) selector[axis].push_back(axis_value(axis, text));
    });
    return selector;
  }

  void read_claim_key(Claim& claim, const std::string& key, const toml::node& value) const {
    if (key == "topic" || key == "text" || key == "relative_to") {
      (key == "topic" ? claim.topic : key == "text" ? claim.text : claim.relative_to) = text_of(value);
    } else if (key == "measure") {
      claim.measure = text_of(value);
      if (!find_measure(claim.measure))
        fail("'{}' is no key of a result, as wall_s is", printable(claim.measure));
    } else if (key == "of" || key == "over") {
      (key == "of" ? claim.of : claim.over) = selector_of(value);
    } else if (key == "above" || key == "below") {
      if (claim.expect != Claim::Expect::kNothing) fail("a claim has either above or below");
      claim.expect = key == "above" ? Claim::Expect::kAbove : Claim::Expect::kBelow;
      claim.bound = number_of(value);
    } else if (key == "published") {
      each_key(value, [&](const std::string& runtime, const toml::node& figure) {
        claim.published[runtime] = number_of(figure);
      });
    } else if (key == "needs_cores") {
      claim.needs_cores = static_cast<unsigned>(parse_count(text_of(value), 1, 1'000'000));
    } else {
      fail(
          "the keys of a claim are topic, text, measure, of, over, relative_to, above, below, published and "
          "needs_cores");
    }
  }

  void read_claim(const toml::node& table) {
    Claim claim{.measure = "wall_s"};
    each_key(table,
             [&](const std::string& key, const toml::node& value) { read_claim_key(claim, key, value); });
    if (claim.text.empty()) fail("a claim needs a text");
    if (!claim.relative_to.empty() && claim.over.empty()) fail("relative_to needs an 'over'");
    for (const auto& [axis, values] : claim.over) {
      if (values.size() > 1 && (!claim.of.contains(axis) || claim.of[axis].size() != values.size())) {
        fail("'over' lists {} values of {}, so 'of' must list as many to pair with them", values.size(),
             axis);
      }
    }
    study_.claims.push_back(std::move(claim));
  }

  std::filesystem::path path_;
  Study& study_;
};

}  // namespace

void read_study_file(const std::filesystem::path& path, Study& study) {
  const std::string text = read_file(path, kLongestStudyFile, "a study file");
  // The parser recurses for each part of a dotted key, and has no limit of its own.
  if (std::ranges::count(text, '.') > kMostDots)
    fail("{}: a study file has at most {} dots", path.string(), format_count(kMostDots));
  try {
    StudyReader(path, study).read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    fail("{}:{}:{}: not TOML: {}", path.string(), error.source().begin.line, error.source().begin.column,
         printable(error.description()));
  }
}

}  // namespace heapwright::bench
