// What a test can set and read. FakeDriver.java names the same words, in the same order.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace fake_driver {

using Word = std::atomic<long>;

struct Controls {
  // 0 is the default of each setting.
  Word gpus;
  Word driver_version;
  Word capability;
  Word memory_bytes;
  Word held_exclusively;
  Word poisoned;

  // Each counts down, and strikes as it reaches 0.
  Word fail_allocation;
  Word fail_copy;
  Word fail_launch;
  Word poison_at_launch;

  Word allocations;
  Word copies;
  Word launches;

  // What has not been given back.
  Word device_bytes;
  Word pinned_bytes;
  Word handles;

  Word fastest_last;
  Word opened_gpus;
  Word refuses_ptx;
  Word stall_load;
  Word mismatched_kernels;
};

// They lie in the file that SORTIE_FAKE_DRIVER names, so a test may be in another process.
inline Controls& controls() {
  static Controls* const mapped = [] {
    const char* path = std::getenv("SORTIE_FAKE_DRIVER");
    if (path == nullptr) return new Controls{};
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || ftruncate(file, sizeof(Controls)) != 0) std::abort();
    void* words = mmap(nullptr, sizeof(Controls), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (words == MAP_FAILED) std::abort();
    close(file);
    return static_cast<Controls*>(words);
  }();
  return *mapped;
}

inline long setting(const Word& word, long usual) { return word == 0 ? usual : word.load(); }

inline bool strikes(Word& countdown) { return countdown > 0 && --countdown == 0; }

}  // namespace fake_driver
