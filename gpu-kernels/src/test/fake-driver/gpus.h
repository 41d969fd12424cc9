// Which GPUs a process sees, and in what order. A GPU's number is its place on the bus.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "controls.h"

namespace fake_driver {

inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// By CUDA's ordinal. CUDA_VISIBLE_DEVICES holds numbers, or UUIDs that start with the GPU's.
inline std::vector<int> visible_gpus() {
  std::vector<int> all(std::max(0L, setting(controls().gpus, 1)));
  std::iota(all.begin(), all.end(), 0);
  if (controls().fastest_last && variable("CUDA_DEVICE_ORDER") != "PCI_BUS_ID") {
    std::reverse(all.begin(), all.end());
  }
  if (std::getenv("CUDA_VISIBLE_DEVICES") == nullptr) return all;

  std::vector<int> listed;
  std::istringstream entries(variable("CUDA_VISIBLE_DEVICES"));
  for (std::string entry; std::getline(entries, entry, ',');) {
    const bool uuid = entry.size() > 4 && entry[3] == '-';
    const size_t number = uuid ? std::stoi(entry.substr(4, 2), nullptr, 16) : std::stoi(entry);
    if (number >= all.size()) break;
    listed.push_back(uuid ? number : all[number]);
  }
  return listed;
}

}  // namespace fake_driver
