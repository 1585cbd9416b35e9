/**
 * The binary encoding of {@code VARIANT} values, and the choice of the paths to shred. Spark has classes for both, but only
 * from version 4 on, and they create a string for every key that they visit. These work on the bytes where they are.
 */
package dev.varve.internal.variants;
