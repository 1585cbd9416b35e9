/**
 * The immutable records that describe a table: its versions, snapshots, definition, fragments and files. Most of them
 * are stored as JSON under the names of their components, so renaming a component changes the format.
 */
package dev.varve.internal.metadata;
