/**
 * Filters on rows, and their evaluation against the bounds of a column. Scan planning and the file readers use them to
 * skip data.
 */
package dev.varve.internal.expressions;
