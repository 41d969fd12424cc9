/**
 * Draws and runs the pipeline jobs that {@code assess} is fitted to. Their tables are not the
 * benchmark's, whose jobs so stay unseen. May use {@code harness} and what that uses.
 */
package dev.sortie.command.internal.pipelines;
