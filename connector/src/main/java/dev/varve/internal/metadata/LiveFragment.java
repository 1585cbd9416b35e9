package dev.varve.internal.metadata;

import java.util.Optional;

/** A fragment as one snapshot sees it, with all its changes attached. */
public interface LiveFragment {
    Fragment fragment();

    FragmentPlacement placement();

    /** The certified order, already cut before any column that has been changed since. */
    Optional<SortCertificate> certificate();

    /**
     * Statistics that hold for the merged values of a field; empty if unknown. A column in no file is all NULL. They are
     * exact only if no deletion or later file has touched the field.
     *
     * @param columnId the top-level column that is, or contains, the field
     */
    Optional<ColumnStats> stats(int columnId, int fieldId);

    /** The last version that changed its rows. */
    long contentVersion();

    /** When its rows last changed, in microseconds. */
    long updated();

    Optional<String> sourceDataHash();
}
