package dev.varve.internal.metadata;

import java.util.Optional;

/** A fragment as one snapshot sees it, with all its changes attached. */
public interface LiveFragment {
    Fragment fragment();

    FragmentPlacement placement();

    /** The order of the rows. It ends before the first sort column that a change has given new values. */
    Optional<SortCertificate> certificate();

    /**
     * The statistics of a field with all changes applied; empty if they are unknown. A column that no file holds is all
     * NULL. The statistics are exact only if no row was deleted and no later file changed the field.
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
