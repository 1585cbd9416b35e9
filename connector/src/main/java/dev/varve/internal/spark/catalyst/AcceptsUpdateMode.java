package dev.varve.internal.spark.catalyst;

import org.apache.spark.sql.internal.connector.SupportsStreamingUpdateAsAppend;

/** Marks a write builder that takes a stream in the output mode {@code update}. Spark then passes the changed rows as an append. */
public interface AcceptsUpdateMode extends SupportsStreamingUpdateAsAppend {}
