package dev.varve.internal.data.writing;

import dev.varve.internal.metadata.Fragment;
import java.io.Serializable;

/** A fragment whose rows a task may update or delete. */
public record TargetFragment(Fragment fragment, int specId) implements Serializable {}
