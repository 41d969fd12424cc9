/**
 * Fits {@code assess}'s costs to the benchmark's event logs, and judges its estimates by them. Only
 * this package needs the jar of {@code assess}. May use {@code report}, {@code pipelines} and what
 * those use.
 */
package dev.sortie.command.internal.fit;
