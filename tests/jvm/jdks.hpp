#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "support/scratch_folder.hpp"

namespace heapwright::testing {

struct Jdk {
  std::string home;
  int version = 0;

  [[nodiscard]] std::string java() const { return home + "/bin/java"; }
  friend std::ostream& operator<<(std::ostream& out, const Jdk& jdk) { return out << jdk.version; }
};

/// With none, GoogleTest fails each suite that has no instance.
inline std::vector<Jdk> test_jdks() {
  const char* homes = std::getenv("HEAPWRIGHT_TEST_JDKS");
  std::istringstream list(homes == nullptr ? "" : homes);
  std::vector<Jdk> jdks;
  for (std::string home; std::getline(list, home, ':');) {
    const std::string release = read_file(home + "/release");
    const std::string key = "JAVA_VERSION=\"";
    jdks.push_back({home, std::stoi(release.substr(release.find(key) + key.size()))});
  }
  return jdks;
}

class JdkTest : public ::testing::TestWithParam<Jdk> {
 protected:
  ScratchFolder folder_;
};

#define ON_EACH_JDK(Suite) \
  INSTANTIATE_TEST_SUITE_P(Jdk, Suite, ::testing::ValuesIn(test_jdks()), ::testing::PrintToStringParamName())

}  // namespace heapwright::testing
