// The calls of libcuda.so.1 that Sortie makes. Work waits in its stream until somebody waits for
// it, so that a missing wait gives wrong rows here as it might on a GPU.

#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "block.h"
#include "controls.h"
#include "fatbin.h"
#include "gpus.h"

namespace fake_driver {
namespace {

enum Status {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kDeviceUnavailable = 46,
  kNoDevice = 100,
  kInvalidContext = 201,
  kNoBinary = 209,
  kUnsupportedPtx = 222,
  kNotFound = 500,
  kNotReady = 600,
  kIllegalAddress = 700,
  kOutOfResources = 701,
  kAlreadyRegistered = 712,
  kNotRegistered = 713,
  kUnknown = 999,
};

struct Stream {
  std::vector<std::function<void()>> waiting;

  void drain() {
    for (const auto& step : waiting) {
      if (!controls().poisoned) step();
    }
    waiting.clear();
  }
};

struct Event {
  Stream* stream;
  bool polled;
};

// Ranges of memory, by their first byte.
struct Ranges {
  std::map<const u8*, size_t> sizes;

  bool hold(const void* address, size_t bytes) const {
    const u8* first = static_cast<const u8*>(address);
    auto range = sizes.upper_bound(first);
    return range != sizes.begin() && (--range, first + bytes <= range->first + range->second);
  }

  void add(const void* address, size_t bytes, Word& total) {
    sizes[static_cast<const u8*>(address)] = bytes;
    total += bytes;
  }

  // Returns the range's bytes, or 0 if there is none.
  size_t remove(const void* address, Word& total) {
    const auto range = sizes.extract(static_cast<const u8*>(address));
    const size_t bytes = range ? range.mapped() : 0;
    total -= bytes;
    return bytes;
  }
};

// These are never destroyed, since threads may still call while the process exits.
auto& lock = *new std::mutex;
auto& device_memory = *new Ranges;
auto& pinned_memory = *new Ranges;
thread_local void* current_context;

std::map<std::string, Kernel>& kernels() {
  static auto& by_name = *new std::map<std::string, Kernel>;
  return by_name;
}

// Handles this small name the default streams.
Stream& queue_of(Stream* stream) {
  static Stream& usual = *new Stream;
  return reinterpret_cast<u64>(stream) <= 2 ? usual : *stream;
}

long memory_bytes() { return setting(controls().memory_bytes, 8L << 30); }

// A call that gives something back does so even in a poisoned context.
template <class Body>
Status releasing(Body body) {
  const std::lock_guard<std::mutex> guard(lock);
  if (current_context == nullptr) return kInvalidContext;
  const Status status = body();
  return controls().poisoned ? kIllegalAddress : status;
}

template <class Body>
Status in_context(Body body) {
  return releasing([&] { return controls().poisoned ? kIllegalAddress : body(); });
}

template <class T>
Status create(T** handle) {
  return in_context([&] {
    *handle = new T{};
    controls().handles++;
    return kSuccess;
  });
}

template <class T>
Status destroy(T* handle) {
  return releasing([&] {
    controls().handles -= handle != nullptr;
    delete handle;
    return kSuccess;
  });
}

bool allocation_fails() {
  controls().allocations++;
  return strikes(controls().fail_allocation);
}

constexpr size_t kPage = 4096;

size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

// The memory ends just before a page that faults.
Status allocate(void** address, size_t bytes, Ranges& ranges, Word& total) {
  if (bytes == 0) return kInvalidValue;
  const size_t usable = round_up(bytes, kPage);
  void* pages = mmap(nullptr, usable + kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages, usable, PROT_READ | PROT_WRITE) != 0) {
    return kOutOfMemory;
  }
  *address = static_cast<u8*>(std::memset(pages, 0xcd, usable)) + usable - round_up(bytes, 256);
  ranges.add(*address, bytes, total);
  return kSuccess;
}

Status deallocate(void* address, Ranges& ranges, Word& total) {
  return releasing([&] {
    const size_t bytes = ranges.remove(address, total);
    if (bytes == 0) return kInvalidValue;
    u8* pages = static_cast<u8*>(address) - reinterpret_cast<u64>(address) % kPage;
    return munmap(pages, round_up(bytes, kPage) + kPage) == 0 ? kSuccess : kUnknown;
  });
}

// As on a GPU, a copy to or from memory that is not pinned happens at once.
Status copy(void* to, const void* from, size_t bytes, const void* device, const void* other,
            Stream* stream) {
  return in_context([&] {
    controls().copies++;
    if (strikes(controls().fail_copy)) return kUnknown;
    if (!device_memory.hold(device, bytes)) return kInvalidValue;
    queue_of(stream).waiting.push_back([=] { std::memcpy(to, from, bytes); });
    if (!pinned_memory.hold(other, bytes) && !device_memory.hold(other, bytes))
      queue_of(stream).drain();
    return kSuccess;
  });
}

}  // namespace

