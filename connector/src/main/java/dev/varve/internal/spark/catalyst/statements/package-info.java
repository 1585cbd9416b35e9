/**
 * Reads from a statement's plan what Spark does not tell a connector, such as the columns that an update assigns. It
 * also builds the plans and expressions that Varve has Spark evaluate.
 */
package dev.varve.internal.spark.catalyst.statements;
