/**
 * Builds and changes a table's definition: its columns, partitioning and properties. It validates the definition and
 * assigns ids, but commits nothing.
 */
package dev.varve.internal.commit.schema;
