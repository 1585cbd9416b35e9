package dev.varve.internal.spark.streaming;

/** Which changes a reader hands on. */
public enum EmittedChanges {
    EVERY_CHANGE,
    /** New rows; updates and deletes are ignored. */
    INSERTS_ONLY,
    /** New rows; an update or a delete is an error, since whoever is downstream would never hear of it. */
    APPENDS
}
