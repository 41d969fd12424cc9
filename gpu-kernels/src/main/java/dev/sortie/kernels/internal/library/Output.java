package dev.sortie.kernels.internal.library;

/** Where the keys of an {@link Input} go, and its values; 0 for those if it has none. */
public record Output(long keys, long values) {}
