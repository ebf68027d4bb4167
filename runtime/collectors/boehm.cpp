#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>

#include <stdexcept>

#include "heapwright/runtime/world.hpp"

namespace heapwright::runtime {
namespace {

/// The Boehm-Demers-Weiser collector, as an outside baseline. It finds each `Root` on its thread's stack,
/// along with whatever else there looks like a reference. Its heap is the process's, and never shrinks.
class Boehm final : public Collector {
 public:
  explicit Boehm(World& world) {
    if (GC_is_init_called() == 0) initialise();
    const std::size_t wanted = world.options().heap_bytes / kPage * kPage;
    const std::size_t present = GC_get_heap_size() + GC_get_unmapped_bytes();
    if (present > wanted) throw std::bad_alloc();
    GC_set_max_heap_size(wanted);
    GC_set_min_bytes_allocd(wanted);  // Like the others, it collects when the heap is full and no sooner.
    if (present < wanted && GC_expand_hp(wanted - present) == 0) throw std::bad_alloc();
    world_ = &world;
  }

  ~Boehm() override { world_ = nullptr; }

  std::unique_ptr<Mutator> attach() override { return std::make_unique<Client>(); }

  std::size_t collect() override {
    GC_gcollect();
    return 0;
  }

  void for_each_object(Visit visit, void* closure) override {
    std::pair call(visit, closure);
    GC_alloc_lock();
    GC_enumerate_reachable_objects_inner(
        [](void* cell, std::size_t /*size*/, void* data) {
          const auto& [function, argument] = *static_cast<decltype(call)*>(data);
          // The threads' free lists are marked too.
          if (Header::is_valid(static_cast<Ref>(cell))) function(static_cast<Ref>(cell), argument);
        },
        &call);
    GC_alloc_unlock();
  }

  [[nodiscard]] bool records_pauses() const override { return true; }

 private:
  static constexpr std::size_t kPage = 4096;

  class Client final : public Mutator {
   public:
    Client() {
      GC_stack_base base{};
      if (GC_get_stack_base(&base) != GC_SUCCESS) throw std::runtime_error("the thread's stack is unknown");
      registered_ = GC_register_my_thread(&base) == GC_SUCCESS;
      if (world_->options().stress == 0) context.allocate = allocate_at_once;
    }

    ~Client() override {
      if (registered_) GC_unregister_my_thread();
    }

    void* allocate(Type type) override {
      const std::size_t size = type.size();
      void* object = GC_malloc_kind(size, type.reference_count() == 0 ? GC_I_PTRFREE : GC_I_NORMAL);
      if (object != nullptr) counts.allocated_bytes += size;
      return object;
    }

   private:
    /// Straight to the thread's free lists, so that the baseline pays for nothing that it does not need.
    static void* allocate_at_once(Type type) {
      safepoint();
      void* object = static_cast<Client*>(detail::context.mutator)->allocate(type);
      return object != nullptr ? object : detail::allocate_slowly(type);
    }

    bool registered_;
  };

  /// Tuned as for a language's runtime, which knows more about its pointers than a C program does.
  static void initialise() {
    GC_set_all_interior_pointers(0);  // Which also saves a byte of padding in each object.
    GC_set_no_dls(1);                 // Static data has no roots but the globals.
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_INIT();
    GC_allow_register_threads();
    GC_set_max_retries(1);
    push_stacks_ = GC_get_push_other_roots();
    GC_set_push_other_roots([] {
      Globals::for_each([](Ref& place) { GC_push_all_eager(&place, &place + 1); });
      push_stacks_();
    });
    GC_set_on_collection_event(on_event);
  }

  /// With the collector's lock held.
  static void on_event(GC_EventType event) {
    // Threads are stopped by a signal, which must not find one changing the list.
    if (event == GC_EVENT_PRE_STOP_WORLD) Globals::mutex.lock();
    if (event == GC_EVENT_POST_START_WORLD) Globals::mutex.unlock();
    if (event == GC_EVENT_START) start_ns_ = now_ns();
    if (event == GC_EVENT_END && world_ != nullptr) world_->record(start_ns_, 0);
  }

  // Its callbacks take no argument.
  static inline World* world_ = nullptr;
  static inline GC_push_other_roots_proc push_stacks_ = nullptr;
  static inline std::uint64_t start_ns_ = 0;
};

}  // namespace

Collector* boehm(World& world) { return new Boehm(world); }

}  // namespace heapwright::runtime
