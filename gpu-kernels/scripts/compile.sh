#!/usr/bin/env bash
# Compiles the CUDA sources for the Maven build, unless they have not changed.
#
# usage: compile.sh kernels|fake-driver|peer SETTING
# SETTING is that of -Dsortie.cuda: all, off, or one architecture such as 90.
# The peer is built for this machine's GPU unless SETTING names one, with the CUB in the folder
# CCCL_INCLUDE, or else with the toolkit's.
set -euo pipefail
cd "$(dirname "$0")/.."

setting=${2,,}
readonly part=$1 setting=${setting#sm_}
readonly resources=target/classes/dev/sortie/kernels/internal/cuda
readonly includes=(-Isrc/main/cuda -Itarget/generated-sources/networks/cuda)
readonly sources=(src/main/cuda/* target/generated-sources/networks/cuda/*)

case $setting in
  all)
    targets=(-gencode 'arch=compute_75,code=sm_75'
      -gencode 'arch=compute_80,code=[sm_80,sm_86,sm_89,sm_90,compute_80]')
    ;;
  75) targets=(-gencode 'arch=compute_75,code=sm_75') ;;
  8[0-9] | 9[0-9] | 1[0-9][0-9]) targets=(-gencode "arch=compute_80,code=sm_$setting") ;;
  off) ;;
  *)
    echo "sortie.cuda must be all, off, or one architecture such as 90, but is '$setting'" >&2
    exit 1
    ;;
esac

# usage: build OUTPUT SOURCE_DIGEST COMMAND...
build() {
  local -r output=$1 stamp="$*"
  shift 2
  if [[ ! -f $output || ! -f $output.stamp || $(<"$output.stamp") != "$stamp" ]]; then
    echo "Compiling $output"
    mkdir -p "$(dirname "$output")"
    rm -f "$output" "$output.stamp"
    "$@" -o "$output"
    echo "$stamp" >"$output.stamp"
  fi
}

digest() { cat "$@" | sha256sum; }

nvcc=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v nvcc || true)
cause=
[[ -n $nvcc ]] || cause="nvcc was not found"
[[ $(uname -m) == x86_64 ]] || cause="the GPU back end needs x86-64"
[[ $setting != off ]] || cause="sortie.cuda is off"

if [[ -n $cause ]]; then
  rm -f "$resources"/{kernels.fatbin,toolkit-version,ptx-version,architectures}
  if [[ $part == kernels ]]; then
    echo "Building a CPU-only jar, since $cause. It will sort on the CPU, and never on a GPU."
  fi
elif [[ $part == kernels ]]; then
  version=$("$nvcc" --version | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p')
  # nvcc knows Blackwell from CUDA 12.8 on.
  if [[ $setting == all && $("$nvcc" --list-gpu-code) == *sm_120* ]]; then
    targets[-1]=${targets[-1]/sm_90/sm_90,sm_100,sm_120}
  fi
  fatbin=target/cuda/kernels-$setting.fatbin
  build "$fatbin" "$version $(digest "${sources[@]}")" \
    "$nvcc" -std=c++17 -fmad=false -fatbin -Xfatbin -compress-all --threads 0 -Werror all-warnings \
    "${targets[@]}" "${includes[@]}" src/main/cuda/kernels.cu
  mkdir -p "$resources"
  cp -p "$fatbin" "$resources/kernels.fatbin"
  # Machine code needs a driver for the same major version, and PTX one for the minor version too.
  echo "${version%.*}" >"$resources/toolkit-version"
  echo "$version" >"$resources/ptx-version"
  # What follows each "code=" is in the jar: sm_ is machine code, and compute_ is PTX.
  printf '%s\n' "${targets[@]}" | sed -n 's/.*code=//p' | tr '[],' ' ' | xargs >"$resources/architectures"
  touch -r "$fatbin" "$resources"/{toolkit-version,ptx-version,architectures}
elif [[ $part == peer ]]; then
  jdk=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")}
  if [[ -n ${CCCL_INCLUDE:-} && ! -f $CCCL_INCLUDE/cub/version.cuh ]]; then
    echo "CCCL_INCLUDE must be the absolute path of the folder that holds cub/, but is '$CCCL_INCLUDE'" >&2
    exit 1
  fi
  cccl=(${CCCL_INCLUDE:+"-I$CCCL_INCLUDE"})
  # Such as 300200 for 3.2.0.
  cub=$("$nvcc" -std=c++17 -E -x cu "${cccl[@]}" -include cub/version.cuh -Xcompiler -dM /dev/null |
    sed -n 's/^#define CUB_VERSION //p')
  if ((cub < 300200)); then
    echo "The kernel benchmark needs CCCL 3.2 or later for DeviceTopK, but found" \
      "$((cub / 100000)).$((cub / 100 % 1000)). Set CCCL_INCLUDE to a newer one's include folder." >&2
    exit 1
  fi
  architecture=native
  [[ $setting == all ]] || architecture=sm_$setting
  build target/cub/libpeer.so "$cub $(digest src/test/cub/*)" \
    "$nvcc" -std=c++17 -O2 "-arch=$architecture" -shared -Xcompiler -fPIC -Werror all-warnings "${cccl[@]}" \
    -I"$jdk/include" -I"$jdk/include/linux" src/test/cub/peer.cu
else
  # A GPU faults on a misaligned access, so the fake driver does too.
  build target/fake-driver/libcuda.so.1 "$(digest "${sources[@]}" src/test/fake-driver/*)" \
    g++ -std=c++17 -O1 -shared -fPIC -fvisibility=hidden -fno-strict-aliasing -fcf-protection=none \
    -fsanitize=alignment -fsanitize-undefined-trap-on-error -Wall -Wextra -Werror \
    -Wl,-soname,libcuda.so.1 "${includes[@]}" src/test/fake-driver/*.cpp
fi
