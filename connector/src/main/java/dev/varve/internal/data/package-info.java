/**
 * The types that readers and writers of data files share: access to a table's files from a task, memory budgets, and
 * conversions between Varve's types and values and Spark's.
 */
package dev.varve.internal.data;
