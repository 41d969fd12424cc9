package dev.sortie.kernels;

/**
 * Keys alone, or keys with values.
 *
 * @param <K> the Java array that holds such keys
 */
public sealed interface Rows<K> permits Buffer, Pairs {}
