/**
 * Publishes a Varve table as an Iceberg table, and keeps that table up to date. An export uses Varve's data files in
 * place where Iceberg can read them, and copies the rest.
 */
package dev.varve.internal.spark.exports;