bool enlist(const Kernel& kernel) { return kernels().emplace(kernel.name, kernel).second; }

#pragma GCC visibility push(default)
extern "C" {

int cuInit(u32) { return controls().gpus < 0 ? kNoDevice : kSuccess; }

int cuDriverGetVersion(int* version) {
  *version = setting(controls().driver_version, 99000);
  return kSuccess;
}

int cuDeviceGetCount(int* count) {
  *count = visible_gpus().size();
  return kSuccess;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = visible_gpus().at(ordinal);
  return kSuccess;
}

int cuDeviceGetUuid(u8* uuid, int device) {
  for (int i = 0; i < 16; i++) uuid[i] = i == 0 ? device : 0xa0 + i;
  return kSuccess;
}

int cuDeviceGetPCIBusId(char* id, int length, int device) {
  std::snprintf(id, length, "0000:%02X:00.0", 9 + device);
  return kSuccess;
}

int cuDeviceGetName(char* name, int length, int) {
  std::snprintf(name, length, "fake");
  return kSuccess;
}

int cuDeviceGetAttribute(int* value, int attribute, int) {
  constexpr int kMultiprocessors = 16;
  constexpr int kMajor = 75;
  constexpr int kMinor = 76;
  const int capability = setting(controls().capability, 90);
  *value = attribute == kMajor ? capability / 10 : attribute == kMinor ? capability % 10 : 2;
  const bool known = attribute == kMultiprocessors || attribute == kMajor || attribute == kMinor;
  return known ? kSuccess : kInvalidValue;
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
  if (controls().held_exclusively >> device & 1) return kDeviceUnavailable;
  *context = &lock;
  controls().opened_gpus |= 1L << device;
  controls().handles++;
  return kSuccess;
}

int cuDevicePrimaryCtxRelease_v2(int) {
  controls().handles--;
  return kSuccess;
}

int cuCtxSetCurrent(void* context) {
  current_context = context;
  return kSuccess;
}

int cuModuleLoadData(int** module, const u8* image) {
  if (!is_fatbin(image)) return kNoBinary;
  if (controls().refuses_ptx && !has_machine_code(image, setting(controls().capability, 90))) {
    return kUnsupportedPtx;
  }
  if (long armed = 1; controls().stall_load.compare_exchange_strong(armed, 2)) {
    // It gives up after a minute, so that a test that cannot go on fails rather than hangs.
    for (int millis = 0; millis < 60000 && controls().stall_load != 0; millis++) usleep(1000);
  }
  return create(module);
}

int cuModuleLoadDataEx(int** module, const u8* image, u32, int*, void**) {
  return cuModuleLoadData(module, image);
}

int cuModuleUnload(int* module) { return destroy(module); }

int cuModuleGetFunction(const Kernel** function, int*, const char* name) {
  const auto found = kernels().find(name);
  if (found == kernels().end()) return kNotFound;
  *function = &found->second;
  return kSuccess;
}

// The only globals are the kernels' shapes.
int cuModuleGetGlobal_v2(const Shape** address, size_t* bytes, int*, const char* name) {
  const auto found = kernels().find(std::string(name, std::strlen(name) - std::strlen("_shape")));
  if (found == kernels().end()) return kNotFound;
  *address = &found->second.shape;
  *bytes = sizeof(Shape);
  return kSuccess;
}

// Only shapes are read in this way.
int cuMemcpyDtoH_v2(void* to, const Shape* from, size_t bytes) {
  Shape shape = *from;
  if (controls().mismatched_kernels) shape.argument_bytes += sizeof(u64);
  return in_context([&] { return std::memcpy(to, &shape, bytes), kSuccess; });
}

int cuFuncSetAttribute(const Kernel*, int, int shared_bytes) {
  return shared_bytes <= 64 << 10 ? kSuccess : kInvalidValue;
}

int cuMemGetInfo_v2(size_t* free, size_t* total) {
  return in_context([&] {
    *total = memory_bytes();
    *free = std::max(0L, memory_bytes() - controls().device_bytes);
    return kSuccess;
  });
}

int cuMemAlloc_v2(void** address, size_t bytes) {
  return in_context([&] {
    return allocation_fails() || controls().device_bytes + long(bytes) > memory_bytes()
               ? kOutOfMemory
               : allocate(address, bytes, device_memory, controls().device_bytes);
  });
}

int cuMemFree_v2(void* address) {
  return deallocate(address, device_memory, controls().device_bytes);
}

int cuMemAllocHost_v2(void** address, size_t bytes) {
  return in_context([&] {
    return allocation_fails() ? kOutOfMemory
                              : allocate(address, bytes, pinned_memory, controls().pinned_bytes);
  });
}

int cuMemFreeHost(void* address) {
  return deallocate(address, pinned_memory, controls().pinned_bytes);
}

int cuMemHostRegister_v2(void* address, size_t bytes, u32) {
  return in_context([&] {
    if (allocation_fails()) return kOutOfMemory;
    if (pinned_memory.hold(address, 1)) return kAlreadyRegistered;
    pinned_memory.add(address, bytes, controls().pinned_bytes);
    return kSuccess;
  });
}

int cuMemHostUnregister(void* address) {
  return releasing([&] {
    return pinned_memory.remove(address, controls().pinned_bytes) ? kSuccess : kNotRegistered;
  });
}

int cuStreamCreate(Stream** stream, u32) { return create(stream); }

int cuStreamDestroy_v2(Stream* stream) { return destroy(stream); }

int cuStreamSynchronize(Stream* stream) {
  return releasing([&] { return queue_of(stream).drain(), kSuccess; });
}

int cuEventCreate(Event** event, u32) { return create(event); }

int cuEventDestroy_v2(Event* event) { return destroy(event); }

int cuEventRecord(Event* event, Stream* stream) {
  return in_context([&] { return event->stream = stream, kSuccess; });
}

// Every other poll finds the work unfinished.
int cuEventQuery(Event* event) {
  event->polled = !event->polled;
  return event->polled ? kNotReady : cuStreamSynchronize(event->stream);
}

int cuEventSynchronize(Event* event) { return cuStreamSynchronize(event->stream); }

int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  return copy(to, from, bytes, to, from, stream);
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  return copy(to, from, bytes, from, to, stream);
}

int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  return copy(to, from, bytes, to, from, stream);
}

int cuMemsetD8Async(void* to, u8 value, size_t bytes, Stream* stream) {
  return in_context([&] {
    if (!device_memory.hold(to, bytes)) return kInvalidValue;
    queue_of(stream).waiting.push_back([=] { std::memset(to, value, bytes); });
    return kSuccess;
  });
}

int cuLaunchKernel(const Kernel* kernel, u32 blocks, u32, u32, u32 threads, u32, u32,
                   u32 shared_bytes, Stream* stream, const u64** parameters, void**) {
  return in_context([&] {
    controls().launches++;
    if (strikes(controls().fail_launch)) return kOutOfResources;
    if (blocks == 0 || threads % kWarp != 0 || threads > kernel->shape.threads) {
      return kInvalidValue;
    }
    const bool poisons = strikes(controls().poison_at_launch);
    const std::vector<u64> arguments(*parameters,
                                     *parameters + kernel->shape.argument_bytes / sizeof(u64));
    queue_of(stream).waiting.push_back([=] {
      if (poisons || !run_grid(*kernel, blocks, threads, shared_bytes, arguments.data())) {
        controls().poisoned = 1;
      }
    });
    return kSuccess;
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace fake_driver
