package dev.varve.internal.spark.scan;

import org.apache.spark.sql.connector.read.Scan;

/** A scan that can say which rows and columns of a table its result depends on. */
public interface SpecifiedScan extends Scan {
    ScanSpec spec();
}
