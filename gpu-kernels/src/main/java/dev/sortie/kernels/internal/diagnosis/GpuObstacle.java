package dev.sortie.kernels.internal.diagnosis;

/** Why a GPU cannot be used. Each has a remedy of its own. */
public enum GpuObstacle {
  UNSUPPORTED_PLATFORM,
  JAR_WITHOUT_KERNELS,
  JCUDA_NOT_LOADED,
  NO_DRIVER,
  OLD_DRIVER,
  NO_VISIBLE_GPU,
  OLD_GPU,
  HELD_EXCLUSIVELY,
  TOO_LITTLE_MEMORY,
  KERNELS_NOT_LOADED,
  OTHER
}
