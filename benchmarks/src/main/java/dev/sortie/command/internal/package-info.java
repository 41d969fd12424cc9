/**
 * The {@code sortie} command. Its packages are layers, from the top: {@code cli}, {@code sweep} and
 * {@code fit}, {@code pipelines}, {@code report}, {@code harness}, {@code workload}, then {@code
 * data}, {@code verify} and {@code userfile}, and {@code cases}, {@code spark}, {@code tera} and
 * {@code jmh} at the bottom. All may throw {@link dev.sortie.command.internal.Failure}.
 */
package dev.sortie.command.internal;
