#include "rewrite/rewriter.hpp"

#include <algorithm>
#include <deque>

#include "classfile/descriptor.hpp"
#include "heapwright/record/event_methods.hpp"
#include "rewrite/context.hpp"

namespace heapwright::rewrite {
namespace {

using namespace classfile;

/// The hooks run on `Unsafe`, so its methods are hooked where they are called.
bool is_exempt(const ClassFile& file) {
  return file.name() == "jdk/internal/misc/Unsafe" || file.name().starts_with("java/lang/Heapwright") ||
         file.pool.find_utf8(kHooksClass) != 0;
}

/// The JVM's glue for method handles reads only its own objects, at every call through one.
bool is_glue(std::string_view name) {
  return name.starts_with("java/lang/invoke/") &&
         (name.ends_with("$Holder") || name.ends_with("/VarHandleGuards") ||
          name.starts_with("java/lang/invoke/LambdaForm$"));
}

/// `Object`'s constructor is part of an allocation. The others have methods that are entered by one thread
/// and left by another.
bool has_frames(std::string_view name) {
  return name != "java/lang/Object" && name != "java/lang/VirtualThread" &&
         !name.starts_with("jdk/internal/vm/Continuation") && !is_glue(name);
}

void find_opaque_methods(ClassContext& context) {
  const std::uint16_t marker = context.file.pool.find_utf8("Ljdk/internal/vm/annotation/IntrinsicCandidate;");
  std::string annotation;  // Its type, and no elements.
  put4(annotation, std::size_t{marker} << 16);
  for (const Member& method : context.file.methods) {
    const Attribute* annotations = find(method.attributes, "RuntimeVisibleAnnotations");
    const bool intrinsic = marker != 0 && annotations != nullptr &&
                           annotations->body.find(annotation) != std::string_view::npos &&
                           method.descriptor.find('[') != std::string_view::npos;
    // An abstract method may be implemented by the JDK, so a call to it is like a call to another class.
    if (!method.is(kAbstract))
      context.opaque[{method.name, method.descriptor}] = method.is(kNative) || intrinsic;
  }
}

void add_fields(ClassFile& file) {
  const auto add = [&](std::string_view name) {
    file.fields.push_back(
        {kPrivate | kTransient | kSynthetic, file.pool.add_utf8(name), file.pool.add_utf8("J")});
  };
  if (file.name() == "java/lang/Class") add(kClassLayoutField);
  if (file.name() == "java/lang/Thread") {
    add(kThreadLogField);
    add(kThreadCallerField);
  }
}

/// The hooks of static fields load a class as a constant, which came with version 49.
void raise_version(ClassFile& file) {
  constexpr std::uint16_t kJava5 = 49;
  if (file.major_version >= kJava5) return;
  file.major_version = kJava5;
  file.minor_version = 0;
  if ((file.access & kInterface) != 0) file.access &= ~kSuper;  // Tolerated until then.
}

std::string rewrite_code(ClassContext& context, const Member& method, const Code& code, Level level) {
  MethodContext patching(context, method, code, level);
  hook_instructions(patching);
  hook_calls(patching);
  hook_entry_and_exits(patching);
  hook_frames(patching);
  return apply(patching.patch, code, context.file, method);
}

/// Falls back to fewer hooks if they do not all fit.
std::optional<std::string> rewrite_method(ClassContext& context, const Member& method, std::string_view body,
                                          Level level) {
  const auto report = [&](std::string_view loss, const std::exception& cause) {
    context.registry.report(binary_name(context.file.name()) + "." + std::string(method.name),
                            std::string(loss) + ": " + cause.what());
  };
  try {
    const Code code(body, context.file.pool);
    // The JVM takes a class whose finalizer is not empty as finalizable.
    if (method.name == "finalize" && code.instructions.size() == 1) return std::nullopt;
    try {
      return rewrite_code(context, method, code, level);
    } catch (const Unrewritable& cause) {
      std::string plain = rewrite_code(context, method, code, {.request = level.request});
      report("is recorded without its uses and calls", cause);
      return plain;
    }
  } catch (const std::exception& cause) {
    report("could not be rewritten", cause);
    return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> rewrite_class(std::string_view bytes, Origin origin, record::Detail detail,
                                         Registry& registry, Frames frames) {
  ClassContext context{ClassFile::read(bytes), registry};
  ClassFile& file = context.file;
  if (is_exempt(file)) return std::nullopt;
  // A lambda's own class is hidden, and has no source: its body is in the class that made it.
  context.application = !origin.from_jdk && !has_jdk_name(file.name()) &&
                        !(origin.hidden && file.source_file().empty()) &&
                        file.name().find("/$Proxy") == std::string_view::npos;
  const bool uses = detail != record::Detail::kStores && !is_glue(file.name());
  Level level{uses, uses && detail == record::Detail::kUnmerged, context.application,
              frames.calls && has_frames(file.name())};
  const std::string type = frames.event_methods.empty() ? "" : binary_name(file.name());
  const auto is_named = [&](auto names, const std::string& what) {
    return std::ranges::any_of(frames.event_methods, [&](const std::string& it) { return names(it, what); });
  };
  const bool has_event_method = is_named(record::names_class, type);

  raise_version(file);
  find_opaque_methods(context);
  std::deque<std::string> bodies;
  for (Member& method : file.methods) {
    const std::string name = has_event_method ? type + "." + std::string(method.name) : "";
    level.request = has_event_method && is_named(record::names_method, name);
    const auto code = std::ranges::find(method.attributes, "Code", &Attribute::name);
    auto body =
        code == method.attributes.end() ? std::nullopt : rewrite_method(context, method, code->body, level);
    if (has_event_method) registry.add_method(name, level.request && body);
    if (body) code->body = bodies.emplace_back(std::move(*body));
  }
  add_fields(file);
  return file.write();
}

}  // namespace heapwright::rewrite
