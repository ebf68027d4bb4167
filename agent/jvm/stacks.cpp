#include "jvm/stacks.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <tuple>
#include <vector>

#include "jvm/numbering.hpp"
#include "rewrite/context.hpp"

namespace heapwright::agent::stacks {
namespace {

constexpr jint kMaxDepth = 200;
/// Every reader of the trace keeps all its frames, so a long recording must stop adding to them.
constexpr std::size_t kMaxFrames = 100'000;

struct Method {
  std::string owner;  // Empty for one that stacks leave out.
  std::string name;
  std::string file;
  std::vector<jvmtiLineNumberEntry> lines;
  bool application = false;

  [[nodiscard]] std::uint32_t line_at(jlocation location) const {
    jvmtiLineNumberEntry best{-1, 0};
    for (const jvmtiLineNumberEntry& entry : lines) {
      if (entry.start_location <= location && entry.start_location > best.start_location) best = entry;
    }
    return best.line_number;
  }
};

struct Tables {
  std::mutex lock;
  boost::unordered_flat_map<jmethodID, Method> methods;
  // Sites, by their caller's: a tree of the stacks so far.
  boost::unordered_flat_map<std::tuple<std::uint32_t, jmethodID, jlocation>, std::uint32_t> frames;
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> samples;
};

Tables& tables = *new Tables;

Method describe(JNIEnv* jni, jmethodID id) {
  if (id == nullptr) return {"(stack)", "truncated"};
  const AgentFrame frame(jni);
  jclass owner = nullptr;
  if (jvmti->GetMethodDeclaringClass(id, &owner) != JVMTI_ERROR_NONE) return {};
  const std::string signature = signature_of(owner);
  // As in an exception's stack trace, hidden classes are left out. Only their names have a dot.
  if (signature.size() < 3 || signature.starts_with("Ljava/lang/Heapwright") ||
      signature.ends_with("$Holder;") || signature.find('.') != std::string::npos) {
    return {};
  }
  JvmtiString name;
  JvmtiString file;
  JvmtiArray<jvmtiLineNumberEntry> lines;
  jobject loader = nullptr;
  jvmti->GetMethodName(id, &name.items, nullptr, nullptr);
  jvmti->GetSourceFileName(owner, &file.items);
  jvmti->GetLineNumberTable(id, &lines.count, &lines.items);
  jvmti->GetClassLoader(owner, &loader);
  Method method{
      signature.substr(1, signature.size() - 2), name.text(), file.text(), {lines.begin(), lines.end()}};
  method.application = !is_jdk_loader(jni, loader) && !rewrite::has_jdk_name(method.owner);
  return method;
}

std::uint32_t add_frame(JNIEnv* jni, const jvmtiFrameInfo& frame, std::uint32_t caller) {
  const auto [known, is_new] = tables.methods.try_emplace(frame.method);
  if (is_new) known->second = describe(jni, frame.method);
  const Method& method = known->second;
  if (method.owner.empty()) return caller;
  return Numbering::instance().add_frame(
      {method.owner, method.name, method.file, method.line_at(frame.location), method.application}, caller);
}

}  // namespace

std::uint32_t sample(JNIEnv* jni, std::uint32_t site) {
  std::vector<jvmtiFrameInfo> frames(kMaxDepth);
  jint depth = 0;
  if (jvmti->GetStackTrace(nullptr, 0, kMaxDepth, frames.data(), &depth) != JVMTI_ERROR_NONE) return site;
  if (depth == kMaxDepth) frames.back() = {};
  frames.resize(depth);

  const std::scoped_lock guard(tables.lock);
  const bool is_full = tables.frames.size() + tables.samples.size() >= kMaxFrames;
  std::uint32_t stack = 0;
  for (jint index = depth - 1; index >= 0; --index) {
    const std::tuple key{stack, frames[index].method, frames[index].location};
    auto known = tables.frames.find(key);
    if (known == tables.frames.end()) {
      if (is_full) return site;
      known = tables.frames.emplace(key, add_frame(jni, frames[index], stack)).first;
    }
    stack = known->second;
  }
  if (is_full && !tables.samples.contains({stack, site})) return site;
  std::uint32_t& sampled = tables.samples[{stack, site}];
  if (sampled == 0) sampled = Numbering::instance().add_sample(site, stack);
  return sampled;
}

}  // namespace heapwright::agent::stacks
