/**
 * Publishes a Varve table as an Iceberg table, and keeps that table up to date. An export uses Varve's data files in
 * place where Iceberg can read them. It hides their changed rows with delete files, and copies the rows that are missing.
 */
package dev.varve.internal.spark.exports;
