package dev.sortie.kernels;

/** One of several columns to order by. */
public record SortColumn(Buffer<?> keys, Order order) {}
