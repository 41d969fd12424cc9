// The one translation unit that nvcc compiles.

#include "simt.cuh"
// The kernels are written against the header above, and name no intrinsic themselves.
#include "kernels.cuh"
