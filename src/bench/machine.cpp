#include "heapwright/bench/machine.hpp"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>

namespace heapwright::bench {

std::string system_file(const std::string& path) {
  std::string text;
  std::ifstream file(path);
  std::getline(file, text, '\0');
  return text;
}

std::string value_after(const std::string& text, const std::string& key) {
  const std::size_t found = ('\n' + text).find('\n' + key);
  if (found == std::string::npos) return "";
  const std::size_t start = found + key.size();
  std::string value = text.substr(start, text.find('\n', start) - start);
  value.erase(0, value.find_first_not_of(" \t:=\""));
  return value.erase(value.find_last_not_of(" \t\"") + 1);
}

Machine Machine::here() {
  utsname names{};
  uname(&names);
  cpu_set_t allowed;
  const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  std::string huge_pages = system_file("/sys/kernel/mm/transparent_hugepage/enabled");  // "always [never]"
  huge_pages.erase(0, huge_pages.find('[') + 1);
  const std::string processor = value_after(system_file("/proc/cpuinfo"), "model name");
  return {
      .host = names.nodename,
      .processor = processor.empty() ? names.machine : processor,
      .cores = static_cast<unsigned>(is_known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN)),
      .memory = static_cast<Bytes>(sysconf(_SC_PHYS_PAGES)) * static_cast<Bytes>(sysconf(_SC_PAGESIZE)),
      .system = value_after(system_file("/etc/os-release"), "PRETTY_NAME"),
      .kernel = std::string(names.sysname) + ' ' + names.release + ' ' + names.machine,
      .huge_pages = huge_pages.substr(0, huge_pages.find(']')),
      .governor = value_after(system_file("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"), ""),
  };
}

void unbind_from_cores() {
  cpu_set_t all;
  CPU_ZERO(&all);
  for (int core = 0; core < CPU_SETSIZE; ++core) CPU_SET(core, &all);
  sched_setaffinity(0, sizeof all, &all);
}

}  // namespace heapwright::bench
