package dev.varve.internal.table;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.manifests.ManifestBounds;

/**
 * Decides which manifests and fragments may hold rows that a scan or a statement needs. A method may return true when
 * it is unsure, but must never return false if a row matches.
 */
public interface ScanScope {
    ScanScope ALL = new ScanScope() {
        @Override
        public boolean mayMatch(ManifestBounds manifest) {
            return true;
        }

        @Override
        public boolean mayMatch(FragmentPlacement placement) {
            return true;
        }

        @Override
        public boolean mayMatch(LiveFragment fragment) {
            return true;
        }
    };

    boolean mayMatch(ManifestBounds manifest);

    /** Judges by partition and time ranges alone, which no change to a fragment can alter. */
    boolean mayMatch(FragmentPlacement placement);

    boolean mayMatch(LiveFragment fragment);
}
