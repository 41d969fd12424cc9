// The real kernels, compiled for the host. This file takes the place of simt.cuh.

#include <cstring>

#include "block.h"

#define SORTIE_DEVICE inline
#define SORTIE_UNROLL
#define SORTIE_NO_UNROLL

#define SORTIE_KERNEL(name, ...)                                                                  \
  static const bool name##_enlisted =                                                             \
      fake_driver::enlist({#name, SORTIE_SHAPE(__VA_ARGS__), [](const void* args, void* shared) { \
                             __VA_ARGS__::run(*static_cast<const __VA_ARGS__::Args*>(args),       \
                                              *static_cast<__VA_ARGS__::Shared*>(shared));        \
                           }});

inline u32 thread_index() { return fake_driver::position.thread; }
inline u32 thread_count() { return fake_driver::position.threads; }
inline u32 block_index() { return fake_driver::position.block; }
inline u32 block_count() { return fake_driver::position.blocks; }

inline void block_sync() { fake_driver::wait_for_block(); }

inline u32 block_count_if(bool vote) {
  static u32 votes;
  votes = 0;
  block_sync();
  votes += vote;
  block_sync();
  const u32 total = votes;
  block_sync();
  return total;
}

inline u32 lanes_holding(const u64* values, u64 value) {
  u32 lanes = 0;
  for (u32 lane = 0; lane < kWarp; lane++) lanes |= u32{values[lane] == value} << lane;
  return lanes;
}

inline u32 warp_ballot(bool vote) {
  return lanes_holding(fake_driver::share_with_warp(vote), true);
}

template <class T>
T warp_read(T value, u32 lane) {
  return T(fake_driver::share_with_warp(value)[lane % kWarp]);
}

template <class T>
T warp_read_xor(T value, u32 mask) {
  return warp_read(value, thread_index() ^ mask);
}

template <int kBits>
u32 warp_peers(u32 label) {
  label &= (1u << kBits) - 1;
  return lanes_holding(fake_driver::share_with_warp(label), label);
}

inline u32 atomic_exchange(u32* at, u32 value) {
  const u32 old = *at;
  *at = value;
  return old;
}

inline u32 atomic_add(u32* at, u32 value) { return atomic_exchange(at, *at + value); }
inline u64 atomic_add(u64* at, u64 value) { return (*at += value) - value; }
inline u32 atomic_claim(u32* at, u32 value) { return *at != 0 ? *at : atomic_exchange(at, value); }
inline void atomic_min(u32* at, u32 value) { *at = *at > value ? value : *at; }
inline void atomic_max(u32* at, u32 value) { *at = *at < value ? value : *at; }
inline void atomic_max(u64* at, u64 value) { *at = *at < value ? value : *at; }
inline void atomic_or(u32* at, u32 value) { *at |= value; }
inline void atomic_or(u64* at, u64 value) { *at |= value; }

inline u32 load_relaxed(const u32* at) { return *at; }
inline u64 load_relaxed(const u64* at) { return *at; }
inline void store_relaxed(u32* at, u32 value) { *at = value; }
inline void prefetch(const void*) {}

inline u32 canonical_float(u32 bits) {
  return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fffffff : bits == 0x80000000 ? 0 : bits;
}

inline void count_down_if_before(u32& total, u64 key, u32 position, u64 other_key,
                                 u32 other_position) {
  total -= key < other_key || (key == other_key && position < other_position);
}

inline u32 count_ones(u32 bits) { return __builtin_popcount(bits); }
inline u32 highest_one(u32 bits) { return 31 - __builtin_clz(bits); }
inline u32 lowest_one(u32 bits) { return __builtin_ctz(bits); }
inline u32 leading_zeros(u64 bits) { return __builtin_clzll(bits); }
inline u32 trailing_zeros(u64 bits) { return __builtin_ctzll(bits); }
inline u64 reverse_bytes(u64 bits) { return __builtin_bswap64(bits); }

#include "kernels.cuh"
