/** The database of a {@code jdbc} catalog, which keeps the names of namespaces and tables, and decides commits. */
package dev.varve.internal.database;
