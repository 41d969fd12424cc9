// Every CUDA intrinsic that the kernels use. The tests replace this header to run them on the host.
// All 32 lanes must reach a warp_ function together.
#pragma once

#include "types.cuh"

#define SORTIE_DEVICE __device__ __forceinline__
#define SORTIE_UNROLL _Pragma("unroll")
#define SORTIE_NO_UNROLL _Pragma("unroll 1")

#define SORTIE_KERNEL(name, ...)                                                           \
  static_assert(sizeof(__VA_ARGS__::Shared) <= kMostSharedBytes);                          \
  extern "C" __global__ void __launch_bounds__(                                            \
      __VA_ARGS__::kThreads, resident_blocks(__VA_ARGS__::kThreads, __VA_ARGS__::kBlocks)) \
      name(const __VA_ARGS__::Args args) {                                                 \
    __VA_ARGS__::run(args, *reinterpret_cast<__VA_ARGS__::Shared*>(shared_memory));        \
  }                                                                                        \
  extern "C" {                                                                             \
  __device__ Shape name##_shape = SORTIE_SHAPE(__VA_ARGS__);                               \
  }

extern __shared__ __align__(16) u8 shared_memory[];

constexpr u32 kAllLanes = 0xffffffffu;

// The least that any GPU which runs this code allows a block, and a multiprocessor.
#if __CUDA_ARCH__ >= 800
constexpr u32 kMostSharedBytes = 99 << 10;
constexpr u32 kResidentThreads = 1536;
#else
constexpr u32 kMostSharedBytes = 64 << 10;
constexpr u32 kResidentThreads = 1024;
#endif

constexpr u32 resident_blocks(u32 threads, u32 wanted) {
  return threads * wanted > kResidentThreads ? kResidentThreads / threads : wanted;
}

SORTIE_DEVICE u32 thread_index() { return threadIdx.x; }
SORTIE_DEVICE u32 thread_count() { return blockDim.x; }
SORTIE_DEVICE u32 block_index() { return blockIdx.x; }
SORTIE_DEVICE u32 block_count() { return gridDim.x; }

SORTIE_DEVICE void block_sync() { __syncthreads(); }
// A barrier that also counts votes.
SORTIE_DEVICE u32 block_count_if(bool vote) { return __syncthreads_count(vote); }
SORTIE_DEVICE u32 warp_ballot(bool vote) { return __ballot_sync(kAllLanes, vote); }

template <class T>
SORTIE_DEVICE T warp_read(T value, u32 lane) {
  return __shfl_sync(kAllLanes, value, lane);
}

template <class T>
SORTIE_DEVICE T warp_read_xor(T value, u32 mask) {
  return __shfl_xor_sync(kAllLanes, value, mask);
}

// The lanes whose label, of kBits bits, equals this lane's. A vote per bit is faster than the match
// instruction, whose time grows with the number of different labels.
template <int kBits>
SORTIE_DEVICE u32 warp_peers(u32 label) {
  u32 strangers = 0;
  SORTIE_UNROLL
  for (int bit = 0; bit < kBits; bit++) {
    u32 differing;
    asm volatile(
        "{ .reg .pred set;"
        "  setp.ne.u32 set, %1, 0;"
        "  vote.sync.ballot.b32 %0, set, 0xffffffff;"
        "  @set not.b32 %0, %0; }"
        : "=r"(differing)
        : "r"(label & (1u << bit)));
    strangers |= differing;
  }
  return ~strangers;
}

SORTIE_DEVICE u32 atomic_add(u32* at, u32 value) { return atomicAdd(at, value); }
SORTIE_DEVICE u64 atomic_add(u64* at, u64 value) { return atomicAdd(at, value); }
SORTIE_DEVICE u32 atomic_exchange(u32* at, u32 value) { return atomicExch(at, value); }
// Writes only over a 0, and returns what was there.
SORTIE_DEVICE u32 atomic_claim(u32* at, u32 value) { return atomicCAS(at, 0, value); }
SORTIE_DEVICE void atomic_min(u32* at, u32 value) { atomicMin(at, value); }
SORTIE_DEVICE void atomic_max(u32* at, u32 value) { atomicMax(at, value); }
SORTIE_DEVICE void atomic_max(u64* at, u64 value) { atomicMax(at, value); }
SORTIE_DEVICE void atomic_or(u32* at, u32 value) { atomicOr(at, value); }
SORTIE_DEVICE void atomic_or(u64* at, u64 value) { atomicOr(at, value); }

// A word that other blocks of the same launch write or read.
SORTIE_DEVICE u32 load_relaxed(const u32* at) {
  u32 value;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(at) : "memory");
  return value;
}

SORTIE_DEVICE u64 load_relaxed(const u64* at) {
  u64 value;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(at) : "memory");
  return value;
}

SORTIE_DEVICE void store_relaxed(u32* at, u32 value) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(at), "r"(value) : "memory");
}

SORTIE_DEVICE void prefetch(const void* at) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(at));
}

// The bits of a float, with -0.0 as 0.0 and every NaN as 0x7fffffff, which is what adding 0 does.
SORTIE_DEVICE u32 canonical_float(u32 bits) {
  asm("{ .reg .f32 x; mov.b32 x, %0; add.rn.f32 x, x, 0f00000000; mov.b32 %0, x; }" : "+r"(bits));
  return bits;
}

// Subtracts 1 from the total if the first row precedes the other, by key and then by position.
SORTIE_DEVICE void count_down_if_before(u32& total, u32 key, u32 position, u32 other_key,
                                        u32 other_position) {
  asm("{ .reg .u32 t; sub.cc.u32 t, %2, %4; subc.cc.u32 t, %1, %3; subc.u32 %0, %0, 0; }"
      : "+r"(total)
      : "r"(key), "r"(position), "r"(other_key), "r"(other_position));
}

SORTIE_DEVICE void count_down_if_before(u32& total, u64 key, u32 position, u64 other_key,
                                        u32 other_position) {
  asm("{ .reg .u32 t; sub.cc.u32 t, %3, %6; subc.cc.u32 t, %2, %5; subc.cc.u32 t, %1, %4;"
      "  subc.u32 %0, %0, 0; }"
      : "+r"(total)
      : "r"(u32(key >> 32)), "r"(u32(key)), "r"(position), "r"(u32(other_key >> 32)),
        "r"(u32(other_key)), "r"(other_position));
}

SORTIE_DEVICE u32 count_ones(u32 bits) { return __popc(bits); }
SORTIE_DEVICE u32 highest_one(u32 bits) { return 31 - __clz(bits); }
SORTIE_DEVICE u32 lowest_one(u32 bits) { return __ffs(bits) - 1; }
SORTIE_DEVICE u32 leading_zeros(u64 bits) { return __clzll(bits); }
SORTIE_DEVICE u32 trailing_zeros(u64 bits) { return __ffsll(bits) - 1; }

SORTIE_DEVICE u64 reverse_bytes(u64 bits) {
  return u64{__byte_perm(u32(bits), 0, 0x0123)} << 32 | __byte_perm(u32(bits >> 32), 0, 0x0123);
}
