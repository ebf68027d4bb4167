#include "heapwright/record/spool_folder.hpp"

#include <sys/file.h>

#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/record/spool.hpp"

namespace heapwright::record {

namespace fs = std::filesystem;

SpoolFolder::SpoolFolder(const fs::path& parent, const Settings& settings)
    : TemporaryFolder(parent / ".heapwright-") {
  OutputFile file(path() / kSettingsFile);
  file.write(message::encode(settings));
  file.commit();
}

std::vector<fs::path> SpoolFolder::files(std::string_view extension) const {
  std::vector<std::pair<std::uintmax_t, fs::path>> sized;
  for (const auto& entry : fs::directory_iterator(path())) {
    if (entry.path().extension() == extension) sized.emplace_back(entry.file_size(), entry.path());
  }
  std::ranges::sort(sized, std::greater());
  std::vector<fs::path> paths(sized.size());
  std::ranges::transform(sized, paths.begin(), [](const auto& entry) { return entry.second; });
  return paths;
}

bool SpoolFolder::has_running_agent() const {
  return std::ranges::any_of(files(kEventsExtension), [](const fs::path& path) {
    return flock(File::open(path).descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  });
}

void SpoolFolder::ask_agents_to_stop() const { OutputFile(path() / kStopFile).commit(); }

}  // namespace heapwright::record
