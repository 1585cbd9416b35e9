package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.metadata.Fragment;
import java.io.Serializable;

/** A fragment that a statement's scan may return rows of. */
record TargetFragment(Fragment fragment, int specId) implements Serializable {}
