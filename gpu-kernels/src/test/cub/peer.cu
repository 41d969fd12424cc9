// The native half of Cub.java: CUB's sorts, and the benchmark's inputs and checks. Each call has
// finished when it returns.

#include <jni.h>

#include <cstdint>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/iterator>

#define CUB_METHOD(result, name, ...)                                                    \
  extern "C" JNIEXPORT result JNICALL Java_dev_sortie_kernels_internal_bench_Cub_##name( \
      JNIEnv* env, jclass, __VA_ARGS__)

namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

constexpr int kThreads = 256;

// In the order of Cub.Fill.
enum Fill {
  kRandom,
  kZipf,
  kAndOfThree,
  kSharedPrefix,
  kAscending,
  kPositions,
  kNormal,
  kTimestamps,
  kRepeated
};

template <class T>
T* at(jlong address) {
  return reinterpret_cast<T*>(address);
}

int blocks_for(jlong count) { return int((count + kThreads - 1) / kThreads); }

void finish(JNIEnv* env, cudaError_t status) {
  if (status == cudaSuccess) status = cudaStreamSynchronize(nullptr);
  if (status != cudaSuccess) {
    env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), cudaGetErrorName(status));
  }
}

// The scratch is kept and offered as it is, so a warm call neither allocates nor asks for a size.
template <class Algorithm>
void run(JNIEnv* env, Algorithm algorithm) {
  static void* scratch;
  static size_t held;
  if (scratch != nullptr && algorithm(scratch, held) == cudaSuccess) {
    return finish(env, cudaSuccess);
  }
  cudaError_t status = algorithm(nullptr, held);
  if (status == cudaSuccess) status = cudaFree(scratch);
  if (status == cudaSuccess) status = cudaMalloc(&scratch, held);
  finish(env, status == cudaSuccess ? algorithm(scratch, held) : status);
}

// SplitMix64's output function.
__device__ u64 random_word(u64 seed, u64 index) {
  u64 x = ((seed << 32) + index + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// Microseconds since 1970, in whole seconds over 30 days, each four times as busy at noon as at
// night.
__device__ u64 timestamp(u64 word, double share) {
  double time = share;
  for (int step = 0; step < 24; step++) time = share + 0.3 / M_PI * sinpi(2 * time);
  return (1'700'006'400 + word % 30 * 86'400 + u64(time * 86'400)) * 1'000'000;
}

__device__ u64 key_of(int fill, int width, u64 seed, u64 index, u64 count) {
  const u64 word = random_word(seed, index);
  const double share = ldexp(double(word >> 12) + 0.5, -52);
  switch (fill) {
    case kZipf:  // Rank r comes up in proportion to 1 / r, and stands for a random word.
      return random_word(seed + 1, u64(pow(double(count), ldexp(double(word), -64))));
    case kAndOfThree:
      return word & random_word(seed + 1, index) & random_word(seed + 2, index);
    case kSharedPrefix:
      return random_word(seed + 1, 0) << 24 | word >> 40;
    case kAscending:
      return index * (~u64{0} / count) + word % (~u64{0} / count);
    case kPositions:
      return index;
    case kNormal:
      return width == 4 ? __float_as_uint(normcdfinv(share))
                        : __double_as_longlong(normcdfinv(share));
    case kTimestamps:
      return timestamp(word, share);
    case kRepeated:
      return random_word(seed + 1, word % (count / 3000));
    default:
      return word;
  }
}

template <class T>
__global__ void fill_keys(T* keys, int count, int fill, u64 seed, u64 mask) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < count) keys[i] = T(key_of(fill, sizeof(T), seed, i, count) & mask);
}

__global__ void gather_words(const u64* from, const u32* rows, u64* to, int count) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < count) to[i] = from[rows[i]];
}

__managed__ bool differed;

__global__ void compare_words(const u32* a, const u32* b, jlong count) {
  const jlong i = jlong{blockIdx.x} * kThreads + threadIdx.x;
  if (i < count && a[i] != b[i]) differed = true;
}

}  // namespace

CUB_METHOD(void, fill, jlong keys, jint width, jint count, jint fill, jint seed, jlong mask) {
  if (width == 4) {
    fill_keys<<<blocks_for(count), kThreads>>>(at<u32>(keys), count, fill, seed, mask);
  } else {
    fill_keys<<<blocks_for(count), kThreads>>>(at<u64>(keys), count, fill, seed, mask);
  }
  finish(env, cudaGetLastError());
}

CUB_METHOD(void, gather, jlong from, jlong rows, jlong to, jint count) {
  gather_words<<<blocks_for(count), kThreads>>>(at<u64>(from), at<u32>(rows), at<u64>(to), count);
  finish(env, cudaGetLastError());
}

CUB_METHOD(jboolean, differ, jlong a, jlong b, jlong bytes) {
  differed = false;
  compare_words<<<blocks_for(bytes / 4), kThreads>>>(at<u32>(a), at<u32>(b), bytes / 4);
  finish(env, cudaGetLastError());
  return differed;
}

CUB_METHOD(void, sort, jlong keys, jint width, jboolean is_float, jlong keys_out, jlong values,
           jlong values_out, jint count, jint bits) {
  run(env, [&](void* scratch, size_t& bytes) {
    auto sort = [&](auto zero) {
      using T = decltype(zero);
      return values == 0 ? cub::DeviceRadixSort::SortKeys(scratch, bytes, at<T>(keys),
                                                          at<T>(keys_out), count, 0, bits)
                         : cub::DeviceRadixSort::SortPairs(scratch, bytes, at<T>(keys),
                                                           at<T>(keys_out), at<u32>(values),
                                                           at<u32>(values_out), count, 0, bits);
    };
    if (is_float) return width == 4 ? sort(float{}) : sort(double{});
    return width == 4 ? sort(u32{}) : sort(u64{});
  });
}

// DeviceTopK offers neither an order nor a choice among ties.
CUB_METHOD(void, smallestPairs, jlong keys, jlong keys_out, jlong positions_out, jint count,
           jint k) {
  const auto unordered = cuda::execution::require(cuda::execution::determinism::not_guaranteed,
                                                  cuda::execution::output_ordering::unsorted);
  run(env, [&](void* scratch, size_t& bytes) {
    return cub::DeviceTopK::MinPairs(scratch, bytes, at<u64>(keys), at<u64>(keys_out),
                                     cuda::counting_iterator<u32>(0), at<u32>(positions_out), count,
                                     k, unordered);
  });
}

CUB_METHOD(void, mergeHalves, jlong keys, jlong keys_out, jlong values, jlong values_out,
           jint count) {
  const int half = count / 2;
  run(env, [&](void* scratch, size_t& bytes) {
    return cub::DeviceMerge::MergePairs(scratch, bytes, at<u64>(keys), at<u32>(values), half,
                                        at<u64>(keys) + half, at<u32>(values) + half, count - half,
                                        at<u64>(keys_out), at<u32>(values_out));
  });
}

CUB_METHOD(void, sortSegments, jlong keys, jlong keys_out, jlong values, jlong values_out,
           jint count, jlong offsets, jint segments) {
  run(env, [&](void* scratch, size_t& bytes) {
    return cub::DeviceSegmentedSort::StableSortPairs(
        scratch, bytes, at<u32>(keys), at<u32>(keys_out), at<u32>(values), at<u32>(values_out),
        count, segments, at<int>(offsets), at<int>(offsets) + 1);
  });
}
