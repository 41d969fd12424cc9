package dev.sortie.command.internal.cli;

import dev.sortie.kernels.internal.diagnosis.GpuObstacle;

/** What to do about each obstacle to the GPU back end. */
final class Remedy {
  private Remedy() {}

  static String of(GpuObstacle obstacle) {
    return switch (obstacle) {
      case UNSUPPORTED_PLATFORM -> "Use Linux on x86-64.";
      case JAR_WITHOUT_KERNELS ->
          "Install the CUDA toolkit, put its nvcc on the PATH, and run './mvnw clean'.";
      case NO_DRIVER ->
          "On a machine with an NVIDIA GPU, install its driver; in a container, pass the GPU in.";
      case OLD_DRIVER ->
          "Update the NVIDIA driver, or build with the nvcc of a CUDA that it supports.";
      case NO_VISIBLE_GPU -> "Check CUDA_VISIBLE_DEVICES, and that the container is given a GPU.";
      case OLD_GPU -> "Use a Turing GPU, such as the T4, or a later one.";
      case HELD_EXCLUSIVELY ->
          "End the other process, or set the GPU's compute mode to DEFAULT with nvidia-smi.";
      case TOO_LITTLE_MEMORY -> "Free some of the GPU's memory; nvidia-smi shows who holds it.";
      case KERNELS_NOT_LOADED ->
          "Run './mvnw clean', and build for every GPU, without -Dsortie.cuda.";
      case JCUDA_NOT_LOADED ->
          "Set java.io.tmpdir to a writable folder that is not mounted noexec.";
      case OTHER -> "See whether nvidia-smi finds the GPU healthy.";
    };
  }
}
