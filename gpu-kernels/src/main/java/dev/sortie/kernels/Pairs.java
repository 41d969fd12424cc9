package dev.sortie.kernels;

/** Keys, and as many values of 4 or 8 bytes that move with them. */
public record Pairs<K>(Buffer<K> keys, Buffer<?> values) implements Rows<K> {}
