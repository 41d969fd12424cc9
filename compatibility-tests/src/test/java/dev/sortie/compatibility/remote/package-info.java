/** A shuffle manager that behaves as Celeborn and Uniffle do, with no server. */
package dev.sortie.compatibility.remote;
