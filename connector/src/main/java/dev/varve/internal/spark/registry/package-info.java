/** The places where a catalog keeps its names: a tree of folders, the session's metastore, or a database. */
package dev.varve.internal.spark.registry;
