// Reads the table of contents of a fatbin: a header, then an entry for each cubin and each PTX.
#pragma once

#include <cstdint>
#include <cstring>

namespace fake_driver {

template <class T>
T read_at(const std::uint8_t* bytes, int offset) {
  T value;
  std::memcpy(&value, bytes + offset, sizeof value);
  return value;
}

inline bool is_fatbin(const std::uint8_t* image) {
  return read_at<std::uint32_t>(image, 0) == 0xba55ed50;
}

// A cubin runs on GPUs of its major version whose minor version is at least its own.
inline bool has_machine_code(const std::uint8_t* image, int capability) {
  constexpr int kCubin = 2;
  const std::uint8_t* entry = image + read_at<std::uint16_t>(image, 6);
  const std::uint8_t* const end = entry + read_at<std::uint64_t>(image, 8);
  while (entry < end) {
    const int kind = read_at<std::uint16_t>(entry, 0);
    const int header_bytes = read_at<std::int32_t>(entry, 4);
    const int built_for = read_at<std::int32_t>(entry, 28);
    if (kind == kCubin && built_for / 10 == capability / 10 && built_for <= capability) return true;
    entry += header_bytes + read_at<std::uint64_t>(entry, 8);
  }
  return false;
}

}  // namespace fake_driver
