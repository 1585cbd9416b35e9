/** Column types, schemas and single values. They are independent of Spark. */
package dev.varve.internal.types;
