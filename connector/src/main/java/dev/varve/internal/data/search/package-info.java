/** Builds and queries the search index of a column, which rules out blocks of rows that cannot hold a text or a term. */
package dev.varve.internal.data.search;
