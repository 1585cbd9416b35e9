/**
 * Parses and validates what users enter as text: table properties, read and write options, column names, sizes and
 * times.
 */
package dev.varve.internal.config;
