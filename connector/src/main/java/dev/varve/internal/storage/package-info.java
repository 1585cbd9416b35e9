/**
 * Reads and writes a table's metadata files through Hadoop's file systems. It finds the newest version, and publishes a
 * new one so that only one writer can take each version number. Start with
 * {@link dev.varve.internal.storage.TableStore}.
 */
package dev.varve.internal.storage;
