/** The errors that several packages raise or catch, and the retry loop for work that can lose a race. */
package dev.varve.internal.errors;
