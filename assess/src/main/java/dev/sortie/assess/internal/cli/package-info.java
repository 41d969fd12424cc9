/** The command line. It may use every other package. */
package dev.sortie.assess.internal.cli;
