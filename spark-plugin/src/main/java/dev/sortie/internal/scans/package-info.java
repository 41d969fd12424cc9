/**
 * Copies a scan's stage to give fewer columns. It runs on the driver.
 *
 * <p>{@code StageCopy} is the one walk down a stage, for a sample and for {@code bypass}. A
 * sample's copy gives only the sort's keys ({@code KeyScan}), from sources that read only what
 * those need ({@code NarrowScans}, and for Iceberg {@code CompactionScans}). {@code Transitions}
 * adds the conversion to rows and the generated code that a copy needs to run.
 *
 * <p>It may use {@code compat} and {@code interop}.
 */
package dev.sortie.internal.scans;
