/**
 * Copies Spark's column vectors into batches. {@code ColumnForm} says how a batch holds each type.
 *
 * <ul>
 *   <li>{@code VectorCopier} copies the {@code RowsToCopy} of one vector. It leaves strings,
 *       binaries and nested values to {@code BinaryCopier}.
 *   <li>For that, {@code NestedValues} writes structs, arrays and maps as the bytes of Spark's
 *       rows, {@code VectorDictionary} remembers what a vector's dictionary ids decode to, and
 *       {@code SmallCopies} moves values of a few bytes.
 *   <li>A {@code SelectedVector} shows some rows of another vector, without copying them.
 * </ul>
 *
 * <p>It may use {@code interop}.
 */
package dev.sortie.internal.vectors;
