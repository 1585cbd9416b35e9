package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.metadata.Fragment;
import java.io.Serializable;

/** A fragment from which the statement's scan may return rows. */
record TargetFragment(Fragment fragment, int specId) implements Serializable {}
