package dev.varve.internal.spark.streaming;

/** Which changes a reader returns. */
public enum EmittedChanges {
    EVERY_CHANGE,
    /** New rows; updates and deletes are ignored. */
    INSERTS_ONLY,
    /** New rows. An update or a delete is an error, because the consumer would otherwise miss it without notice. Data retention is passed over. */
    APPENDS
}
