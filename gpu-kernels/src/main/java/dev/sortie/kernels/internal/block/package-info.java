/**
 * The block: the one format of rows that wait, in the shuffle, in memory or on disk, and its codec
 * on the host. It may use only {@code internal}.
 *
 * <p>A block needs nothing but its {@link dev.sortie.kernels.internal.block.BlockSchema} to be
 * read. It is little-endian, and whoever holds one keeps 8 readable bytes after it. Blocks die with
 * their job, so the format has no version.
 *
 * <pre>
 * block       | rows: 4 | bytes of the rows as Spark's: 4 | column | column | ...
 * column      | encoding, plus 128 if it has nulls: 1 | validity, if so: (rows + 7) / 8 | body |
 * integers    | bits: 1 | base: as wide as a value | each value minus the base, bit-packed |
 *
 * NUMBERS     | integers |, or for a width of 16, | integers, low halves | integers, high halves |
 * BINARY        | binary bytes: 4 | integers, the lengths | the binary |
 * DICTIONARY  | binary bytes: 4 | entries: 4 | the entries as a BINARY body | integers, the ids |
 * WORDS       | binary bytes: 4 | codes: 4 | literal bytes: 4 | symbols: 1 | each symbol: 8 |
 *             | integers, the lengths | each code: 1 | the literals |
 * </pre>
 *
 * <p>A "binary" is any value of variable width, such as a string, and its bytes are counted as
 * decoded. Lengths and ids are 4 bytes wide. Integers take 0 to 56 bits or 64, lowest first, and a
 * sum wraps at its width. A null has any number, any valid id, or the length 0. {@link
 * dev.sortie.kernels.internal.block.WordCode} describes WORDS, and {@link
 * dev.sortie.kernels.internal.block.RowBuilder} Spark's rows.
 */
package dev.sortie.kernels.internal.block;
