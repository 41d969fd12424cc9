/**
 * Turns the rows of a Parquet file into row groups of compressed pages, on either back end, and
 * counts their memory. It knows nothing of headers, footers or streams.
 *
 * <p>A file's rows wait in an {@code EncoderFeed}, which hands them to the CPU's page encoder or to
 * a GPU's.
 *
 * <p>It may use {@code device}, {@code memory}, {@code metrics}, {@code store} and {@code task}.
 */
package dev.sortie.arrow.internal.parquet;
