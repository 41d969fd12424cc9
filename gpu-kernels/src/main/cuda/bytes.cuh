// Reads and writes at any byte or bit, with only aligned accesses.
#pragma once

#include "common.cuh"

// It reads up to 7 bytes before `at`, and 15 after.
SORTIE_DEVICE u64 load_unaligned(const u8* at) {
  const u64 address = reinterpret_cast<u64>(at);
  const u64* aligned = reinterpret_cast<const u64*>(address & ~u64{7});
  const u32 skew = u32(address & 7) * 8;
  return aligned[0] >> skew | aligned[1] << 1 << (63 - skew);
}

// Reads consecutive words from any byte on, with one load each.
struct WordReader {
  const u64* aligned;
  u32 skew;
  u64 last;

  SORTIE_DEVICE explicit WordReader(const u8* at)
      : aligned(reinterpret_cast<const u64*>(reinterpret_cast<u64>(at) & ~u64{7})),
        skew(u32(reinterpret_cast<u64>(at) & 7) * 8),
        last(*aligned) {}

  SORTIE_DEVICE u64 next() {
    const u64 low = last >> skew;
    last = *++aligned;
    return low | last << 1 << (63 - skew);
  }
};

SORTIE_DEVICE u64 low_bits(u64 word, u32 bits) {
  return bits >= 64 ? word : word & ((u64{1} << bits) - 1);
}

// The first 8 bytes, or as many as there are, filled up with zeros.
SORTIE_DEVICE u64 load_bytes(const u8* at, u32 count) {
  return count == 0 ? 0 : low_bits(load_unaligned(at), 8 * smaller(count, 8u));
}

SORTIE_DEVICE bool has_bit(const u8* bits, u32 index) { return bits[index / 8] >> (index % 8) & 1; }

// Writes into memory that was zeroed. It is atomic, so neighbours may share a word, and it touches
// no word in which it sets no bit.
SORTIE_DEVICE void set_bits(u8* to, u64 first_bit, u64 value) {
  const u64 address = reinterpret_cast<u64>(to) + first_bit / 8;
  u64* aligned = reinterpret_cast<u64*>(address & ~u64{7});
  const u32 skew = u32(address & 7) * 8 + u32(first_bit % 8);
  const u64 low = value << skew;
  const u64 high = value >> 1 >> (63 - skew);
  if (low != 0) atomic_or(aligned, low);
  if (high != 0) atomic_or(aligned + 1, high);
}

SORTIE_DEVICE void set_bytes(u8* to, u64 value) { set_bits(to, 0, value); }

// Writes a number's low bytes one at a time, into any memory.
SORTIE_DEVICE void put_bytes(u8* to, u32 number, u32 count) {
  for (u32 i = 0; i < count; i++) to[i] = u8(number >> 8 * i);
}

SORTIE_DEVICE u32 varint_bytes(u32 number) { return highest_one(number | 1) / 7 + 1; }

// Seven bits a byte, lowest first. Returns where it ends.
SORTIE_DEVICE u8* put_varint(u8* to, u32 number) {
  for (; number >= 128; number >>= 7) *to++ = u8(number | 128);
  *to = u8(number);
  return to + 1;
}

// A whole warp copies into memory that was zeroed.
SORTIE_DEVICE void warp_copy(const u8* from, u8* to, u32 bytes) {
  for (u32 at = 8 * lane_index(); at < bytes; at += 8 * kWarp) {
    set_bytes(to + at, load_bytes(from + at, bytes - at));
  }
}

// Hands out consecutive places to the lanes of a warp, call after call.
struct WarpCursor {
  u32 end;

  SORTIE_DEVICE u32 take(u32 size) {
    const u32 mine = end + warp_inclusive_sum(size);
    end = warp_read(mine, kWarp - 1);
    return mine - size;
  }
};

// Up to 8 bytes of a binary.
struct BinaryWord {
  u32 owner;  // the lane that has the binary
  u32 index;  // among the words of all the warp's binaries
  u32 at;     // in the binary
  u32 bytes;  // 0 if this lane has no word

  // Where the word lies, given where each lane's binary starts.
  SORTIE_DEVICE u32 place(u32 start) const { return warp_read(start, owner) + at; }
};

// Each lane has a binary. Deals their words out to the lanes in order, so that the work is even and
// accesses coalesce whatever the lengths. All lanes visit together. Returns the number of words.
template <class Visit>
SORTIE_DEVICE u32 for_each_word(u32 length, Visit visit) {
  WarpCursor words = {0};
  const u32 first_word = words.take(divide_up(length, 8));
  for (u32 done = 0; done < words.end; done += kWarp) {
    const u32 index = done + lane_index();
    u32 owner = 0;
    SORTIE_UNROLL
    for (u32 step = kWarp / 2; step > 0; step /= 2) {
      if (warp_read(first_word, owner + step) <= index) owner += step;
    }
    const u32 at = 8 * (index - warp_read(first_word, owner));
    const u32 left = warp_read(length, owner) - at;
    visit(BinaryWord{owner, index, at, index < words.end ? smaller(left, 8u) : 0});
  }
  return words.end;
}
